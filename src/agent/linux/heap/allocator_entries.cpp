#include "agent/linux/heap/allocator_entries.h"

#include <array>
#include <utility>

#include "agent/heap/call_shape.h"
#include "agent/linux/heap/own_sampler.h"

namespace dwell::agent {
namespace {

using enum CallShape;

struct Signature {
  const char* name;
  CallShape shape;
  bool is_exported_by_agent = false;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"malloc", kOfSize, true},
    {"calloc", kOfCountAndSize, true},
    {"realloc", kResizes, true},
    {"free", kFrees, true},
    {"aligned_alloc", kOfAlignmentAndSize, true},
    {"memalign", kOfAlignmentAndSize, true},
    {"posix_memalign", kLikePosixMemalign, true},
    {"valloc", kOfSize, true},
    {"_Znwm", kOfSize},
    {"_Znam", kOfSize},
    {"_ZnwmRKSt9nothrow_t", kOfSize},
    {"_ZnamRKSt9nothrow_t", kOfSize},
    {"_ZnwmSt11align_val_t", kOfSize},
    {"_ZnamSt11align_val_t", kOfSize},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", kOfSize},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", kOfSize},
    {"_ZdlPv", kFrees},
    {"_ZdaPv", kFrees},
    {"_ZdlPvm", kFrees},
    {"_ZdaPvm", kFrees},
    {"_ZdlPvRKSt9nothrow_t", kFrees},
    {"_ZdaPvRKSt9nothrow_t", kFrees},
    {"_ZdlPvSt11align_val_t", kFrees},
    {"_ZdaPvSt11align_val_t", kFrees},
    {"_ZdlPvmSt11align_val_t", kFrees},
    {"_ZdaPvmSt11align_val_t", kFrees},
    {"_ZdlPvSt11align_val_tRKSt9nothrow_t", kFrees},
    {"_ZdaPvSt11align_val_tRKSt9nothrow_t", kFrees},
    {"free_sized", kFrees},
    {"free_aligned_sized", kFrees},
    {"mallocx", kOfSize},
    {"rallocx", kResizes},
    {"dallocx", kFrees},
    {"sdallocx", kFrees},
    {"tc_malloc", kOfSize},
    {"tc_calloc", kOfCountAndSize},
    {"tc_memalign", kOfAlignmentAndSize},
    {"tc_realloc", kResizes},
    {"tc_free", kFrees},
    {"tc_free_sized", kFrees},
    {"mi_malloc", kOfSize},
    {"mi_malloc_aligned", kOfSize},
    {"mi_zalloc", kOfSize},
    {"mi_zalloc_aligned", kOfSize},
    {"mi_calloc", kOfCountAndSize},
    {"mi_realloc", kResizes},
    {"mi_realloc_aligned", kResizes},
    {"mi_free", kFrees},
});

template <size_t kIndex>
void* stand_in(uint64_t first, uint64_t second, uint64_t third);

constinit std::array<AllocatorEntry, kAllocatorEntryCount> entry_table =
    []<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return std::array{
          AllocatorEntry{kSignatures[kIndex].name, kSignatures[kIndex].is_exported_by_agent, stand_in<kIndex>}...};
    }(std::make_index_sequence<kSignatures.size()>());

template <size_t kIndex>
void* stand_in(uint64_t first, uint64_t second, uint64_t third) {
  const auto call = [=] { return entry_table[kIndex].original(first, second, third); };
  return watch_call<kSignatures[kIndex].shape>(byte_sampler, first, second, third, call);
}

}  // namespace

std::span<AllocatorEntry, kAllocatorEntryCount> allocator_entries() { return entry_table; }

}  // namespace dwell::agent
