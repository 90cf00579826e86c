#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace dwell {

// A failure that the user can act on. The message is one line, naming the file and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

// As fail(), with the text of errno appended.
template <typename... Args>
[[noreturn]] void fail_errno(fmt::format_string<Args...> format, Args&&... args) {
  const char* cause = std::strerror(errno);
  fail("{}: {}", fmt::format(format, std::forward<Args>(args)...), cause);
}

}  // namespace dwell
