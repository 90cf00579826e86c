#include "base/descriptor.h"

#include <fcntl.h>

#include <array>

#include "base/error.h"

namespace dwell {

Descriptor open_for_reading(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_errno("cannot open {}", path);
  return file;
}

std::string read_all(int fd, const std::string& path) {
  std::string contents;
  std::array<char, 1 << 16> block;
  while (true) {
    const ssize_t count = read(fd, block.data(), block.size());
    if (count == 0) return contents;
    if (count > 0) {
      contents.append(block.data(), count);
    } else if (errno != EINTR) {
      fail_errno("cannot read {}", path);
    }
  }
}

std::string read_file(const std::string& path) { return read_all(open_for_reading(path).get(), path); }

void write_all(int fd, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      fail_errno("cannot write {}", path);
    }
  }
}

}  // namespace dwell
