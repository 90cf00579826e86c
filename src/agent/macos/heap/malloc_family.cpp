// Stands in for every function through which libmalloc gives or takes a block. Some of them call others, and C++'s
// operator new calls malloc or a typed form of it.

#include "agent/heap/call_shape.h"
#include "agent/heap/host.h"
#include "agent/macos/heap/heap_thread.h"
#include "agent/macos/interposition.h"

// The name, the shape, and how many arguments come before those that the shape tells of. macos.cmake and
// scripts/cross_macos.sh read these lists.
#define DWELL_IN_EVERY_MACOS(F)                   \
  F(aligned_alloc, kOfAlignmentAndSize, 0)        \
  F(calloc, kOfCountAndSize, 0)                   \
  F(free, kFrees, 0)                              \
  F(malloc, kOfSize, 0)                           \
  F(malloc_zone_calloc, kOfCountAndSize, 1)       \
  F(malloc_zone_free, kFrees, 1)                  \
  F(malloc_zone_malloc, kOfSize, 1)               \
  F(malloc_zone_memalign, kOfAlignmentAndSize, 1) \
  F(malloc_zone_realloc, kResizes, 1)             \
  F(malloc_zone_valloc, kOfSize, 1)               \
  F(posix_memalign, kLikePosixMemalign, 0)        \
  F(realloc, kResizes, 0)                         \
  F(reallocf, kResizesOrFrees, 0)                 \
  F(valloc, kOfSize, 0)                           \
  F(vfree, kFrees, 0)

// These came with macOS 14 and after. dyld ignores the pair for one that is missing.
#define DWELL_IN_LATER_MACOS(LATER)                                            \
  LATER(malloc_type_aligned_alloc, kOfAlignmentAndSize, 0)                     \
  LATER(malloc_type_calloc, kOfCountAndSize, 0)                                \
  LATER(malloc_type_free, kFrees, 0)                                           \
  LATER(malloc_type_malloc, kOfSize, 0)                                        \
  LATER(malloc_type_posix_memalign, kLikePosixMemalign, 0)                     \
  LATER(malloc_type_realloc, kResizes, 0)                                      \
  LATER(malloc_type_valloc, kOfSize, 0)                                        \
  LATER(malloc_type_zone_calloc, kOfCountAndSize, 1)                           \
  LATER(malloc_type_zone_free, kFrees, 1)                                      \
  LATER(malloc_type_zone_malloc, kOfSize, 1)                                   \
  LATER(malloc_type_zone_malloc_with_options, kOfAlignmentAndSize, 1)          \
  LATER(malloc_type_zone_malloc_with_options_internal, kOfAlignmentAndSize, 1) \
  LATER(malloc_type_zone_malloc_with_options_np, kOfAlignmentAndSize, 1)       \
  LATER(malloc_type_zone_memalign, kOfAlignmentAndSize, 1)                     \
  LATER(malloc_type_zone_realloc, kResizes, 1)                                 \
  LATER(malloc_type_zone_valloc, kOfSize, 1)                                   \
  LATER(malloc_zone_malloc_with_options, kOfAlignmentAndSize, 1)               \
  LATER(malloc_zone_malloc_with_options_np, kOfAlignmentAndSize, 1)

// Every one takes at most five arguments, all in integer registers.
using LibmallocFunction = void*(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

extern "C" {
#define DWELL_DECLARE(name, ...) LibmallocFunction original_##name asm("_" #name);
#define DWELL_DECLARE_WEAK(name, ...) __attribute__((weak_import)) DWELL_DECLARE(name)
DWELL_IN_EVERY_MACOS(DWELL_DECLARE)
DWELL_IN_LATER_MACOS(DWELL_DECLARE_WEAK)

// From <malloc/malloc.h>.
struct _malloc_zone_t;
unsigned malloc_zone_batch_malloc(_malloc_zone_t* zone, size_t size, void** blocks, unsigned count);
void malloc_zone_batch_free(_malloc_zone_t* zone, void** blocks, unsigned count);
void malloc_destroy_zone(_malloc_zone_t* zone);
}

namespace dwell::agent {
namespace {

// The system allocates before the library has started, and after a thread has let go of its state.
template <typename Use>
auto with_own_sampler(const Use& use) {
  ByteSampler idle;
  idle.stop();
  HeapThread* thread = own_thread();
  return use(thread != nullptr ? thread->sampler : idle);
}

template <LibmallocFunction* kOriginal, CallShape kShape, size_t kSkipped>
void* stand_in(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth, uint64_t fifth) {
  const std::array words = {first, second, third, fourth};
  const auto call = [=] { return kOriginal(first, second, third, fourth, fifth); };
  if constexpr (kShape == CallShape::kFrees) {
    freeing(reinterpret_cast<void*>(words[kSkipped]));
    return call();
  }
  return with_own_sampler([&](ByteSampler& sampler) {
    return watch_call<kShape>(sampler, words[kSkipped], words[kSkipped + 1], words[kSkipped + 2], call);
  });
}

unsigned watched_batch_malloc(_malloc_zone_t* zone, size_t size, void** blocks, unsigned count) {
  return with_own_sampler([&](ByteSampler& sampler) {
    const uint64_t before = sampler.counted();
    const std::span given(blocks, malloc_zone_batch_malloc(zone, size, blocks, count));
    if (sampler.counted() != before) return given.size();
    for (void* block : given) allocating(sampler, size, [=] { return block; });
    return given.size();
  });
}

void watched_batch_free(_malloc_zone_t* zone, void** blocks, unsigned count) {
  for (void* block : std::span(blocks, count)) freeing(block);
  malloc_zone_batch_free(zone, blocks, count);
}

void watched_destroy_zone(_malloc_zone_t* zone) {
  if (host::is_recording()) wire::send(host::ring(), wire::ZoneDestroyedRecord{});
  malloc_destroy_zone(zone);
}

#define DWELL_PAIR(name, shape, skipped) \
  DWELL_REPLACE(original_##name, stand_in<original_##name, CallShape::shape, skipped>),
DWELL_INTERPOSITIONS kAllocatorFunctions[] = {DWELL_REPLACE(malloc_zone_batch_malloc, watched_batch_malloc),
                                              DWELL_REPLACE(malloc_zone_batch_free, watched_batch_free),
                                              DWELL_REPLACE(malloc_destroy_zone, watched_destroy_zone),
                                              DWELL_IN_EVERY_MACOS(DWELL_PAIR) DWELL_IN_LATER_MACOS(DWELL_PAIR)};

}  // namespace
}  // namespace dwell::agent
