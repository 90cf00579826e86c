#include "support/sandbox.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/output.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "support/paths.h"

namespace dwell::test {

Sandbox::Sandbox() : folder_(std::filesystem::temp_directory_path() / "dwell-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) fail_errno("cannot make {}", folder_);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Sandbox::write(const std::string& name, std::string_view contents) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  Output file(path(name));
  file.write(contents);
  file.commit();
}

std::string Sandbox::read(const std::string& name) const { return read_file(path(name)); }

void Sandbox::copy_program(const std::string& name) const {
  using std::filesystem::copy_options;
  std::filesystem::copy(source_path("tests/programs/" + name), path(std::string(base_name(name))),
                        copy_options::recursive | copy_options::overwrite_existing);
}

Outcome Sandbox::run(const std::string& script) const {
  const auto capture = [&](const char* name) {
    return Descriptor(open(path(name).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  };
  const Descriptor input = open_for_reading("/dev/null");
  const Descriptor out = capture(".out");
  const Descriptor err = capture(".err");
  const std::string in_folder =
      fmt::format("cd {} && PATH={}:$PATH || exit\n{}", shell_quoted(folder_), shell_quoted(build_path("bin")), script);
  const int status = wait_for_exit(spawn({"bash", "-c", in_folder}, {input.get(), out.get(), err.get()}));
  return {status, read(".out"), read(".err")};
}

std::string Sandbox::check(const std::string& script) const {
  Outcome outcome = run("set -eo pipefail\n" + script);
  if (outcome.status != 0) fail("status {} from: {}\n{}{}", outcome.status, script, outcome.out, outcome.err);
  return std::move(outcome.out);
}

bool in_ci() { return std::getenv("CI") != nullptr; }

}  // namespace dwell::test
