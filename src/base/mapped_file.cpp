#include "base/mapped_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/descriptor.h"
#include "base/error.h"

namespace dwell {

MappedFile::MappedFile(const std::string& path) {
  struct stat status = {};
  // Opening a pipe would wait for a writer, so look first.
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) fail("{} is not a regular file", path);
  const Descriptor file = open_for_reading(path);
  if (fstat(file.get(), &status) != 0) fail_errno("cannot read {}", path);
  if (status.st_size == 0) return;
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) fail_errno("cannot map {}", path);
  bytes_ = {static_cast<const char*>(start), static_cast<size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace dwell
