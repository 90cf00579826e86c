#include "agent/heap/host.h"

#include <cerrno>

#include "agent/linux/kernel.h"
#include "agent/linux/thread_pool.h"

namespace dwell::agent::host {

bool is_recording() { return process.is_recording(); }
wire::Ring& ring() { return *process.ring; }
uint32_t process_serial() { return process.serial; }

bool pause_for_recorder() {
  if (kernel(SYS_kill, process.ring->settings.recorder_pid, 0) == -ESRCH) return false;
  constexpr timespec kPause = {.tv_nsec = 1'000'000};
  kernel(SYS_nanosleep, &kPause, nullptr);
  return true;
}

ReportingThread* reporting_thread() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local ReportingThread thread;
  return &thread;
}

uint32_t thread_serial() { return signalled_thread() != nullptr ? signalled_thread()->serial() : 0; }
size_t depth_of_last_stack() { return signalled_thread() != nullptr ? signalled_thread()->depth() : 0; }

std::optional<bool> send_with_stack(const wire::AllocationRecord& record, const unwind::Registers& registers) {
  ThreadSampler* thread = current_thread();
  return thread != nullptr ? std::optional(thread->send_with_stack(record, registers)) : std::nullopt;
}

int64_t read_clock(clockid_t clock) { return agent::read_clock(clock); }

size_t copy_from(uint64_t address, std::span<uint8_t> destination) {
  const iovec source = {reinterpret_cast<void*>(address), destination.size()};
  return copy_unsteady({&source, 1}, destination);
}

}  // namespace dwell::agent::host
