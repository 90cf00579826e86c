#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace dwell::test {

struct Outcome {
  int status = 0;  // As a shell gives it.
  std::string out;
  std::string err;
};

// A scratch folder, in which shell commands run with the dwell under test first on PATH.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  void write(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const;
  // Copies a file or folder from tests/programs.
  void copy_program(const std::string& name) const;

  Outcome run(const std::string& script) const;
  // The script's standard output. Throws, failing the test, unless it succeeds.
  std::string check(const std::string& script) const;

 private:
  std::string folder_;
};

// Whether a missing tool must fail a test, not skip it.
bool in_ci();

}  // namespace dwell::test

#define DWELL_REQUIRE(available, what)                      \
  do {                                                      \
    if (available) break;                                   \
    if (dwell::test::in_ci()) FAIL() << "needs " << (what); \
    GTEST_SKIP() << "needs " << (what);                     \
  } while (false)
