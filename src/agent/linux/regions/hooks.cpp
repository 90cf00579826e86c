// What include/dwell.h and the OCaml library call. Nothing here runs until a program does.

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>

#include "agent/linux/kernel.h"
#include "agent/linux/libc.h"
#include "agent/linux/regions/pause.h"
#include "agent/linux/regions/thread_regions.h"
#include "agent/linux/thread_blocks.h"
#include "agent/linux/thread_pool.h"
#include "dwell.h"

namespace dwell::agent {
namespace {

struct MarkingThread {
  ThreadRegions* regions;
  bool is_busy;  // For good, if it could get no block.
};

constinit ThreadBlocks region_blocks;
constinit bool has_region_blocks = false;
constinit pthread_key_t marking_thread_key = 0;
constinit std::array<ThreadRegions*, wire::kMostBlocks> regions_of_block = {};
[[gnu::tls_model("initial-exec")]] constinit thread_local MarkingThread marking_thread = {};

ThreadRegions* claim_regions() {
  const uint32_t block = region_blocks.claim();
  if (block == 0) return nullptr;
  ThreadRegions* regions = regions_of_block[block];
  if (regions == nullptr) {
    const long memory = kernel(SYS_mmap, nullptr, sizeof(ThreadRegions), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory < 0) return nullptr;
    kernel(SYS_madvise, memory, sizeof(ThreadRegions), MADV_NOHUGEPAGE);
    regions = reinterpret_cast<ThreadRegions*>(memory);
  }
  regions->attach(block, region_blocks.at<wire::RegionsBlock>(block));
  pthread_setspecific(marking_thread_key, regions);
  return regions_of_block[block] = regions;
}

void label_samples(uint32_t region) {
  if (ThreadSampler* sampler = signalled_thread()) sampler->region.store(region, std::memory_order_relaxed);
}

// A mark in a signal handler that has interrupted another is passed over.
template <typename Work>
void with_regions(const Work& work) {
  if (marking_thread.is_busy) return;
  marking_thread.is_busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (marking_thread.regions == nullptr) marking_thread.regions = claim_regions();
  if (marking_thread.regions == nullptr) return;
  label_samples(marking_thread.regions->current_number() | wire::kInMark);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  work(*marking_thread.regions);
  label_samples(marking_thread.regions->current_number());
  std::atomic_signal_fence(std::memory_order_seq_cst);
  marking_thread.is_busy = false;
}

std::string_view cut_name(const char* name, size_t size) {
  return {name, std::min(size, wire::RegionsBlock::kLongestName)};
}

dwell_region begin_region(const char* name, size_t size, uint64_t allocated) {
  dwell_region call = 0;
  with_regions([&](ThreadRegions& regions) { call = regions.begin(cut_name(name, size), allocated); });
  return call;
}

void end_region(dwell_region call, uint64_t allocated) {
  with_regions([&](ThreadRegions& regions) { regions.end(call, allocated); });
}

void add_to_counter(const char* name, size_t size, uint64_t amount) {
  with_regions([&](ThreadRegions& regions) { regions.count(cut_name(name, size), amount); });
}

void pause_or_resume(int paused, uint64_t allocated) {
  // Reading on both sides of the switch keeps this thread's bytes on the right side of it.
  const auto read_clocks = [&](ThreadRegions& regions) { regions.read_clocks(allocated); };
  with_regions(read_clocks);
  pause_recording(paused != 0);
  with_regions(read_clocks);
}

void end_open_regions(void* /*regions*/) {
  with_regions([](ThreadRegions& regions) {
    regions.read_clocks(0);
    regions.end_all();
  });
}

void move_regions_to_child() {
  std::fill_n(regions_of_block.begin(), region_blocks.highest_claimed() + 1, nullptr);
  if (marking_thread.regions == nullptr) return;
  const uint32_t block = region_blocks.claim();
  if (block == 0) {
    marking_thread = {nullptr, true};
    return label_samples(0);
  }
  regions_of_block[block] = marking_thread.regions;
  marking_thread.regions->move_to(block, region_blocks.at<wire::RegionsBlock>(block));
  label_samples(marking_thread.regions->current_number());
}

void start_regions() {
  has_region_blocks = process.is_recording() && region_blocks.map(process.ring->settings.regions_fd) &&
                      pthread_key_create(&marking_thread_key, end_open_regions) == 0;
  if (has_region_blocks) pthread_atfork(nullptr, nullptr, move_regions_to_child);
}

[[gnu::destructor]] void end_regions_at_exit() {
  if (!has_region_blocks || !process.is_current()) return;
  if (marking_thread.regions != nullptr) end_open_regions(nullptr);
  for (ThreadRegions* regions : std::span(regions_of_block).first(region_blocks.highest_claimed() + 1)) {
    if (regions != nullptr) regions->note_exit();
  }
}

}  // namespace
}  // namespace dwell::agent

DWELL_INTERPOSE const dwell_hooks* dwell_hooks_v1() {
  using namespace dwell::agent;
  static constexpr dwell_hooks kHooks = {begin_region, end_region, add_to_counter, pause_or_resume};
  static pthread_once_t started = PTHREAD_ONCE_INIT;
  pthread_once(&started, start_regions);
  return has_region_blocks ? &kHooks : nullptr;
}
