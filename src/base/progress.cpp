#include "base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

#include "base/text.h"

namespace dwell {
namespace {

struct ProgressLine {
  std::atomic<double> fraction = 0;
  std::thread painter;

  std::mutex mutex;  // For all below.
  std::condition_variable stopped;
  std::vector<std::string> tasks;
  bool is_painting = false;

  void paint() {
    using std::chrono::steady_clock;
    const steady_clock::time_point start = steady_clock::now();
    std::unique_lock lock(mutex);
    bool is_shown = false;
    for (auto next = start + std::chrono::seconds(1); !stopped.wait_until(lock, next, [&] { return !is_painting; });
         next = steady_clock::now() + std::chrono::milliseconds(200)) {
      if (tcgetpgrp(STDERR_FILENO) != getpgrp()) continue;
      const double done = fraction;
      // Wrapping is off meanwhile, so that it stays one line on any terminal.
      std::fputs(fmt::format("\r\033[?7ldwell: {}{} ({} s)\033[K\033[?7h\r", tasks.back(),
                             done > 0 && done < 1 ? fmt::format(", {}%", static_cast<int>(100 * done)) : "",
                             (steady_clock::now() - start) / std::chrono::seconds(1))
                     .c_str(),
                 stderr);
      is_shown = true;
    }
    if (is_shown) std::fputs("\033[K", stderr);
  }
};

ProgressLine& progress_line() {
  static ProgressLine line;
  return line;
}

}  // namespace

Progress::Progress(const std::string& task) {
  ProgressLine& line = progress_line();
  const std::lock_guard lock(line.mutex);
  line.tasks.push_back(printable(task));
  line.fraction = 0;
  const char* kind = std::getenv("TERM");
  if (line.tasks.size() > 1 || isatty(STDERR_FILENO) == 0 || kind == nullptr || kind == std::string_view("dumb"))
    return;
  line.is_painting = true;
  line.painter = std::thread([&line] { line.paint(); });
}

Progress::~Progress() {
  ProgressLine& line = progress_line();
  if (line.tasks.size() == 1) end_progress();
  const std::lock_guard lock(line.mutex);
  line.tasks.pop_back();
  line.fraction = 0;
}

void set_progress(double fraction) { progress_line().fraction = fraction; }

void end_progress() {
  ProgressLine& line = progress_line();
  if (!line.painter.joinable()) return;
  {
    const std::lock_guard lock(line.mutex);
    line.is_painting = false;
  }
  line.stopped.notify_all();
  line.painter.join();
}

}  // namespace dwell
