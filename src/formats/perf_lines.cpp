#include "formats/perf_lines.h"

#include "formats/scan.h"

namespace dwell {
namespace {

std::optional<int64_t> parse_perf_id(std::string_view word) { return word == "-1" ? 0 : parse_decimal(word, 1); }

// Removes "PID/TID [CPU]" from the end of `text`, and takes what is left as the command, which may hold spaces.
bool read_perf_thread(std::string_view text, PerfHeader& header) {
  std::string_view rest = text;
  std::string_view word = take_last_word(rest);
  if (word.starts_with('[') && word.ends_with(']')) {
    text = rest;
    word = take_last_word(rest);
  }
  const size_t slash = word.find('/');
  const std::optional<int64_t> tid = parse_perf_id(word.substr(slash + 1));
  const std::optional<int64_t> pid = slash != std::string_view::npos ? parse_perf_id(word.substr(0, slash)) : 0;
  const bool has_ids = tid && pid;
  header.command = trim(has_ids ? rest : text);
  if (has_ids) {
    header.pid = *pid;
    header.tid = *tid;
  }
  return has_ids;
}

// "PERIOD EVENT: REST"
void read_perf_event(std::string_view text, PerfHeader& header) {
  header.rest = text;
  std::string_view word = take_word(text);
  const std::optional<uint64_t> period = parse_count(word);
  if (period) word = take_word(text);
  if (consume_end(word, ":")) {
    header.event = word;
    header.rest = text;
    header.period = period;
  } else if (period && (word.empty() || parse_hex(word))) {
    take_word(header.rest);
    header.period = period;
  }
}

}  // namespace

std::optional<PerfHeader> parse_perf_header(std::string_view line) {
  PerfHeader header;
  std::optional<size_t> first_label;
  std::string_view rest = trim_start(line);
  // A command's name is at most 15 bytes, so the time is among the first few words.
  for (int words = 0; words < 12 && !rest.empty(); ++words) {
    const size_t start = rest.data() - line.data();
    std::string_view word = take_word(rest);
    if (!consume_end(word, ":")) continue;
    const std::optional<int64_t> time = contains(word, ".") ? parse_decimal(word, 1'000'000'000) : std::nullopt;
    if (!time) {
      if (!first_label) first_label = start;
      continue;
    }
    header.time = *time;
    read_perf_thread(line.substr(0, start), header);
    read_perf_event(rest, header);
    return header;
  }

  // Without a time, the event must follow a thread's id, or that and a period.
  if (!first_label) return std::nullopt;
  read_perf_event(line.substr(*first_label), header);
  std::string_view before_period = line.substr(0, *first_label);
  header.period = parse_count(take_last_word(before_period));
  if (header.period && read_perf_thread(before_period, header)) return header;
  header.period.reset();
  return read_perf_thread(line.substr(0, *first_label), header) ? std::optional(header) : std::nullopt;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  const std::optional<uint64_t> address = parse_hex(take_word(line));
  if (!address) return std::nullopt;
  PerfFrame frame = {.address = *address};
  // Symbols hold parentheses too, as in "f (anonymous namespace)::g(int)", and so do paths.
  size_t open = line.size();
  for (int depth = 0; line.ends_with(')') && open-- > 0;) {
    depth += line[open] == ')' ? 1 : line[open] == '(' ? -1 : 0;
    if (depth != 0) continue;
    frame.has_file = open == 0 || line[open - 1] == ' ';
    break;
  }
  if (frame.has_file) {
    frame.file = line.substr(open + 1, line.size() - open - 2);
    line = trim_end(line.substr(0, open));
  }
  frame.inlined = frame.file == "inlined";
  if (frame.inlined || frame.file == "[unknown]") frame.file = {};
  const size_t plus = line.rfind("+0x");
  if (plus != std::string_view::npos && parse_hex(line.substr(plus + 1))) line = line.substr(0, plus);
  if (line != "[unknown]") frame.symbol = line;
  return frame;
}

}  // namespace dwell
