#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace dwell {

// The file of a recording. It is opened before the program starts, so that a bad path is known at once, but replaces
// an earlier file, and outlives this object, only after keep().
class OutputFile {
 public:
  // With no `path`, it is PROGRAM.N.dwell with the next free N. Throws Error.
  OutputFile(const std::string& path, std::string_view program);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  Descriptor take_descriptor() { return std::move(file_); }
  void keep();

 private:
  bool create(const std::string& path);

  std::string path_;
  std::string replaced_path_;
  std::string created_path_;
  Descriptor file_;
};

}  // namespace dwell
