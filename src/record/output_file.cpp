#include "record/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/error.h"

namespace dwell {
namespace {

uint64_t highest_number_in_use(const std::string& prefix) {
  uint64_t highest = 0;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(".", unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    uint32_t number = 0;
    const char* rest = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number).ptr;
    if (std::string_view(rest) == ".dwell") highest = std::max<uint64_t>(highest, number);
  }
  return highest;
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::string_view program) : path_(path) {
  struct stat existing = {};
  if (path == "-") fail("a recording cannot go to standard output, which is the program's; give -o a file");
  if (path.empty()) {
    const std::string prefix = std::string(program) + ".";
    uint64_t number = highest_number_in_use(prefix);
    do {
      path_ = fmt::format("{}{}.dwell", prefix, ++number);
    } while (!create(path_) && errno == EEXIST);
  } else if (stat(path.c_str(), &existing) != 0) {
    create(path);
  } else if (!S_ISREG(existing.st_mode)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (access(path.c_str(), W_OK) == 0) {
    replaced_path_ = std::filesystem::canonical(path);
    if (create(fmt::format("{}.{}.partial", replaced_path_, getpid()))) fchmod(file_.get(), existing.st_mode);
  }
  if (!file_) fail_errno("cannot write {}", path_);
}

OutputFile::~OutputFile() {
  if (!created_path_.empty()) unlink(created_path_.c_str());
}

bool OutputFile::create(const std::string& path) {
  file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file_) created_path_ = path;
  return static_cast<bool>(file_);
}

void OutputFile::keep() {
  const std::string created = std::exchange(created_path_, {});
  if (created.empty() || replaced_path_.empty()) return;
  // The program is running by now, so a failure must not end the recording.
  if (rename(created.c_str(), replaced_path_.c_str()) != 0) path_ = created;
}

}  // namespace dwell
