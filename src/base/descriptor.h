#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace dwell {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// These throw Error, naming `path`.
Descriptor open_for_reading(const std::string& path);
std::string read_all(int fd, const std::string& path);
std::string read_file(const std::string& path);
void write_all(int fd, std::string_view bytes, const std::string& path);

}  // namespace dwell
