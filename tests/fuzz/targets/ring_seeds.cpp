// What a well-behaved agent sends in each mode.

#include <cstring>

#include "fuzz/targets/parts.h"
#include "fuzz/targets/ring_steps.h"
#include "unwind/registers.h"
#include "wire/calls_records.h"
#include "wire/heap_records.h"
#include "wire/region_records.h"

namespace dwell::fuzz {
namespace {

template <typename Value>
std::string raw(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string counted_words(std::string bytes) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  return static_cast<char>(bytes.size() / 8) + bytes;
}

template <typename Record>
std::string sent(const Record& record, const std::string& after = "") {
  return raw(RingStep::kRecord) + raw(Record::kKind) + counted_words(counted_words(raw(record)).substr(1) + after);
}

std::string written(uint8_t block, uint32_t offset, const std::string& bytes) {
  return raw(RingStep::kWriteBlock) + raw(block) + raw(offset).substr(0, 3) + counted_words(bytes);
}

const std::string kFrames = raw(std::array<uint64_t, 3>{0x1100, 0x9010, 0x5000});

std::string start_of_program() {
  return sent(wire::ThreadRecord{.process = 1, .thread = 2, .tid = 7, .trigger = wire::Trigger::kPerfAndTicks}) +
         sent(wire::MappingRecord{.process = 1, .thread = 2, .start = 0x9000, .end = 0xa000}, "libdwell_a.so") +
         sent(wire::ChildRecord{.pid = 8, .sampled_cpu_ns = 5}, "child") +
         sent(wire::ProcessRecord{.process = 3, .forked_from = 1, .pid = 8, .cpu_ns = 90}, "child");
}

std::string time_in_regions() {
  using wire::RegionsBlock;
  const wire::RegionNode node = {.name = {.size = 4}, .open = 1, .calls = 2, .total = {9, 8, 7, 6}};
  const wire::StackHeader stack = {.thread = 2, .time_ns = 50, .region = wire::region_number(1, 1) | wire::kInMark};
  return written(1, 0, raw(wire::RegionsHeader{.last_node = 1, .clocks = {5, 5, 5, 5}})) +
         written(1, offsetof(RegionsBlock, nodes) + sizeof node, raw(node)) +
         written(1, offsetof(RegionsBlock, text), "name") + sent(wire::SampleRecord{stack, 1000, 500}, kFrames) +
         raw(RingStep::kSettle) + sent(wire::SampleRecord{{2, 2}, 400, 300, 20, wire::SampleKind::kTick});
}

std::string allocations() {
  return sent(wire::AllocationRecord{{2}, 1, 4096, 512, 1, wire::Heap::kMalloc}, kFrames) +
         sent(wire::OCamlFramesRecord{2, 1}, kFrames) +
         sent(wire::AllocationRecord{{2, 1}, 2, 24, 512, 1, wire::Heap::kOCamlMinor, wire::OCamlHeap::kSampled},
              kFrames) +
         sent(wire::BlockRecord{2, 1, 1}) + raw(RingStep::kSettle) + sent(wire::BlockRecord{1, 1}) +
         sent(wire::LinkedAllocatorRecord{1, 0x1100}) + sent(wire::MemprofTakenRecord{1});
}

std::string counted_calls() {
  return sent(wire::PlanRequest{1, 2, 1, 0x1100}) + sent(wire::PatchingTime{2, 70}) +
         sent(wire::PlanFailure{1, ENOMEM, 0x9010}) + written(2, 0, raw(wire::CallsHeader{.edge_bytes = 40})) +
         written(2, offsetof(wire::CallsBlock, edges), raw(wire::Edge{0x1100, 3, 1}));
}

}  // namespace

std::vector<std::string> ring_seeds() {
  std::vector<std::string> seeds = {'\0' + start_of_program() + time_in_regions(),
                                    '\1' + start_of_program() + allocations()};
  if (unwind::kHost.cpu == unwind::Cpu::kX86_64) seeds.push_back('\2' + start_of_program() + counted_calls());
  return seeds;
}

}  // namespace dwell::fuzz
