#include "analysis/estimated_stacks.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/edge_graph.h"
#include "analysis/merge.h"

namespace dwell {
namespace {

// The paths through a graph are beyond counting, so a piece under this share of the whole follows just one of them.
constexpr double kSmallestPiece = 2e-5;
constexpr size_t kDeepestEstimate = 256;

struct CallSite {
  LocationId location = kNone;
  double reach = 0;  // The weight of this site and those before it.
};

// The part of a sample between two fractions, and the frame that it has climbed to.
struct Piece {
  double from = 0;
  double to = 1;
  size_t depth = 0;
  LocationId frame = kNone;
};

std::vector<std::vector<CallSite>> call_sites(const Profile& profile) {
  const EdgeGraph graph(profile);
  std::vector<std::vector<CallSite>> sites(profile.functions().size());
  for (size_t index = 0; index < profile.edges.size(); ++index) {
    const CallEdge& edge = profile.edges[index];
    if (graph.closes_cycle(index) || edge.callee == kNone) continue;
    // An edge of no weight still carries a function that has no other.
    const double weight = std::max<double>(graph.weight(index), 1e-9);
    std::vector<CallSite>& into = sites[edge.callee];
    into.push_back({edge.caller, weight + (into.empty() ? 0 : into.back().reach)});
  }
  return sites;
}

int64_t slice(int64_t amount, const Piece& piece) {
  const auto up_to = [&](double fraction) {
    return fraction > 1 - 1e-12 ? amount : std::min<int64_t>(std::llround(fraction * amount), amount);
  };
  return up_to(piece.to) - up_to(piece.from);
}

class StackEstimator {
 public:
  explicit StackEstimator(Profile& profile)
      : profile_(profile),
        sites_(call_sites(profile)),
        turns_(sites_.size()),
        smallest_(kSmallestPiece * whole_cost(profile).weight) {}

  void add(const Sample& sample, LocationId leaf, std::span<const int64_t> weights) {
    for (pending_ = {{.frame = leaf}}; !pending_.empty();) {
      const Piece piece = pending_.back();
      pending_.pop_back();
      path_.resize(piece.depth);
      if (piece.frame != kNone) path_.push_back(piece.frame);
      const FunctionId function = profile_.locations()[piece.frame].function;
      if (sites_[function].empty() || path_.size() == kDeepestEstimate) {
        emit(sample, piece, weights);
      } else {
        climb(piece, function, (piece.to - piece.from) * weights[profile_.metric]);
      }
    }
  }

 private:
  void climb(const Piece& piece, FunctionId function, double weight) {
    const std::vector<CallSite>& sites = sites_[function];
    const double span = piece.to - piece.from;
    const auto site_at = [&](double fraction) {
      return std::ranges::lower_bound(sites, std::min(fraction, 1.0) * sites.back().reach, {}, &CallSite::reach);
    };
    for (double done = 0; done < 1;) {
      // Sites too small for a piece of their own share one. Steps of the golden ratio deal such pieces out evenly.
      const double next = weight <= smallest_ ? 1 : site_at(done + smallest_ / weight / 2)->reach / sites.back().reach;
      turns_[function] = std::fmod(turns_[function] + 0.6180339887498949, 1);
      pending_.push_back({piece.from + done * span, next < 1 ? piece.from + next * span : piece.to, path_.size(),
                          site_at(std::lerp(done, next, turns_[function]))->location});
      done = next;
    }
  }

  void emit(Sample sample, const Piece& piece, std::span<const int64_t> weights) {
    sliced_.clear();
    for (const int64_t weight : weights) sliced_.push_back(slice(weight, piece));
    if (std::ranges::all_of(sliced_, [](int64_t weight) { return weight == 0; })) return;
    if (sample.count != 0) {
      sample.count = std::max<int64_t>(slice(std::min<uint64_t>(sample.count, INT64_MAX), piece), 1);
    }
    sample.stack = kNone;
    for (size_t depth = path_.size(); depth-- > 0;) sample.stack = profile_.add_frame(sample.stack, path_[depth]);
    profile_.add_sample(sample, sliced_);
  }

  Profile& profile_;
  std::vector<std::vector<CallSite>> sites_;
  std::vector<double> turns_;
  double smallest_;
  std::vector<Piece> pending_;
  std::vector<LocationId> path_;  // Innermost first.
  std::vector<int64_t> sliced_;
};

}  // namespace

void estimate_stacks(Profile& profile) {
  if (profile.recording.has_stacks) return;
  StackEstimator estimator(profile);
  const std::vector<StackNode> leaves = profile.take_stacks();
  const std::vector<Sample> samples = std::exchange(profile.samples, {});
  const std::vector<int64_t> weights = std::exchange(profile.weight_table, {});
  const size_t width = profile.metrics.size();
  for (size_t index = 0; index < samples.size(); ++index) {
    estimator.add(samples[index], leaves[samples[index].stack].location,
                  std::span(weights).subspan(index * width, width));
  }
  for (CallEdge& edge : profile.edges) edge.inclusive.clear();
  profile.recording.has_stacks = true;
  if (profile.edges.empty()) return;
  profile.recording.notes.emplace_back("The file holds no stacks, so paths are estimated from its call graph.");
}

WithStacks::WithStacks(const Profile& profile) : original_(profile) {
  if (profile.recording.has_stacks) return;
  copy_ = copy_profile(profile);
  estimate_stacks(*copy_);
}

}  // namespace dwell
