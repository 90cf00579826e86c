#pragma once

#include <string>
#include <string_view>

#include "base/pending_file.h"

namespace dwell {

// The file of a recording. It is opened before the program starts, so that a bad path is known at once. A new file
// outlives this object once the program has started. An earlier file is replaced only by a whole recording.
class OutputFile {
 public:
  // With no `path`, it is PROGRAM.N.dwell with the next free N. Throws Error.
  OutputFile(const std::string& path, std::string_view program);

  const std::string& path() const { return path_; }
  Descriptor take_descriptor() { return std::move(file_); }
  void on_started();
  void on_finished();

 private:
  std::string path_;
  PendingFile pending_;
  Descriptor file_;
  bool replaces_ = false;
};

}  // namespace dwell
