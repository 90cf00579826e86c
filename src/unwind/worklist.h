#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace dwell::unwind {

// The paths through some code that are yet to be followed. Each address is taken up once, and those that find no room
// are dropped.
template <typename State, size_t kMostWaiting = 12, size_t kMostSeen = 128>
class Worklist {
 public:
  void add(uint64_t address, const State& state) {
    const auto seen = std::span(seen_).first(seen_count_);
    if (count_ == waiting_.size() || seen.size() == seen_.size() || std::ranges::count(seen, address) != 0) return;
    seen_[seen_count_++] = address;
    waiting_[count_++] = {address, state};
  }

  bool take(uint64_t& address, State& state) {
    if (count_ == 0) return false;
    address = waiting_[--count_].first;
    state = waiting_[count_].second;
    return true;
  }

 private:
  std::array<std::pair<uint64_t, State>, kMostWaiting> waiting_;
  size_t count_ = 0;
  std::array<uint64_t, kMostSeen> seen_;
  size_t seen_count_ = 0;
};

}  // namespace dwell::unwind
