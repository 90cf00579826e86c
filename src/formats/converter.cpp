#include "formats/converter.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "formats/apple.h"
#include "formats/scan.h"

namespace dwell {

std::optional<std::vector<std::string>> converter_for(const std::string& path) {
  std::error_code unreadable;
  const std::filesystem::path real_path = std::filesystem::canonical(path, unreadable);
  if (real_path.extension() == ".trace" && std::filesystem::is_directory(real_path, unreadable)) {
    return {{"xctrace", "export", "--input", real_path, "--xpath", std::string(kXctraceTable)}};
  }
  if (!std::filesystem::is_regular_file(real_path, unreadable)) return std::nullopt;
  std::string magic(kPerfDataMagic.size(), '\0');
  if (pread(open_for_reading(path).get(), magic.data(), magic.size(), 0) < 0 || magic != kPerfDataMagic)
    return std::nullopt;
  return {{"perf", "script", "-i", real_path, "-F", "+pid", "--show-lost-events"}};
}

Converter::Converter(const std::vector<std::string>& command)
    : name_(command[0] + " " + command[1]), messages_(std::tmpfile(), std::fclose) {
  if (!find_program(command.front())) {
    std::string typed;
    for (const std::string& word : command) typed += shell_quoted(word) + " ";
    fail("only {} reads it, and that is not installed; where it is, run: {}> profile.txt", command.front(), typed);
  }
  std::array<int, 2> ends = {};
  if (!messages_ || pipe(ends.data()) != 0) fail_errno("cannot run {}", name_);
  output_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  // Distributions set this for everyone, and perf would then download debug files.
  unsetenv("DEBUGINFOD_URLS");
  child_ = spawn(command, {.output = write_end.get(), .error = fileno(messages_.get())});
}

Converter::~Converter() {
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

void Converter::wait() {
  const int status = wait_for_exit(std::exchange(child_, 0));
  if (status == 0 || status == 128 + SIGPIPE) return;
  lseek(fileno(messages_.get()), 0, SEEK_SET);
  const std::string messages = read_all(fileno(messages_.get()), name_);
  fail("{} failed with status {}: {}", name_, status, first_line(trim_start(messages)));
}

}  // namespace dwell
