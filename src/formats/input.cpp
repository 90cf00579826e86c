#include "formats/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/error.h"
#include "base/progress.h"
#include "formats/limits.h"
#include "formats/scan.h"

namespace dwell {
namespace {

constexpr size_t kReadSize = 1 << 17;

}  // namespace

void Input::Release::operator()(gzFile_s* file) const { gzclose(file); }

Input::Input(Descriptor file) : file_(gzdopen(fcntl(file.get(), F_DUPFD_CLOEXEC, 0), "rb")) {
  if (!file_) fail_errno("cannot read it");
  gzbuffer(file_.get(), kReadSize / 2);
  if (struct stat status = {}; fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode)) file_size_ = status.st_size;
}

bool Input::fill() {
  if (begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  if (const size_t needed = end_ + kReadSize + kPadding; needed > capacity_) {
    // Unlike a vector, realloc moves large blocks without copying, and leaves unused pages untouched.
    capacity_ = needed + needed / 2;
    auto* larger = static_cast<char*>(std::realloc(buffer_.get(), capacity_));
    if (larger == nullptr) throw std::bad_alloc();
    std::ignore = buffer_.release();
    buffer_.reset(larger);
  }
  const int count = gzread(file_.get(), buffer_.get() + end_, kReadSize);
  if (count <= 0) {
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error == Z_ERRNO) fail_errno("cannot read it");
    if (error != Z_OK) fail("its gzip data {}", error == Z_BUF_ERROR ? "ends early" : "is damaged");
    return false;
  }
  end_ += count;
  total_size_ += count;
  if (file_size_ != 0) set_progress(static_cast<double>(gzoffset(file_.get())) / file_size_);
  if (total_size_ > kMaxStreamedSize) fail("it holds over {} GiB, which is the limit", kMaxStreamedSize / kGibibyte);
  return true;
}

std::string_view Input::peek(size_t count) {
  while (unread().size() < count && fill()) {
  }
  return unread().substr(0, count);
}

std::string_view Input::take(size_t count) {
  const std::string_view bytes = peek(count);
  begin_ += bytes.size();
  return bytes;
}

// Of a regular file that has been read some way: whether it holds over `limit`, found without keeping it.
bool Input::is_known_to_exceed(uint64_t limit) {
  gzFile file = file_.get();
  if (gzdirect(file) != 0) return file_size_ > limit;
  if (static_cast<double>(file_size_) / gzoffset(file) * total_size_ <= limit) return false;
  const z_off_t here = gztell(file);
  const bool exceeds = gzseek(file, limit, SEEK_SET) >= 0 && gzgetc(file) >= 0;
  if (!exceeds && gzseek(file, here, SEEK_SET) < 0) fail("its gzip data is damaged");
  return exceeds;
}

std::string_view Input::rest() {
  constexpr size_t kLargeFile = 32 * kMebibyte;
  const bool may_be_too_large = file_size_ != 0 && peek(kLargeFile).size() == kLargeFile;
  if ((may_be_too_large && is_known_to_exceed(kMaxInMemorySize)) ||
      peek(kMaxInMemorySize + 1).size() > kMaxInMemorySize) {
    fail("it holds over {} GiB, which is the limit for its format", kMaxInMemorySize / kGibibyte);
  }
  return take(unread().size());
}

void Input::skip(size_t count) { lines_read_ += std::ranges::count(take(count), '\n'); }

std::string_view Input::take_raw_line() {
  size_t searched = 0;
  size_t end = 0;
  while ((end = unread().find('\n', searched)) == std::string_view::npos) {
    searched = unread().size();
    if (searched > kMaxLineLength) fail("it is over {} MiB long, which is the limit", kMaxLineLength / kMebibyte);
    if (!fill()) break;
  }
  line_is_unfinished_ = end == std::string_view::npos;
  return take(line_is_unfinished_ ? searched : end + 1);
}

bool Input::next_line(std::string_view& line) {
  while (!peek(1).empty()) {
    in_line_ = true;
    ++lines_read_;
    line = trim_end(take_raw_line());
    consume(line, kUtf8Mark);
    if (line.find('\r') != std::string_view::npos) fail("it holds a carriage return: lines must end in LF or CRLF");
    if (!line.empty() && line != "```") return true;
  }
  in_line_ = false;
  return false;
}

}  // namespace dwell
