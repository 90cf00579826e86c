// Joins the trees that threads keep of their regions into the profile's, and puts each sample in its region.

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "record/agent_feed.h"
#include "record/clock.h"
#include "record/linux/block_reader.h"
#include "record/session.h"
#include "wire/region_records.h"

namespace dwell {
namespace {

using wire::RegionClocks;
using wire::RegionNode;
using wire::RegionsBlock;
using wire::RegionsHeader;

// The program can write any numbers in its block, so sums are made wide, and then cut to what could be true.
using Wide = __int128_t;
int64_t plausible(Wide amount) { return std::clamp<Wide>(amount, 0, Wide{1} << 60); }

class RegionsExtension final : public Extension {
 public:
  explicit RegionsExtension(Collector& collector) : collector_(collector), regions_(collector.profile().regions) {
    // Those of earlier runs.
    for (RegionId id = 1; id < regions_.size(); ++id) {
      by_name_[{regions_[id].parent, regions_[id].name, regions_[id].is_counter}] = id;
    }
  }

  void prepare(std::string& /*library*/, wire::Settings& settings) override {
    settings.regions_fd = blocks_.descriptor();
  }

  bool accept(const wire::RecordView& /*record*/, AgentFeed& /*feed*/) override { return false; }

  bool on_sample(Sample& sample, const wire::StackHeader& header, AgentFeed& /*feed*/) override {
    was_paused_ |= header.paused != 0;
    if (header.paused != 0) return false;
    if ((header.region & wire::kInMark) != 0) sample.stack = labelled_as_dwells(sample.stack);
    const uint32_t block = (header.region & ~wire::kInMark) / RegionsBlock::kMostNodes;
    const uint32_t node = header.region % RegionsBlock::kMostNodes;
    if (block == 0 || block >= wire::kMostBlocks) return true;
    Tree& tree = trees_[block];
    if (node >= tree.ids.size()) read_new_nodes(block, tree);
    if (node < tree.ids.size()) sample.region = tree.ids[node];
    tree.sampled_at_ns = header.time_ns;
    tree.sampled_cpu_ns = header.cpu_ns;
    return true;
  }

  bool left_time_out() const override { return was_paused_; }

  void settle(AgentFeed& /*feed*/) override {
    blocks_.harvest_ended([this](uint32_t block, uint32_t /*process*/) { harvest(block); });
  }

  void close(AgentFeed& /*feed*/) override {
    blocks_.harvest_all([this](uint32_t block, uint32_t /*process*/) { harvest(block); });
    if (was_paused_) collector_.add_note("The program paused the recording; what it did then is left out.");
    if (lost_calls_ != 0) {
      collector_.add_note(fmt::format("{} marks are not counted: a thread has room for {} regions and counters.",
                                      lost_calls_, RegionsBlock::kMostNodes - 1));
    }
    if (const uint32_t refused = blocks_.refused_threads()) {
      collector_.add_note(fmt::format("For lack of memory, the regions of {} threads are not counted.", refused));
    }
  }

 private:
  // What is known of one block.
  struct Tree {
    std::vector<RegionId> ids = {kNone};  // By node.
    int64_t sampled_at_ns = 0;
    int64_t sampled_cpu_ns = 0;
  };

  // One label stands for the agent's frames and those below them.
  StackId labelled_as_dwells(StackId leaf) {
    constexpr int kDeepestMark = 10;
    Profile& profile = collector_.profile();
    StackId outermost = kNone;
    StackId node = leaf;
    for (int depth = 0; depth < kDeepestMark && node != kNone; ++depth, node = profile.stacks()[node].parent) {
      const bool is_agents =
          base_name(profile.modules()[profile.location_of(node).module].path).starts_with("libdwell_");
      if (!is_agents && outermost != kNone) break;
      if (is_agents) outermost = node;
    }
    if (outermost == kNone) return leaf;
    return profile.add_frame(profile.stacks()[outermost].parent, profile.add_named_location("[dwell: regions]"));
  }

  std::vector<RegionNode> read_nodes(uint32_t block, size_t first, size_t end) const {
    const size_t offset = offsetof(RegionsBlock, nodes) + first * sizeof(RegionNode);
    return blocks_.read<RegionNode>(block, offset, end - std::min(first, end));
  }

  void read_new_nodes(uint32_t block, Tree& tree) {
    const uint32_t last = std::min(blocks_.read<RegionsHeader>(block, 0).last_node, RegionsBlock::kMostNodes - 1);
    for (const RegionNode& node : read_nodes(block, tree.ids.size(), last + 1)) {
      const auto text = blocks_.read<char>(block, offsetof(RegionsBlock, text) + node.name.offset,
                                           std::min<size_t>(node.name.size, RegionsBlock::kLongestName));
      const Region region = {.parent = node.name.parent < tree.ids.size() ? tree.ids[node.name.parent] : kNone,
                             .name = valid_utf8({text.begin(), text.end()}),
                             .is_counter = node.name.is_counter != 0};
      const auto [known, is_new] =
          by_name_.try_emplace({region.parent, region.name, region.is_counter}, regions_.size());
      if (is_new) regions_.push_back(region);
      tree.ids.push_back(known->second);
    }
  }

  // A region that never ended lasts until its process exited, or else until it was last seen to run.
  RegionClocks time_after_last_mark(const RegionsHeader& header, const Tree& tree) const {
    const bool sampled_later = tree.sampled_at_ns > header.monotonic_ns;
    const int64_t wall = plausible(std::max<Wide>(header.ns_to_exit, Wide{tree.sampled_at_ns} - header.monotonic_ns));
    const int64_t cpu = sampled_later ? plausible(Wide{tree.sampled_cpu_ns} - header.thread_cpu_ns) : 0;
    const double ticks_per_ns = static_cast<double>(wire::read_ticks() - started_ticks_) / (now_ns() - started_ns_);
    return {wall, cpu, plausible(static_cast<Wide>(wall * ticks_per_ns)), 0};
  }

  void harvest(uint32_t block) {
    Tree tree = std::move(trees_[block]);
    trees_.erase(block);
    read_new_nodes(block, tree);
    const auto header = blocks_.read<RegionsHeader>(block, 0);
    const RegionClocks after = time_after_last_mark(header, tree);
    lost_calls_ += header.lost_calls;
    size_t index = 0;
    for (const RegionNode& node : read_nodes(block, 1, tree.ids.size())) {
      const auto add = [&](auto& sum, int64_t RegionClocks::* clock) {
        const Wide unfinished = node.open != 0 ? Wide{header.clocks.*clock} + after.*clock - node.started.*clock : 0;
        sum = plausible(sum + plausible(node.total.*clock + unfinished));
      };
      Region& region = regions_[tree.ids[++index]];
      region.calls += node.calls;
      add(region.wall_ns, &RegionClocks::wall_ns);
      add(region.cpu_ns, &RegionClocks::cpu_ns);
      add(region.ticks, &RegionClocks::ticks);
      add(region.allocated_bytes, &RegionClocks::allocated_bytes);
    }
  }

  Collector& collector_;
  std::vector<Region>& regions_;
  BlockReader blocks_{"dwell regions"};
  std::map<std::tuple<RegionId, std::string, bool>, RegionId> by_name_;
  std::map<uint32_t, Tree> trees_;
  int64_t started_ns_ = now_ns();
  int64_t started_ticks_ = wire::read_ticks();
  uint64_t lost_calls_ = 0;
  bool was_paused_ = false;
};

}  // namespace

std::unique_ptr<Extension> make_regions_extension(const SessionContext& context) {
  return std::make_unique<RegionsExtension>(context.collector);
}

}  // namespace dwell
