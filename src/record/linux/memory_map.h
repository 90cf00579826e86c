#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dwell {

// A line of /proc/PID/maps.
struct MemoryMapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  uint64_t inode = 0;
  bool executable = false;
  std::string path;  // Without the kernel's " (deleted)".
};

// In order of address. Empty if the thread has ended.
std::vector<MemoryMapping> read_memory_map(int tid);

// The path of its program, in the same form.
std::string program_path_of(int tid);

}  // namespace dwell
