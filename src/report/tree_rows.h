#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/call_tree.h"

namespace dwell {

struct TreeRow {
  std::vector<uint32_t> nodes;  // Each the only child shown of the one before.
  std::string lines;            // The branches drawn to its left.
};

// Every node below the root that weighs at least `least`, depth first, one a row. Only a fork indents.
std::vector<TreeRow> tree_rows(const CallTree& tree, int64_t least);

// The `most` costliest nodes, each indented under its parent.
std::vector<TreeRow> heaviest_rows(const CallTree& tree, size_t most);

// The costliest part of the tree that fits in `most` rows, with each run of calls that loses little on one row.
std::vector<TreeRow> hot_path_rows(const CallTree& tree, size_t most);

}  // namespace dwell
