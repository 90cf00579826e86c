#include "record/output_file.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/error.h"

namespace dwell {
namespace {

uint64_t highest_number_in_use(const std::string& prefix) {
  uint64_t highest = 0;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(".", unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    uint32_t number = 0;
    const char* rest = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number).ptr;
    if (std::string_view(rest) == ".dwell") highest = std::max<uint64_t>(highest, number);
  }
  return highest;
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::string_view program) : path_(path) {
  if (path == "-") fail("a recording cannot go to standard output, which is the program's; give -o a file");
  if (path.empty()) {
    const std::string prefix = std::string(program) + ".";
    uint64_t number = highest_number_in_use(prefix);
    do {
      path_ = fmt::format("{}{}.dwell", prefix, ++number);
      file_ = pending_.create(path_);
    } while (!file_ && errno == EEXIST);
  } else {
    replaces_ = access(path.c_str(), F_OK) == 0;
    file_ = pending_.replace(path);
  }
  if (!file_) fail_errno("cannot write {}", path_);
}

void OutputFile::on_started() {
  if (!replaces_) on_finished();
}

void OutputFile::on_finished() {
  // The program has run by now, so a failure must not lose the recording.
  if (!pending_.keep()) path_ = pending_.keep_aside();
}

}  // namespace dwell
