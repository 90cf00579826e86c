#include "report/pictures/flame_svg.h"

#include <algorithm>

#include "analysis/functions.h"
#include "base/text.h"
#include "report/cells.h"

namespace dwell {
namespace {

constexpr double kNarrowestFrame = 1e-4;  // Of the width.
constexpr size_t kTallestUnfolded = 150;
constexpr size_t kTallestFlame = 1500;
constexpr size_t kFrameHeight = 18;
constexpr size_t kLongestLabel = 160;

constexpr std::string_view kFlameStyle = R"(<style>
text { font: 12px Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: #1b1b1b; white-space: pre }
#frames svg:hover rect { stroke: #000; cursor: pointer }
#frames rect { stroke: #fff }
</style>
)";

constexpr std::string_view kZoomScript = R"(<script><![CDATA[
const frames = [...document.querySelectorAll("#frames > svg")].map((element) => {
  const number = (name) => parseFloat(element.getAttribute(name));
  return { element, x: number("x"), y: number("y"), width: number("width") };
});
function zoom(to) {
  const scale = (x) => Math.min(Math.max((100 * (x - to.x)) / to.width, 0), 100);
  for (const { element, x, y, width } of frames) {
    const shown = scale(x + width) - scale(x);
    element.setAttribute("x", scale(x) + "%");
    element.setAttribute("width", shown + "%");
    element.setAttribute("opacity", y < to.y ? 0.5 : 1);
  }
}
for (const frame of frames) frame.element.addEventListener("click", () => zoom(frame));
]]></script>
)";

std::string xml_text(std::string_view given) {
  const std::string text = printable(given);
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF")) {
      escaped += "\uFFFD";  // XML has no way to write these two.
      at += 2;
    } else if (text[at] == '<' || text[at] == '>' || text[at] == '&') {
      escaped += text[at] == '<' ? "&lt;" : text[at] == '>' ? "&gt;" : "&amp;";
    } else {
      escaped += text[at];
    }
  }
  return escaped;
}

struct FrameBox {
  uint32_t node = 0;
  int64_t left = 0;
  size_t depth = 0;
};

// Breadth first, so the last is the deepest. `order` arranges each node's children.
template <typename Order>
std::vector<FrameBox> frame_boxes(const CallTree& tree, size_t deepest, Order order) {
  std::vector<FrameBox> boxes(1);
  std::vector<uint32_t> children;
  for (size_t next = 0; next < boxes.size() && boxes[next].depth < deepest; ++next) {
    auto [node, left, depth] = boxes[next];
    children.assign(tree.children(node).begin(), tree.children(node).end());
    std::ranges::stable_sort(children, {}, order);
    for (const uint32_t child : children) {
      if (share(tree[child].total, tree[0].total) >= kNarrowestFrame) boxes.push_back({child, left, depth + 1});
      left += tree[child].total.weight;
    }
  }
  return boxes;
}

void write_flame_heading(const FlameGraph& graph, Output& out) {
  out.print("<text x=\"8\" y=\"22\" style=\"font-size: 15px; font-weight: bold\">{}</text>\n", xml_text(graph.title));
  size_t y = 22;
  for (const std::string& caption : graph.captions) {
    out.print("<text x=\"8\" y=\"{}\">{}</text>\n", y += kFrameHeight, xml_text(caption));
  }
  size_t x = 8;
  for (const auto& [colour, meaning] : graph.legend) {
    out.print(R"(<rect x="{}" y="{}" width="12" height="12" fill="{}"/><text x="{}" y="{}">{}</text>)", x,
              y + kFrameHeight - 10, colour, x + 17, y + kFrameHeight, xml_text(meaning));
    x += 36 + 7.3 * meaning.size();
  }
}

}  // namespace

Recursion recursion_for_picture(const CallTree& unfolded) {
  const size_t depth = frame_boxes(unfolded, kTallestUnfolded, [](uint32_t) { return 0; }).back().depth;
  return depth < kTallestUnfolded ? Recursion::kKeep : Recursion::kFold;
}

void write_flame_svg(const Profile& profile, const CallTree& tree, FlameGraph graph, Output& out) {
  // By name, so that pictures of two runs look alike.
  const std::vector<FrameBox> boxes =
      frame_boxes(tree, kTallestFlame, [&](uint32_t node) { return function_name(profile, tree[node].function); });
  if (std::ranges::any_of(boxes, [&](const FrameBox& box) { return tree[box.node].folded; })) {
    graph.captions.emplace_back("↻ marks where recursive calls are folded.");
  }
  if (boxes.back().depth == kTallestFlame)
    graph.captions.push_back(fmt::format("Stacks are cut at {} frames.", kTallestFlame));

  const size_t top = 34 + kFrameHeight * (graph.captions.size() + 1);
  out.print(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1200\" "
      "height=\"{}\">\n{}",
      top + kFrameHeight * (boxes.back().depth + 1) + 8, kFlameStyle);
  out.write("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
  write_flame_heading(graph, out);
  out.print("\n<svg id=\"frames\" x=\"8\" y=\"{}\" width=\"1184\">\n", top);
  for (const auto& [node, left, depth] : boxes) {
    if (tree[node].total.weight == 0) continue;
    const std::string_view name = node == 0 ? "all" : function_name(profile, tree[node].function);
    const FlameLook look = graph.look(node);
    out.print(R"(<svg x="{:.5f}%" y="{}" width="{:.5f}%" height="{}"><title>{} ({})</title>)",
              100 * share({left}, tree[0].total), depth * kFrameHeight, 100 * share(tree[node].total, tree[0].total),
              kFrameHeight, xml_text(name), xml_text(look.detail));
    out.print("<rect width=\"100%\" height=\"100%\" fill=\"{}\"/><text x=\"4\" y=\"13\">{}{}</text></svg>\n",
              look.colour, xml_text(shorten_name(printable(name), kLongestLabel)),
              tree[node].folded ? kFoldedMark : "");
  }
  out.print("</svg>\n{}</svg>\n", kZoomScript);
}

}  // namespace dwell
