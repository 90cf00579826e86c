#include <algorithm>
#include <cmath>

#include "analysis/call_graph.h"
#include "analysis/functions.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/heading.h"
#include "report/numbers.h"
#include "report/pictures/pictures.h"

namespace dwell {
namespace {

// Graphviz's time, and a reader's patience, run out at about these.
constexpr size_t kMostDotNodes = 80;
constexpr size_t kMostDotEdges = 240;
constexpr double kLeastNodeShare = 0.002;
constexpr size_t kDotNameWidth = 48;
constexpr size_t kDotCaptionWidth = 160;

// For a quoted label, in which Graphviz also reads HTML's entities.
std::string dot_text(std::string_view printable_text) {
  std::string escaped;
  for (const char letter : printable_text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return escaped;
}

std::string describe_cost(const Profile& profile, const Cost& cost, const Cost& whole) {
  return fmt::format("{} ({})", format_amount(cost.weight, profile.unit()), format_share(share(cost, whole)));
}

std::string calls_line(std::optional<uint64_t> calls) { return calls ? "\\n" + format_counted(*calls, "call") : ""; }

// Those with the most self cost come first, then the callers that hold the most.
std::vector<FunctionId> drawn_functions(const Profile& profile, const std::vector<FunctionCost>& costs,
                                        const Cost& whole) {
  std::vector<FunctionId> drawn;
  for (const auto& [order, most] :
       {std::pair(Order::kSelf, kMostDotNodes / 4), std::pair(Order::kTotal, kMostDotNodes)}) {
    const std::vector<FunctionId> ranked = rank_functions(profile, costs, order);
    for (const FunctionId function : ranked) {
      const Cost& cost = order == Order::kSelf ? costs[function].self : costs[function].total;
      const bool is_small =
          ranked.size() > kMostDotNodes / 4 && whole.weight != 0 && share(cost, whole) < kLeastNodeShare;
      if (drawn.size() == most || is_small) break;
      if (std::ranges::count(drawn, function) == 0) drawn.push_back(function);
    }
  }
  return drawn;
}

}  // namespace

void write_dot(const Profile& profile, const std::string& path, Output& out) {
  const Cost whole = whole_cost(profile);
  const std::vector<FunctionCost> costs = function_costs(profile);
  const std::vector<FunctionId> drawn = drawn_functions(profile, costs, whole);
  std::vector<bool> is_drawn(costs.size());
  for (const FunctionId function : drawn) is_drawn[function] = function != kNone;
  const CallGraph graph(profile);
  std::vector<Call> calls;
  std::ranges::copy_if(graph.calls(), std::back_inserter(calls),
                       [&](const Call& call) { return is_drawn[call.caller] && is_drawn[call.callee]; });
  std::ranges::stable_sort(calls, std::greater(), [](const Call& call) { return call.total.weight; });
  calls.resize(std::min(calls.size(), kMostDotEdges));

  std::vector<std::string> captions = caveats(profile);
  captions.insert(captions.begin(), {profile_title(profile, path),
                                     whole.weight == 0 ? why_empty(profile) : describe_measurement(profile)});
  if (const size_t count = rank_functions(profile, costs, Order::kSelf).size(); count > drawn.size()) {
    captions.push_back(
        fmt::format("The {} costliest of {} functions, and their costliest calls.", drawn.size(), format_count(count)));
  }
  out.write("digraph profile {\n  graph [fontname=Helvetica, labelloc=t, labeljust=l, label=\"");
  for (const std::string& caption : captions)
    out.print("{}\\l", dot_text(elide_end(printable(caption), kDotCaptionWidth)));
  out.write(
      "\"];\n  node [fontname=Helvetica, shape=box, style=\"filled,rounded\"];\n  edge [fontname=Helvetica, "
      "fontsize=10];\n");
  for (const FunctionId function : drawn) {
    const auto& [self, total, count] = costs[function];
    const double heat = std::sqrt(share(self, whole));
    out.print("  f{} [label=\"{}\\nself {}\\ntotal {}{}\", fontsize={:.0f}, fillcolor=\"0.06 {:.3f} 1\"];\n", function,
              dot_text(shorten_name(printable(function_name(profile, function)), kDotNameWidth)),
              describe_cost(profile, self, whole), describe_cost(profile, total, whole), calls_line(count),
              11 + 16 * heat, 0.04 + 0.8 * heat);
  }
  for (const Call& call : calls) {
    const double part = share(call.total, whole);
    out.print("  f{} -> f{} [label=\" {}{}\", penwidth={:.1f}, weight={:.0f}];\n", call.caller, call.callee,
              format_amount(call.total.weight, profile.unit()), calls_line(call.calls), 0.6 + 4 * part, 1 + 99 * part);
  }
  out.write("}\n");
}

}  // namespace dwell
