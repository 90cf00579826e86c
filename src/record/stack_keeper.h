#pragma once

// A long recording starts its stack tree afresh now and then, so that its memory does not grow. The file keeps every
// node, and whoever reads it merges those that were sent twice.

#include <functional>
#include <list>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// Empties a profile's stack tree, and puts back the stacks that are still needed.
class StackCarrier {
 public:
  explicit StackCarrier(Profile& profile)
      : profile_(profile), old_nodes_(profile.take_stacks()), new_id_(old_nodes_.size()) {}

  // Gives an id from the old tree its number in the new one.
  void carry(StackId& stack) {
    for (; stack != kNone && new_id_[stack] == kNone; stack = old_nodes_[stack].parent) path_.push_back(stack);
    for (stack = new_id_[stack]; !path_.empty(); path_.pop_back()) {
      stack = new_id_[path_.back()] = profile_.add_frame(stack, old_nodes_[path_.back()].location);
    }
  }

 private:
  Profile& profile_;
  std::vector<StackNode> old_nodes_;
  std::vector<StackId> new_id_;
  std::vector<StackId> path_;
};

// Whoever holds a StackId past the collector's flush must have one of these, which carries each such id.
class StackKeeper {
 public:
  using List = std::list<std::function<void(StackCarrier&)>>;

  StackKeeper(List& list, List::value_type carry_all)
      : list_(list), place_(list.insert(list.end(), std::move(carry_all))) {}
  StackKeeper(const StackKeeper&) = delete;
  StackKeeper& operator=(const StackKeeper&) = delete;
  ~StackKeeper() { list_.erase(place_); }

 private:
  List& list_;
  List::iterator place_;
};

}  // namespace dwell
