#pragma once

// The lines that `perf script` prints. Its -F option can leave out almost any part of them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "profile/types.h"

namespace dwell {

// "COMMAND PID/TID [CPU] TIME: PERIOD EVENT: REST"
struct PerfHeader {
  std::string_view command;
  int64_t pid = 0;
  int64_t tid = 0;
  int64_t time = kNoTime;
  std::optional<uint64_t> period;
  std::string_view event;
  std::string_view rest;  // A tracepoint's fields, or the only frame of a sample without a stack.
};

// "ADDRESS SYMBOL+OFFSET (FILE)". What perf does not know is empty.
struct PerfFrame {
  uint64_t address = 0;
  std::string_view symbol;
  std::string_view file;
  bool has_file = false;
  bool inlined = false;
};

std::optional<PerfHeader> parse_perf_header(std::string_view line);
std::optional<PerfFrame> parse_perf_frame(std::string_view line);

}  // namespace dwell
