#pragma once

#include <string>

#include "base/descriptor.h"

namespace dwell {

// A file being written, which is removed unless it is kept. Any earlier file at its path stays whole until then.
class PendingFile {
 public:
  PendingFile() = default;
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  // Both leave errno set if they fail. The first fails if the file exists; the second opens a device or pipe as it is.
  Descriptor create(const std::string& path);
  Descriptor replace(const std::string& path);

  // False, with errno set, if it could not take the earlier file's place.
  bool keep();
  // Keeps it under the name that it has meanwhile, which is returned.
  std::string keep_aside() { return std::exchange(created_, {}); }

 private:
  std::string created_;
  std::string destination_;
};

}  // namespace dwell
