#pragma once

#include <deque>
#include <string>
#include <vector>

#include "analysis/functions.h"

namespace dwell {

// What `dwell top` shows: the functions of the last few seconds, and the callers of one of them.
class LiveTable {
 public:
  struct Line {
    enum Kind { kPlain, kHeading, kSelected };
    std::string text;
    Kind kind = kPlain;
  };

  void add(Profile latest);
  void move_selection(int rows);
  void toggle_order();

  const Profile& profile() const { return profile_; }
  bool is_empty() const { return parts_.empty(); }
  // Exactly `height` lines of printable text.
  std::vector<Line> lines(size_t width, size_t height) const;

 private:
  void rank();
  size_t selected_row() const;
  std::string label(FunctionId function, size_t width) const;
  void add_callers(std::vector<Line>& lines, size_t width) const;

  std::deque<Profile> parts_;
  Profile profile_;
  Cost whole_;
  std::vector<FunctionCost> costs_;
  std::vector<FunctionId> ranked_;
  Order order_ = Order::kSelf;
  // By name, so that it stays on its function as the rows move. Empty for the first row.
  std::string selected_;
};

}  // namespace dwell
