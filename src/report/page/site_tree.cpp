#include "report/page/site_tree.h"

#include <tsl/robin_map.h>

#include <map>
#include <tuple>

#include "analysis/functions.h"
#include "analysis/grouping.h"
#include "analysis/kinds.h"
#include "profile/rewrite.h"

namespace dwell {

SiteTree::SiteTree(Profile& profile) {
  for (Sample& sample : profile.samples) {
    if (sample.stack != kNone) continue;
    sample.stack = profile.add_frame(kNone, profile.add_named_location(function_name(profile, kNone)));
  }
  functions = Renumbering(profile.functions().size());
  files = Renumbering(profile.files().size());

  std::map<std::tuple<FunctionId, FileId, uint32_t>, uint32_t> site_index;
  std::vector<uint32_t> site_of_location(profile.locations().size());
  const auto site_of = [&](LocationId id) {
    if (site_of_location[id] != 0) return site_of_location[id];
    const Location& at = profile.locations()[id];
    const auto [entry, is_new] = site_index.try_emplace({at.function, at.file, at.line}, sites.size());
    if (is_new) sites.push_back({functions(at.function), files(at.file), at.line});
    return site_of_location[id] = entry->second;
  };

  const std::vector<bool> used = used_stacks(profile);
  const std::vector<bool> folds = foldable_runtime_frames(profile);
  tsl::robin_map<uint64_t, uint32_t> node_index;
  node_of_stack.resize(used.size());
  for (StackId stack = 1; stack < used.size(); ++stack) {
    if (!used[stack]) continue;
    const auto [parent, location] = profile.stacks()[stack];
    const Node node = {node_of_stack[parent], 2 * site_of(location) + (folds[stack] ? 1 : 0)};
    const auto [entry, is_new] = node_index.try_emplace(pair_key(node.parent, node.frame), nodes.size());
    if (is_new) nodes.push_back(node);
    node_of_stack[stack] = entry->second;
  }
}

}  // namespace dwell
