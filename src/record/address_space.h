#pragma once

#include <functional>
#include <map>
#include <optional>

#include "profile/types.h"

namespace dwell {

// Which module each range of a process's addresses holds.
class AddressSpace {
 public:
  // Replaces every mapping that it overlaps. With kNone, it only removes them.
  void map(uint64_t start, uint64_t end, uint64_t bias, ModuleId module) {
    if (start >= end) return;
    auto overlapped = by_end_.upper_bound(start);
    while (overlapped != by_end_.end() && overlapped->second.start < end) overlapped = by_end_.erase(overlapped);
    if (module != kNone) by_end_[end] = {start, bias, module};
  }

  // For the mapping that holds `address`, if its module has no file to be named from later.
  using Locator = std::function<Location(uint64_t address)>;
  void set_locator(uint64_t address, Locator locator) {
    const auto found = by_end_.upper_bound(address);
    if (found != by_end_.end() && address >= found->second.start) found->second.locator = std::move(locator);
  }

  // The location is unnamed, unless it comes from a locator.
  std::optional<Location> locate(uint64_t address) const {
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || address < found->second.start) return std::nullopt;
    if (found->second.locator) return found->second.locator(address);
    return Location{.module = found->second.module, .address = address - found->second.bias};
  }

 private:
  struct Mapping {
    uint64_t start;
    uint64_t bias;
    ModuleId module;
    Locator locator;
  };

  std::map<uint64_t, Mapping> by_end_;
};

}  // namespace dwell
