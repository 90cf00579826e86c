// --mode instructions: runs the program under Valgrind's callgrind, and reads what that writes.

#include <algorithm>
#include <filesystem>

#include "base/subprocess.h"
#include "base/text.h"
#include "formats/read.h"
#include "record/clock.h"
#include "record/instructions/callgrind_results.h"
#include "record/launch.h"
#include "record/session.h"

extern char** environ;

namespace dwell {
namespace {

namespace fs = std::filesystem;

// Where callgrind writes: out.PID as a process ends, out.PID.N for each earlier dump, and log.PID.
class DumpFolder {
 public:
  DumpFolder() {
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    if (error) fail("cannot use the folder that TMPDIR names: {}", error.message());
    std::string name = fs::absolute(parent / "dwell-XXXXXX");
    if (mkdtemp(name.data()) == nullptr) fail_errno("cannot make a folder like {}", name);
    path_ = name;
  }
  DumpFolder(const DumpFolder&) = delete;
  DumpFolder& operator=(const DumpFolder&) = delete;
  ~DumpFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  // For an option of Valgrind's, which expands percent signs.
  std::string pattern(std::string_view stem) const {
    std::string escaped;
    for (const char letter : (path_ / stem).string()) escaped.append(letter == '%' ? 2 : 1, letter);
    return escaped + ".%p";
  }

  // After an exec, the numbers start again from 1. Valgrind takes far longer to start than this takes to come round.
  void put_dumps_aside() {
    for (const fs::path& file : files("out.")) {
      if (file.stem().has_extension()) fs::rename(file, path_ / fmt::format("kept.{:09}", ++kept_));
    }
  }

  std::vector<Profile> read_dumps() const {
    std::vector<Profile> dumps;
    for (const char* prefix : {"kept.", "out."}) {
      for (const fs::path& file : files(prefix)) {
        if (!fs::is_empty(file)) dumps.push_back(read_profile(file));
      }
    }
    return dumps;
  }

  bool has_last_dump(pid_t pid) const {
    const fs::path file = path_ / fmt::format("out.{}", pid);
    return fs::exists(file) && !fs::is_empty(file);
  }

  std::string log(pid_t pid) const {
    const fs::path file = path_ / fmt::format("log.{}", pid);
    return fs::exists(file) ? read_file(file) : "";
  }

 private:
  std::vector<fs::path> files(std::string_view prefix) const {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
      if (entry.path().filename().string().starts_with(prefix)) found.push_back(entry.path());
    }
    std::ranges::sort(found);
    return found;
  }

  fs::path path_;
  size_t kept_ = 0;
};

std::string find_valgrind() {
#ifdef __APPLE__
  constexpr const char* kAdvice = "it does not run on this version of macOS";
#else
  constexpr const char* kAdvice = "install it with `sudo apt install valgrind` or `sudo dnf install valgrind`";
#endif
  const std::optional<std::string> path = find_program("valgrind");
  if (!path) fail("--mode instructions needs valgrind: {}", kAdvice);
  return *path;
}

std::vector<std::string> valgrind_command(const RecordOptions& options, const DumpFolder& folder) {
  std::vector<std::string> command = {"valgrind",
                                      "--command-line-only=yes",
                                      "--tool=callgrind",
                                      "--quiet",
                                      "--vgdb=no",
                                      "--trace-children=yes",
                                      "--demangle=no",
                                      "--show-below-main=yes",
                                      "--dump-instr=yes",
                                      "--separate-recs=1",
                                      "--log-file=" + folder.pattern("log"),
                                      "--callgrind-out-file=" + folder.pattern("out")};
  // A child would count again all that its parent has not dumped, and an exec would lose it.
  for (const char* function : {"fork", "_Fork", "vfork", "__spawni", "posix_spawn*", "execve", "execveat", "fexecve"}) {
    command.push_back(fmt::format("--dump-before={}", function));
  }
  // With the host's caches, which are the default, two machines would disagree.
  if (options.simulate_cache) {
    command.insert(command.end(),
                   {"--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"});
  }
  command.emplace_back("--");
  command.insert(command.end(), options.command.begin(), options.command.end());
  return command;
}

// Each line of its log starts with "==PID== ".
std::string cause_of_failure(std::string_view log, int status) {
  if (log.find("debuginfo reader") != std::string_view::npos) {
    return "it cannot read the program's debug information; build with -gdwarf-4, or install a later valgrind";
  }
  const std::string_view line = log.substr(0, log.find('\n', log.find_first_not_of("=0123456789 \n")));
  const size_t start = line.find_first_not_of("=0123456789 \n");
  return start != std::string_view::npos ? std::string(line.substr(start)) : fmt::format("its status was {}", status);
}

}  // namespace

int run_under_callgrind(const SessionContext& context) {
  constexpr int64_t kPollInterval = 20 * kMillisecond;
  const std::string valgrind = find_valgrind();
  // Distributions set this for everyone, and Valgrind would then download debug files.
  unsetenv("DEBUGINFOD_URLS");
  DumpFolder folder;
  const int64_t started_ns = now_ns();
  Child child(valgrind, valgrind_command(context.options, folder), environ, context.signals);
  for (; !child.status(); child.poll()) {
    context.signals.wait(now_ns() + kPollInterval);
    context.signals.relay_to(child.pid());
    folder.put_dumps_aside();
  }

  const int status = *child.status();
  if (!folder.has_last_dump(child.pid())) {
    if (status != 128 + SIGKILL) {
      fail("valgrind could not run {}: {}", context.program, cause_of_failure(folder.log(child.pid()), status));
    }
    context.collector.add_note("The program was killed, so callgrind could not write its last counts.");
  }
  const std::vector<Profile> dumps = folder.read_dumps();
  context.on_started();
  Profile& profile = context.collector.profile();
  if (profile.recording.runs == 1) {
    profile.metrics = dumps.empty() ? std::vector<Metric>{{"instructions", Unit::kCount}} : dumps.front().metrics;
  }
  profile.recording.sampler = "callgrind";
  profile.recording.has_stacks = false;
  profile.recording.duration_ns += now_ns() - started_ns;
  add_callgrind_results(profile, dumps);
  context.collector.flush();
  return status;
}

}  // namespace dwell
