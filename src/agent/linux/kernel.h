#pragma once

// System calls made directly. They leave errno alone, and pass by sanitizers and other preloaded libraries.

#include <sys/resource.h>
#include <sys/syscall.h>

#include <array>
#include <cstdint>
#include <ctime>

namespace dwell::agent {

// Returns the result, or the error negated.
template <typename... Args>
long kernel(long number, Args... args) {
  const std::array<long, 6> words = {(long)args...};
#if defined(__x86_64__)
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
#else
  register long call asm("x8") = number;
  register long x0 asm("x0") = words[0];
  register long x1 asm("x1") = words[1];
  register long x2 asm("x2") = words[2];
  register long x3 asm("x3") = words[3];
  register long x4 asm("x4") = words[4];
  register long x5 asm("x5") = words[5];
  asm volatile("svc #0" : "+r"(x0) : "r"(call), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
#endif
}

// The calling thread's clocks that advance by whole ticks: see MAKE_THREAD_CPUCLOCK in the kernel's posix-timers.h.
inline constexpr clockid_t kTickedCpuClock = -4;
inline constexpr clockid_t kTickedUserClock = -3;

inline int64_t read_clock(clockid_t clock) {
  timespec time = {};
  kernel(SYS_clock_gettime, clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

inline rlim_t soft_limit(int resource) {
  rlimit limit = {};
  kernel(SYS_prlimit64, 0, resource, nullptr, &limit);
  return limit.rlim_cur;
}

// The size of a signal set, to the kernel.
inline constexpr long kSignalSetSize = 8;

}  // namespace dwell::agent
