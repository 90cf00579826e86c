#include <array>
#include <cmath>
#include <map>
#include <set>

#include "agent/random.h"
#include "base/text.h"
#include "record/extension.h"
#include "record/heap/block_stacks.h"
#include "record/heap/live_ledger.h"
#include "record/session.h"

namespace dwell {
namespace {

enum HeapMetric : uint8_t { kBytes, kBlocks, kPromoted, kPeak, kLive, kOCamlBytes, kMallocBytes, kHeapMetrics };
using HeapWeights = std::array<int64_t, kHeapMetrics>;

// No address space holds a larger block, and no profile has a larger total.
constexpr uint64_t kLargestBlock = uint64_t{1} << 48;
constexpr double kLargestTotal = 0x1p61;

class HeapExtension final : public Extension {
 public:
  explicit HeapExtension(Collector& collector)
      : collector_(collector), profile_(collector.profile()), roles_(profile_), stacks_(profile_, roles_) {
    profile_.metrics = {{"bytes", Unit::kBytes}, {"blocks", Unit::kCount}, {"promoted", Unit::kBytes},
                        {"peak", Unit::kBytes},  {"live", Unit::kBytes},   {"ocaml", Unit::kBytes},
                        {"malloc", Unit::kBytes}};
    profile_.recording.sampler = "allocated bytes";
  }

  void prepare(std::string& library, wire::Settings& settings) override {
    library = "libdwell_heap.so";
    settings.period_ns = 0;
  }

  bool accept(const wire::RecordView& view, AgentFeed& feed) override {
    if (const auto allocation = view.as<wire::AllocationRecord>()) {
      on_allocation(*allocation, view.words_after<wire::AllocationRecord>(), feed);
    } else if (const auto frames = view.as<wire::OCamlFramesRecord>()) {
      stacks_.expect_ocaml_block(*frames, view.words_after<wire::OCamlFramesRecord>());
    } else if (const auto block = view.as<wire::BlockRecord>()) {
      on_block(*block);
    } else if (const auto taken = view.as<wire::MemprofTakenRecord>()) {
      ledgers_[taken->process].forget_ocaml_blocks();
      warn_first(
          "The program used Gc.Memprof itself, so its OCaml heap is sampled only up to that moment. "
          "The rest of this profile is malloc alone.");
    } else if (const auto linked = view.as<wire::LinkedAllocatorRecord>()) {
      const AddressSpace* code = feed.code_of(linked->process);
      if (const auto place = code != nullptr ? code->locate(linked->function) : std::nullopt) {
        with_seen_allocator_.insert(place->module);
      }
    } else if (view.as<wire::ZoneDestroyedRecord>()) {
      collector_.add_note("The program destroyed a malloc zone, whose blocks still count in 'peak' and 'live'.");
    } else {
      return false;
    }
    return true;
  }

  void settle(AgentFeed& feed) override {
    stacks_.settle(feed);
    std::erase_if(ledgers_, [&](const auto& entry) {
      const bool has_ended = feed.code_of(entry.first) == nullptr;
      if (has_ended) add_survivors(entry.second);
      return has_ended;
    });
  }

  void close(AgentFeed& /*feed*/) override {
    for (ModuleId module = first_module_; module < profile_.modules().size(); ++module) {
      if (!with_seen_allocator_.contains(module)) check_for_own_allocator(module);
    }
    for (const auto& [process, ledger] : ledgers_) add_survivors(ledger);
  }

 private:
  void add_survivors(const LiveLedger& ledger) {
    for (const auto& [block, at_peak, at_end] : ledger.survivors()) {
      HeapWeights weights = {};
      weights[kPeak] = at_peak ? std::llround(block.estimate.bytes) : 0;
      weights[kLive] = at_end ? std::llround(block.estimate.bytes) : 0;
      profile_.add_sample(block.sample, weights);
    }
  }

  void warn_first(const std::string& note) {
    std::vector<std::string>& notes = profile_.recording.notes;
    if (std::ranges::count(notes, note) == 0) notes.insert(notes.begin(), note);
  }

  std::string_view name_of(ModuleId module) const { return base_name(profile_.modules()[module].path); }

  // On Linux the agent stands in front of any library's allocator. On macOS it stands in for the system's alone.
  void check_for_own_allocator(ModuleId module) {
    // Some of the system's own libraries have a private malloc, which only passes the call on.
    const std::string& path = profile_.modules()[module].path;
    const bool is_dylib = path.ends_with(".dylib") && !path.starts_with("/usr/lib/");
    if (!is_dylib && !profile_.modules()[module].is_program) return;
    const std::string function = roles_.allocator_in(module);
    if (function.empty()) return;
    collector_.add_note(fmt::format(
        "{} has an allocator linked in ({}), whose blocks are not in this profile. {} to see them.", name_of(module),
        function, roles_.is_mach_o(module) ? "Use the system's" : "Link it as a shared library, or use the system's,"));
  }

  // Every OCaml runtime calls malloc for large blocks as it starts, so it shows here.
  void check_for_ocaml_runtime(ModuleId caller, wire::OCamlHeap state) {
    if (caller == kNone || state == wire::OCamlHeap::kSampled || !checked_callers_.insert(caller).second) return;
    std::optional<std::string> reason = roles_.hidden_ocaml_runtime(caller);
    if (!reason) return;
    if (state == wire::OCamlHeap::kNoMemprof)
      reason = "that needs Memprof, which is in OCaml 4.11 to 4.14 and from 5.3";
    if (state == wire::OCamlHeap::kCodeIsProtected) reason = "the system does not let the agent change its code";
    warn_first(
        fmt::format("The OCaml heap of {} is NOT sampled: {}. This profile is malloc alone, where that heap shows "
                    "only as it grows. --mode cpu charges the collector's time to the code that allocates.",
                    name_of(caller), *reason));
  }

  // At random, as blocks that each stand for 1.4 must not add up to one apiece.
  int64_t rounded(double amount) { return amount + static_cast<double>(random_.next() >> 11) * 0x1p-53; }

  std::optional<Sample> sample_for(const wire::AllocationRecord& record, std::span<const uint64_t> frames,
                                   AgentFeed& feed) {
    if (record.stack.thread != 0) return stacks_.read(record, frames, feed);
    return Sample{.stack = profile_.add_frame(kNone, profile_.add_named_location("[unknown thread]")),
                  .time = collector_.elapsed(std::max<int64_t>(record.stack.time_ns, 0))};
  }

  void on_allocation(const wire::AllocationRecord& record, std::span<const uint64_t> frames, AgentFeed& feed) {
    const std::optional<Sample> sample = sample_for(record, frames, feed);
    const Estimate estimate = estimate_of(record.heap, record.size, record.gap);
    const bool is_sound = record.size <= kLargestBlock && total_ + estimate.bytes < kLargestTotal;
    if (!is_sound) ++profile_.recording.dropped_samples;
    if (!sample || !is_sound) return ledgers_[record.process].ignore(record.block);

    total_ += estimate.bytes;
    SampledBlock block = {*sample, estimate, record.heap};
    block.sample.count = estimate.is_exact() ? 0 : 1;
    HeapWeights weights = {std::llround(estimate.bytes), rounded(estimate.blocks)};
    weights[record.heap == wire::Heap::kMalloc ? kMallocBytes : kOCamlBytes] = weights[kBytes];
    profile_.add_sample(block.sample, weights);
    check_for_ocaml_runtime(profile_.location_of(sample->stack).module, record.ocaml);
    if (record.block != 0) return ledgers_[record.process].add(record.block, block);
    collector_.add_note("Too many sampled blocks were live at once to follow them all: 'peak' and 'live' are too low.");
  }

  void on_block(const wire::BlockRecord& record) {
    LiveLedger& ledger = ledgers_[record.process];
    if (record.is_promoted == 0) return ledger.free(record.block);
    if (const std::optional<SampledBlock> block = ledger.promote(record.block)) {
      HeapWeights weights = {};
      weights[kPromoted] = std::llround(block->estimate.bytes);
      profile_.add_sample(block->sample, weights);
    }
  }

  Collector& collector_;
  Profile& profile_;
  CodeRoles roles_;
  BlockStacks stacks_;
  std::map<uint32_t, LiveLedger> ledgers_;
  std::set<ModuleId> checked_callers_;
  std::set<ModuleId> with_seen_allocator_;
  ModuleId first_module_ = profile_.modules().size();  // Earlier ones are from an earlier run.
  double total_ = 0;
  agent::Random random_;
  StackKeeper keeper_ = collector_.keep_stacks([this](StackCarrier& carrier) {
    for (auto& [process, ledger] : ledgers_) ledger.carry_stacks(carrier);
  });
};

}  // namespace

std::unique_ptr<Extension> make_heap_extension(const SessionContext& context) {
  return context.options.mode == "alloc" ? std::make_unique<HeapExtension>(context.collector) : nullptr;
}

}  // namespace dwell
