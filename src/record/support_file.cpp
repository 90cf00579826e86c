#include "record/support_file.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <filesystem>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/error.h"

namespace dwell {
namespace {

std::filesystem::path own_executable() {
#ifdef __APPLE__
  std::array<char, PATH_MAX> path = {};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.data());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

}  // namespace

std::string support_file(const std::string& relative) {
  std::string path = own_executable().parent_path().parent_path() / relative;
  if (access(path.c_str(), R_OK) != 0) fail_errno("cannot read {}, which is part of dwell", path);
  return path;
}

}  // namespace dwell
