#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/estimated_stacks.h"
#include "analysis/functions.h"
#include "analysis/kinds.h"
#include "analysis/matching.h"
#include "report/caveats.h"
#include "report/heading.h"
#include "report/numbers.h"
#include "report/pictures/flame_svg.h"
#include "report/pictures/pictures.h"

namespace dwell {
namespace {

using Colour = std::array<double, 3>;

// Each kind's colours run between two ends, in the order of Kind.
constexpr std::array<std::array<Colour, 2>, 4> kKindColours = {{
    {{{247, 160, 92}, {252, 214, 122}}},
    {{{136, 196, 226}, {180, 220, 232}}},
    {{{200, 166, 228}, {224, 194, 236}}},
    {{{208, 208, 208}, {208, 208, 208}}},
}};
constexpr Colour kWaitingColour = {184, 216, 184};
constexpr Colour kUnchangedColour = {230, 230, 230};
constexpr Colour kGrownColour = {244, 104, 92};
constexpr Colour kShrunkColour = {98, 160, 240};

std::string blend(const Colour& from, const Colour& to, double fraction) {
  const auto part = [&](size_t index) { return std::lround(std::lerp(from[index], to[index], fraction)); };
  return fmt::format("#{:02x}{:02x}{:02x}", part(0), part(1), part(2));
}

std::string kind_colour(Kind kind, std::string_view name) {
  const auto& [from, to] = kKindColours[static_cast<size_t>(kind)];
  return blend(from, to, std::hash<std::string_view>()(name) % 64 / 63.0);
}

}  // namespace

void write_flame_graph(const Profile& given, const std::string& path, Output& out) {
  const WithStacks with_stacks(given);
  const Profile& profile = with_stacks.get();
  CallTree tree = call_tree(profile, Recursion::kKeep);
  const Recursion recursion = recursion_for_picture(tree);
  if (recursion != Recursion::kKeep) tree = call_tree(profile, recursion);
  std::optional<CallTree> waiting;
  if (std::ranges::any_of(profile.samples, &Sample::waiting))
    waiting = call_tree(profile, recursion, {.keep = &Sample::waiting});
  const std::vector<FunctionKind> kinds = function_kinds(profile);
  const Cost whole = tree[0].total;

  FlameGraph graph = {.title = profile_title(profile, path), .captions = caveats(profile)};
  graph.captions.insert(graph.captions.begin(), whole.weight == 0 ? why_empty(profile) : describe_measurement(given));
  for (const auto& [kind, meaning] : {std::pair(Kind::kOwn, "own code"), std::pair(Kind::kLibrary, "library"),
                                      std::pair(Kind::kRuntime, "OCaml runtime")}) {
    if (std::ranges::count(kinds, kind, &FunctionKind::kind) != 0)
      graph.legend.push_back({kind_colour(kind, meaning), meaning});
  }
  const std::string waiting_colour = blend(kWaitingColour, kWaitingColour, 0);
  if (waiting) graph.legend.push_back({waiting_colour, "only waiting"});
  graph.look = [&](uint32_t node) {
    const CallNode& frame = tree[node];
    const bool only_waits = waiting && (*waiting)[node].total.weight == frame.total.weight;
    const std::string margin = node == 0 ? "" : format_margin(share_margin(frame.total, whole));
    return FlameLook{
        only_waits ? waiting_colour : kind_colour(kinds[frame.function].kind, function_name(profile, frame.function)),
        fmt::format("{}, {}{}{}", format_amount(frame.total.weight, profile.unit()),
                    format_share(share(frame.total, whole)), margin.empty() ? "" : " ", margin)};
  };
  write_flame_svg(profile, tree, graph, out);
}

void write_diff_flame_graph(const DiffReport& report, Output& out) {
  const auto side = [&](size_t metric, Recursion recursion) {
    return call_tree(report.paired, recursion, {.metric = metric});
  };
  const Recursion recursion = std::max(recursion_for_picture(side(kOldMetric, Recursion::kKeep)),
                                       recursion_for_picture(side(kNewMetric, Recursion::kKeep)));
  const CallTree before = side(kOldMetric, recursion);
  const CallTree after = side(kNewMetric, recursion);
  // Both sides together may weigh more than a number can hold.
  const int64_t divisor = before[0].total.weight > INT64_MAX - after[0].total.weight ? 2 : 1;
  std::vector<CallNode> nodes;
  for (uint32_t node = 0; node < after.size(); ++node) {
    nodes.push_back(after[node]);
    nodes.back().self = {std::max(before[node].self.weight, after[node].self.weight) / divisor};
  }

  FlameGraph graph = {.title = report.sides[0].path + " → " + report.sides[1].path, .captions = report.warnings};
  graph.captions.insert(graph.captions.begin(), report.headline());
  graph.legend = {{blend(kGrownColour, kGrownColour, 0), std::string(report.direction(true))},
                  {blend(kShrunkColour, kShrunkColour, 0), std::string(report.direction(false))},
                  {blend(kUnchangedColour, kUnchangedColour, 0), "The same, within sampling noise"}};
  graph.look = [&](uint32_t node) {
    const Change change = report.diff.noise.of_part(before[node].total, after[node].total);
    const double size = std::abs(change.delta()) / std::max<double>(change.before.weight, change.after.weight);
    const bool is_clear = change.delta() != 0 && (change.beyond_noise || (node == 0 && report.diff.whole.beyond_noise));
    const std::string margin = report.margin(change);
    return FlameLook{
        blend(kUnchangedColour, change.delta() > 0 ? kGrownColour : kShrunkColour, is_clear ? std::sqrt(size) : 0),
        fmt::format("{} → {}, {}{}{}", report.amount(change.before.weight), report.amount(change.after.weight),
                    report.signed_amount(change.delta()), margin.empty() ? "" : " ", margin)};
  };
  write_flame_svg(report.paired, CallTree(std::move(nodes)), graph, out);
}

}  // namespace dwell
