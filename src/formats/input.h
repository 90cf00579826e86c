#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "base/descriptor.h"

struct gzFile_s;

namespace dwell {

inline constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

// A file's bytes as a stream, inflated if it is gzipped. A view that it gives lasts until the next call.
// Errors leave out the file's name and the line, which read_profile() adds.
class Input {
 public:
  // So many bytes may be read past the end of rest().
  static constexpr size_t kPadding = 64;

  explicit Input(Descriptor file);

  // Both give fewer bytes only at the end of the file.
  std::string_view peek(size_t count);
  std::string_view take(size_t count);
  std::string_view rest();

  // The next line that is neither blank nor a Markdown fence, without a UTF-8 mark or white space at its end.
  bool next_line(std::string_view& line);
  // Of the line that is being read, or 0 if none is.
  uint64_t line_number() const { return in_line_ ? lines_read_ : 0; }
  uint64_t lines_read() const { return lines_read_; }
  // Whether the last line given had no line ending, as when a file is cut short.
  bool line_is_unfinished() const { return line_is_unfinished_; }
  // Passes over text that comes before the profile.
  void skip(size_t count);

 private:
  struct Release {
    void operator()(gzFile_s* file) const;
    void operator()(char* bytes) const { std::free(bytes); }
  };

  std::string_view unread() const { return {buffer_.get() + begin_, end_ - begin_}; }
  bool fill();
  bool is_known_to_exceed(uint64_t limit);
  std::string_view take_raw_line();

  std::unique_ptr<gzFile_s, Release> file_;
  std::unique_ptr<char, Release> buffer_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t file_size_ = 0;  // 0 for a pipe.
  uint64_t total_size_ = 0;
  uint64_t lines_read_ = 0;
  bool in_line_ = false;
  bool line_is_unfinished_ = false;
};

}  // namespace dwell
