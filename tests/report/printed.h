#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "report/views.h"

namespace dwell::test {

inline std::string printed(const Profile& profile, ViewOptions options = {}, const Terminal& terminal = {}) {
  if (options.path.empty()) options.path = "run.dwell";
  Output out;
  print_view(profile, options, terminal, out);
  return out.text();
}

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// With one space for each run of spaces and newlines, so that a test does not depend on alignment or wrapping.
inline std::string squeezed(const std::string& text) {
  std::string words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words += word + " ";
  return words;
}

}  // namespace dwell::test
