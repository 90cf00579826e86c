// Stands in for malloc and its relatives, in front of whichever library the program would have used.

#include <malloc.h>

#include <atomic>

#include "agent/heap/blocks.h"
#include "agent/linux/heap/own_sampler.h"
#include "agent/linux/libc.h"
#include "agent/linux/symbol_finder.h"

namespace dwell::agent {
namespace {

Definition find_after_agent(const char* name) {
  const link_map* file = _r_debug.r_map;
  while (file->l_ld != _DYNAMIC) file = file->l_next;
  return find_exported(name, file->l_next);
}

// The next definition of a function, found at its first call, which may come before any constructor.
template <const char* kName, typename Result, typename... Args>
struct Next {
  static Result find_and_call(Args... args) {
    target.store(reinterpret_cast<Result (*)(Args...)>(find_after_agent(kName).function()), std::memory_order_relaxed);
    return call(args...);
  }
  static Result call(Args... args) { return target.load(std::memory_order_relaxed)(args...); }

  static inline constinit std::atomic<Result (*)(Args...)> target = find_and_call;
};

#define DWELL_NEXT(name, ...)           \
  constexpr char name##_name[] = #name; \
  constexpr auto next_##name = Next<name##_name, __VA_ARGS__>::call

DWELL_NEXT(aligned_alloc, void*, size_t, size_t);
DWELL_NEXT(calloc, void*, size_t, size_t);
DWELL_NEXT(free, void, void*);
DWELL_NEXT(malloc, void*, size_t);
DWELL_NEXT(memalign, void*, size_t, size_t);
DWELL_NEXT(posix_memalign, int, void**, size_t, size_t);
DWELL_NEXT(pvalloc, void*, size_t);
DWELL_NEXT(realloc, void*, void*, size_t);
DWELL_NEXT(reallocarray, void*, void*, size_t, size_t);
DWELL_NEXT(valloc, void*, size_t);

// The next malloc, where it is known to call none of the others. Most calls can then jump to it and not come back.
using Malloc = void* (*)(size_t);
constinit Malloc self_contained_malloc = nullptr;

[[gnu::constructor]] void recognise_allocator() {
  const Definition next = find_after_agent("malloc");
  for (const char* own_name : {"gnu_get_libc_version", "mallocx", "mi_malloc", "tc_malloc"}) {
    if (DynamicSection(*next.file).find(own_name) == nullptr) continue;
    self_contained_malloc = reinterpret_cast<Malloc>(next.function());
  }
}

[[gnu::noinline]] void* watched_malloc(size_t size) {
  return allocating(byte_sampler, size, [=] { return next_malloc(size); });
}

}  // namespace
}  // namespace dwell::agent

using namespace dwell::agent;

DWELL_INTERPOSE void* malloc(size_t size) noexcept {
  const auto next = self_contained_malloc;
  if (next != nullptr && byte_sampler.passes_over(size)) [[likely]]
    return next(size);
  return watched_malloc(size);
}

DWELL_INTERPOSE void free(void* block) noexcept { next_free(freeing(block)); }

DWELL_INTERPOSE void* calloc(size_t count, size_t size) noexcept {
  return allocating(byte_sampler, count * size, [=] { return next_calloc(count, size); });
}

DWELL_INTERPOSE void* realloc(void* block, size_t size) noexcept {
  return reallocating(byte_sampler, block, size, [=] { return next_realloc(block, size); });
}

DWELL_INTERPOSE void* reallocarray(void* block, size_t count, size_t size) noexcept {
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) return next_reallocarray(block, count, size);
  return realloc(block, total);
}

DWELL_INTERPOSE void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocating(byte_sampler, size, [=] { return next_aligned_alloc(alignment, size); });
}

DWELL_INTERPOSE void* memalign(size_t alignment, size_t size) noexcept {
  return allocating(byte_sampler, size, [=] { return next_memalign(alignment, size); });
}

DWELL_INTERPOSE int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  return allocating_into(byte_sampler, block, size, [=] { return next_posix_memalign(block, alignment, size); });
}

DWELL_INTERPOSE void* valloc(size_t size) noexcept {
  return allocating(byte_sampler, size, [=] { return next_valloc(size); });
}

DWELL_INTERPOSE void* pvalloc(size_t size) noexcept {
  return allocating(byte_sampler, size, [=] { return next_pvalloc(size); });
}
