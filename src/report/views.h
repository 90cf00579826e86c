#pragma once

// The text of `dwell report`.

#include <optional>
#include <string>
#include <vector>

#include "analysis/functions.h"
#include "report/cells.h"
#include "report/screen.h"

namespace dwell {

struct ViewOptions {
  std::string view = "summary";
  std::string path;                   // Of the profile, for the commands that a view suggests.
  std::string focus;                  // The callers and graph views have an entry for each function that it matches.
  std::optional<size_t> limit;        // Rows or entries; 0 for all. The default depends on the view and the terminal.
  std::optional<double> least_share;  // Of a row of a tree.
  std::optional<Order> order;
  bool keep_recursion = false;
};

std::vector<std::string> view_names();
void print_view(const Profile& profile, const ViewOptions& options, const Terminal& terminal, Output& out);

// What each view is given.
struct View {
  const Profile& profile;
  const ViewOptions& options;
  const Cells& cells;
  Cost whole;
  Screen& screen;

  // The first of `count` rows that the limit allows. A terminal has one by default; a pipe takes them all.
  size_t rows_shown(size_t count) const;
  // Says how many rows the limit left out, if any.
  void print_rest(size_t count, size_t shown) const;
  // Ranked functions: those that --focus matches, or all.
  std::vector<FunctionId> entries(const std::vector<FunctionCost>& costs, Order order) const;
};

void print_summary_view(const View& view);
void print_top_view(const View& view);
void print_tree_view(const View& view);
void print_callers_view(const View& view);
void print_graph_view(const View& view);
void print_lines_view(const View& view);
void print_threads_view(const View& view);
void print_modules_view(const View& view);
void print_runtime_view(const View& view);
void print_waits_view(const View& view);
void print_regions_view(const View& view);

}  // namespace dwell
