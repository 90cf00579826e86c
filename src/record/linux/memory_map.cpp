#include "record/linux/memory_map.h"

#include <fmt/core.h>

#include <array>
#include <cinttypes>
#include <filesystem>
#include <sstream>

#include "record/linux/proc.h"

namespace dwell {
namespace {

std::string without_deleted_mark(std::string path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.resize(path.size() - kMark.size());
  return path;
}

}  // namespace

std::vector<MemoryMapping> read_memory_map(int tid) {
  std::vector<MemoryMapping> mappings;
  std::istringstream lines(read_proc(tid, "maps"));
  for (std::string line; std::getline(lines, line);) {
    MemoryMapping mapping;
    std::array<char, 5> permissions = {};
    int path_start = 0;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &mapping.start,
                    &mapping.end, permissions.data(), &mapping.offset, &mapping.inode, &path_start) != 5) {
      continue;
    }
    mapping.executable = permissions[2] == 'x';
    mapping.path = without_deleted_mark(line.substr(path_start));
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::string program_path_of(int tid) {
  std::error_code gone;
  return without_deleted_mark(std::filesystem::read_symlink(fmt::format("/proc/{}/exe", tid), gone));
}

}  // namespace dwell
