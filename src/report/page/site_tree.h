#pragma once

// The stacks as the page has them: merged by line, and with only the functions and files that are in use, so that
// nothing that a filter took out is left in the file.

#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// Gives ids new numbers from 1, in the order in which they are first asked for. 0 stays 0.
class Renumbering {
 public:
  explicit Renumbering(size_t count) : numbers_(count) {}

  uint32_t operator()(uint32_t id) {
    if (id != kNone && numbers_[id] == 0) {
      numbers_[id] = originals_.size();
      originals_.push_back(id);
    }
    return numbers_[id];
  }
  const std::vector<uint32_t>& originals() const { return originals_; }

 private:
  std::vector<uint32_t> numbers_;
  std::vector<uint32_t> originals_ = {kNone};
};

struct SiteTree {
  // Holds a line of a function, by the page's numbers.
  struct Site {
    uint32_t function = 0;
    uint32_t file = 0;
    uint32_t line = 0;
  };
  struct Node {
    uint32_t depth = 0;
    uint32_t frame = 0;  // Twice its site, plus 1 if folding the runtime takes it out.

    bool operator==(const Node&) const = default;
  };

  // Gives the samples that have no stack a frame that says so.
  explicit SiteTree(Profile& profile);

  Renumbering functions{0};
  Renumbering files{0};
  std::vector<Site> sites{1};
  std::vector<Node> nodes;  // In preorder.
  std::vector<uint32_t> node_of_stack;
};

}  // namespace dwell
