#include "base/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "base/error.h"

namespace dwell {

Output::Output(const std::string& path) : path_(path) {
  struct stat status = {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (path.empty() || path == "-") {
    path_ = "standard output";
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(status.st_mode)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    // Replace what a symbolic link points at, not the link.
    if (exists) path_ = std::filesystem::canonical(path);
    temporary_path_ = fmt::format("{}.{}.partial", path_, getpid());
    const mode_t mode = exists ? status.st_mode & 0777 : 0666;
    file_ = Descriptor(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  }
  if (!file_) fail_errno("cannot write {}", path_);
}

Output::~Output() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void Output::flush() {
  write_all(file_.get(), buffer_, path_);
  buffer_.clear();
}

void Output::commit() {
  if (file_) flush();
  if (temporary_path_.empty()) return;
  if (rename(temporary_path_.c_str(), path_.c_str()) != 0) fail_errno("cannot write {}", path_);
  temporary_path_.clear();
}

}  // namespace dwell
