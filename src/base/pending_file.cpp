#include "base/pending_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

namespace dwell {

PendingFile::~PendingFile() {
  if (!created_.empty()) unlink(created_.c_str());
}

Descriptor PendingFile::create(const std::string& path) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file) created_ = path;
  return file;
}

Descriptor PendingFile::replace(const std::string& path) {
  struct stat earlier = {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) return Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (exists && access(path.c_str(), W_OK) != 0) return {};
  // Replace what a symbolic link points at, not the link.
  destination_ = exists ? std::filesystem::canonical(path).string() : path;
  Descriptor file = create(fmt::format("{}.{}.partial", destination_, getpid()));
  if (file && exists) fchmod(file.get(), earlier.st_mode & 0777);
  return file;
}

bool PendingFile::keep() {
  if (!created_.empty() && !destination_.empty() && rename(created_.c_str(), destination_.c_str()) != 0) return false;
  created_.clear();
  return true;
}

}  // namespace dwell
