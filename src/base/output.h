#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <string_view>

#include "base/pending_file.h"

namespace dwell {

// Buffered text or bytes bound for a file, standard output or memory. Failures throw Error.
class Output {
 public:
  // Keeps everything in memory, for text().
  Output() = default;
  // "" and "-" mean standard output. A regular file is replaced only by commit(), so a failure leaves it whole.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(std::string_view bytes) {
    buffer_.append(bytes);
    flush_if_full();
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }

  void commit();
  const std::string& text() const { return buffer_; }

 private:
  void flush_if_full() {
    if (file_ && buffer_.size() >= 1 << 16) flush();
  }
  void flush();

  std::string path_;
  PendingFile pending_;
  Descriptor file_;
  std::string buffer_;
};

}  // namespace dwell
