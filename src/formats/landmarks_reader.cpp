// The JSON that OCaml's landmarks library writes: a tree whose nodes have calls and inclusive costs.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/frames.h"
#include "formats/json.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

using LandmarkCosts = std::array<int64_t, 3>;

// Its strings have OCaml's escapes, in which \195 is a byte in decimal.
std::string with_json_escapes(std::string_view text) {
  std::string json;
  while (!text.empty()) {
    json += take_until(text, "\\");
    const std::optional<uint64_t> byte = text.size() >= 3 ? parse_count(text.substr(0, 3)) : std::nullopt;
    if (byte) {
      json += *byte < 0x80 ? fmt::format("\\u{:04x}", *byte) : std::string(1, static_cast<char>(*byte));
    } else if (!text.empty()) {
      json += {'\\', text.front()};
    }
    text.remove_prefix(std::min<size_t>(text.size(), byte ? 3 : 1));
  }
  return json;
}

LandmarkCosts inclusive_costs(Json node) {
  return {node["time"].weight(1), node["sys_time"].weight(1'000'000'000), node["allocated_bytes"].weight(1)};
}

LocationId landmark_location(Profile& profile, Json node) {
  const std::string_view place = node["location"].text();
  const size_t colon = place.rfind(':');
  const std::optional<uint64_t> line = parse_count(place.substr(colon + 1));
  Function function = {.name = std::string(node["name"].text()), .language = Language::kOCaml};
  if (line && colon != std::string_view::npos) {
    function.file = profile.add_file(place.substr(0, colon));
    function.line = *line;
  }
  return add_function_location(profile, function, function.line);
}

}  // namespace

bool is_landmarks(std::string_view head) {
  return is_json(head) && contains(head, "\"nodes\"") && contains(head, "\"landmark_id\"");
}

Profile read_landmarks(Input& input, const ReadOptions& /*options*/) {
  const std::string text = with_json_escapes(input.rest()).append(Input::kPadding, ' ');
  const JsonDocument document(std::string_view(text).substr(0, text.size() - Input::kPadding));
  const std::vector<Json> nodes = document.root()["nodes"].items();
  if (nodes.empty()) fail("it has no nodes");

  Profile profile;
  profile.metrics = {{"ticks", Unit::kCount}, {"cpu", Unit::kNanoseconds}, {"bytes", Unit::kBytes}};
  const Json root_index = document.root()["root"];
  const Json* root = root_index.is_null() ? nodes.data() : &root_index.index_into(nodes);
  std::vector<bool> visited(nodes.size());
  for (std::vector<std::pair<const Json*, StackId>> pending = {{root, kNone}}; !pending.empty();) {
    const auto [node, parent] = pending.back();
    pending.pop_back();
    if (visited[node - nodes.data()]) fail("its nodes do not form a tree");
    visited[node - nodes.data()] = true;

    StackId stack = kNone;
    if (node != root) {
      stack = profile.add_frame(parent, landmark_location(profile, *node));
      const auto calls = static_cast<uint64_t>((*node)["calls"].weight(1));
      profile.edges.push_back({profile.stacks()[parent].location, profile.function_of(stack), calls});
    }
    LandmarkCosts self = inclusive_costs(*node);
    for (const Json index : (*node)["children"].items()) {
      const Json& child = index.index_into(nodes);
      pending.emplace_back(&child, stack);
      // Seconds are rounded in the file, so children may seem to outweigh their parent.
      const auto less = [](int64_t whole, int64_t part) { return std::max<int64_t>(0, whole - part); };
      std::ranges::transform(self, inclusive_costs(child), self.begin(), less);
    }
    if (node == root) stack = profile.add_frame(kNone, profile.add_named_location("[no landmark]"));
    profile.add_sample({.stack = stack, .count = 0}, self);
    if (node != root && self[1] != 0) profile.metric = 1;
  }
  return profile;
}

}  // namespace dwell
