#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace dwell {

inline constexpr std::string_view kPerfDataMagic = "PERFILE2";

// For a file that only its own tool can read (perf.data, a .trace bundle), the command that prints it as text.
std::optional<std::vector<std::string>> converter_for(const std::string& path);

// A running converter. Errors leave out the file's name.
class Converter {
 public:
  explicit Converter(const std::vector<std::string>& command);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter();

  Descriptor take_output() { return std::move(output_); }
  // Throws Error, with what the tool said, if it failed. Close its output first.
  void wait();

 private:
  std::string name_;
  std::unique_ptr<FILE, int (*)(FILE*)> messages_;
  Descriptor output_;
  pid_t child_ = 0;
};

}  // namespace dwell
