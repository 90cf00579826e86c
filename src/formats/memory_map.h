#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// Places a process's addresses in its files, given the text of /proc/PID/maps.
class MemoryMap {
 public:
  explicit MemoryMap(Profile& profile) : profile_(profile) {}

  // False if it is no such line. Lines come in order of address.
  bool add_line(std::string_view line);
  // An unnamed location. With no lines, addresses are taken to be the program's, as it was linked.
  LocationId locate(uint64_t address);

 private:
  struct Mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    ModuleId module;
  };

  Profile& profile_;
  std::vector<Mapping> mappings_;
  std::string program_;
};

}  // namespace dwell
