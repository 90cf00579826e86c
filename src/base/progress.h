#pragma once

#include <string>

namespace dwell {

// Names the work under way. Once that has taken a second, a line on standard error says so, if it is the terminal and
// dwell is in the foreground. They nest, on one thread; the innermost is shown.
class Progress {
 public:
  explicit Progress(const std::string& task);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
};

// How much of the innermost task is done, from 0 to 1.
void set_progress(double fraction);
// Erases the line for good. Call it before writing anything that may reach the terminal.
void end_progress();

}  // namespace dwell
