#include "mach/macos/processes.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "mach/macos/kernel.h"

namespace fake {
namespace {

std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    if (const int number = std::atoi(entry->path().filename().c_str())) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::string proc_text(const std::string& path) {
  try {
    return dwell::read_file(path);
  } catch (const dwell::Error&) {
    return "";
  }
}

std::vector<int> tids_of(int pid) { return numbered_entries(fmt::format("/proc/{}/task", pid)); }

int parent_of(int pid) {
  const std::string stat = proc_text(fmt::format("/proc/{}/stat", pid));
  return stat.empty() ? 0 : std::atoi(&stat[stat.rfind(')') + 4]);
}

unsigned signing_flags() { return std::strtoul(setting("FAKE_SIGNING_FLAGS").c_str(), nullptr, 0); }

bool is_translated(int pid) { return pid != getpid() && !setting("FAKE_ROSETTA").empty(); }

int program_path(int pid, char* path, unsigned size) {
  std::error_code error;
  std::string found = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), error);
  if (std::filesystem::equivalent(found, FAKE_DYLD, error)) {
    found = proc_text(fmt::format("/proc/{}/cmdline", pid));
  }
  return std::snprintf(path, size, "%s", found.c_str());
}

int working_folder(int pid, char* path, unsigned size) {
  std::error_code gone;
  return std::snprintf(path, size, "%s", std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", pid), gone).c_str());
}

int children_of(int pid, int* pids, int room) {
  std::vector<int> children = numbered_entries("/proc");
  std::erase_if(children, [&](int other) { return parent_of(other) != pid; });
  return std::copy_n(children.begin(), std::min<int>(room, children.size()), pids) - pids;
}

}  // namespace fake

// A Mach-O program is run by the stand-in for dyld, which finds its path in argv[0].
extern "C" int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
  if (!fake::proc_text(path).starts_with("\xcf\xfa\xed\xfe")) return syscall(SYS_execve, path, arguments, environment);
  std::string full_path = std::filesystem::absolute(path).lexically_normal();
  std::vector<char*> given = {full_path.data()};
  while (*arguments != nullptr) given.push_back(*++arguments);
  return syscall(SYS_execve, FAKE_DYLD, given.data(), environment);
}
