#pragma once

#include <vector>

#include "record/stack_keeper.h"

namespace dwell {

// Turns one thread's walks into nodes of the stack tree, at the cost of only the frames that changed.
class StackBuilder {
 public:
  size_t depth() const { return nodes_.size(); }

  // Begins a stack with the first `unchanged` frames of the last, which must be at most depth().
  void begin(Profile& profile, size_t unchanged, StopReason stop) {
    nodes_.resize(unchanged);
    root_ = stop == StopReason::kRoot ? kNone : profile.incomplete_root();
  }

  void add_callee(Profile& profile, const Location& location) {
    nodes_.push_back(profile.add_frame(stack(), profile.add_location(location)));
  }

  StackId stack() const { return nodes_.empty() ? root_ : nodes_.back(); }

  void carry(StackCarrier& carrier) {
    carrier.carry(root_);
    for (StackId& node : nodes_) carrier.carry(node);
  }

 private:
  StackId root_ = kNone;
  std::vector<StackId> nodes_;
};

}  // namespace dwell
