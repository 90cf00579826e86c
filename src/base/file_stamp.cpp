#include "base/file_stamp.h"

#include <sys/stat.h>

namespace dwell {

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
#else
  const timespec modified = status.st_mtim;
#endif
  return {{static_cast<uint64_t>(status.st_size), modified.tv_sec * 1'000'000'000 + modified.tv_nsec}};
}

}  // namespace dwell
