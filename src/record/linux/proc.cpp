#include "record/linux/proc.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <filesystem>

#include "base/error.h"

namespace dwell {
namespace {

uint64_t exchange_descriptor_limit(uint64_t wanted) {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  const uint64_t before = std::exchange(limit.rlim_cur, std::min<rlim_t>(wanted, limit.rlim_max));
  setrlimit(RLIMIT_NOFILE, &limit);
  return before;
}

}  // namespace

Descriptor open_proc(int id, std::string_view name) {
  return Descriptor(open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
}

std::string reread(const Descriptor& file) {
  std::array<char, 256> text;
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(0, pread(file.get(), text.data(), text.size(), 0)))};
}

std::string read_proc(int id, std::string_view name) {
  const Descriptor file = open_proc(id, name);
  try {
    return file ? read_all(file.get(), {}) : "";
  } catch (const Error&) {
    return "";
  }
}

std::optional<uint64_t> status_field(const std::string& status, std::string_view name, int base) {
  const size_t start = status.find(fmt::format("\n{}:", name));
  if (start == std::string::npos) return std::nullopt;
  return std::strtoull(status.c_str() + start + name.size() + 2, nullptr, base);
}

bool is_alive(int id) {
  const std::string stat = read_proc(id, "stat");
  const size_t name_end = stat.rfind(')');
  return name_end != std::string::npos && stat.compare(name_end, 3, ") Z") != 0;
}

std::vector<int> threads_of(int pid) {
  std::vector<int> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", pid), gone), end; entry != end;
       entry.increment(gone)) {
    threads.push_back(std::stoi(entry->path().filename()));
  }
  return threads;
}

ManyDescriptors::ManyDescriptors() : original_(exchange_descriptor_limit(RLIM_INFINITY)) {}
ManyDescriptors::~ManyDescriptors() { exchange_descriptor_limit(original_); }

}  // namespace dwell
