// The text that `perf script` prints: a line for each sample, then one for each frame, innermost first.

#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "formats/frames.h"
#include "formats/perf_lines.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

// "cycles:uppp" and "cycles" are one event, but "sched:sched_switch" is whole.
Metric perf_metric(const PerfHeader& header) {
  std::string_view event = header.event;
  const size_t colon = event.rfind(':');
  if (colon != std::string_view::npos && event.find_first_not_of("ukhIGHpPSDWe", colon + 1) == std::string_view::npos) {
    // Counts in the kernel alone are another thing than those in the program.
    if (event.substr(colon + 1).find('k') == std::string_view::npos) event = event.substr(0, colon);
  }
  if (event != "cpu-clock" && event != "task-clock")
    return {std::string(event.empty() ? "samples" : event), Unit::kCount};
  return header.period ? Metric{event == "cpu-clock" ? "cpu" : "task-clock", Unit::kNanoseconds}
                       : Metric{"samples", Unit::kCount};
}

class PerfScriptReader {
 public:
  explicit PerfScriptReader(const ReadOptions& options) : binary_name_(base_name(options.binary)) {}

  void add_line(std::string_view line, uint64_t number) {
    const bool is_indented = is_space(line.front());
    if (!is_indented && line.front() == '#') return;
    // Most lines are frames that have been seen before.
    if (const auto known = frames_by_line_.find(line); known != frames_by_line_.end() && in_sample_) {
      return add_frame(known->second);
    }
    if (const auto header = line.front() == '\t' ? std::nullopt : parse_perf_header(line)) return start_sample(*header);
    if (is_indented && !frames_.empty() && read_source_line(trim_start(line))) return;
    if (const auto frame = is_indented ? parse_perf_frame(line) : std::nullopt) {
      if (!in_sample_) fail("a frame has no sample's line above it");
      return add_frame(frames_by_line_.emplace(std::string(line), locate(*frame, true)).first->second);
    }
    if (!is_indented) end_sample();
    if (skipped_lines_++ == 0) first_skipped_ = fmt::format("line {}, {}", number, excerpt(line));
  }

  Profile finish() && {
    end_sample();
    if (profile_.samples.empty()) fail("it has no samples");
    if (skipped_lines_ != 0) {
      profile_.recording.notes.push_back(fmt::format(
          "Lines that are neither samples nor frames were skipped: {}, from {}.", skipped_lines_, first_skipped_));
    }
    start_times_at_zero(profile_);
    return std::move(profile_);
  }

 private:
  void start_sample(const PerfHeader& header) {
    end_sample();
    std::string_view rest = header.event.empty() ? header.rest : header.event;
    if (consume(rest, "PERF_RECORD_")) {
      if (consume(rest, "LOST lost ")) profile_.recording.dropped_samples += parse_count(rest).value_or(0);
      return;
    }
    in_sample_ = true;
    add_blank_sample(profile_, {.thread = thread_of(header), .time = header.time});
    set_last_weight(profile_, perf_metric(header), scaled_weight(header.period.value_or(1), 1));
    const std::optional<PerfFrame> frame = parse_perf_frame(header.rest);
    has_only_header_frame_ = frame && (frame->has_file || header.event.empty() || !contains(frame->symbol, " "));
    if (has_only_header_frame_) frames_.push_back(locate(*frame, false));
  }

  // A process is named after its first thread. By default perf prints no pid, and then the command is all there is.
  ThreadId thread_of(const PerfHeader& header) {
    std::string_view process = header.command;
    if (header.pid != 0) {
      std::string& name = process_names_[header.pid];
      if (name.empty() || header.pid == header.tid) name = header.command;
      process = name;
    }
    return threads_.add({header.pid, std::string(process)}, header.tid, header.command);
  }

  void add_frame(LocationId frame) {
    if (std::exchange(has_only_header_frame_, false)) frames_.clear();
    frames_.push_back(frame);
    check_depth(frames_.size());
  }

  // In a stack, perf gives offsets in the file. Nothing says which build ran, so only --binary may name them.
  LocationId locate(const PerfFrame& frame, bool is_in_stack) {
    const ModuleId module =
        frame.file.empty()
            ? kNone
            : profile_.add_module({.path = std::string(frame.file), .address_kind = AddressKind::kFileOffset});
    std::string name(frame.symbol);
    if (name.empty() && module != kNone) {
      const std::string_view library = base_name(frame.file);
      if (is_in_stack && library == binary_name_ && frame.address <= UINT32_MAX) {
        return profile_.add_location({.module = module, .address = frame.address - (frames_.empty() ? 0 : 1)});
      }
      name = library == "[kernel.kallsyms]" ? "[kernel]"
             : library.starts_with('[')     ? std::string(library)
                                            : fmt::format("[{}]", library);
    }
    return add_function_location(profile_, {.name = std::move(name), .module = module}, 0, 0, frame.inlined);
  }

  // With -F +srcline, "file.c:12" or "libc.so.6[2724a]" follows each frame.
  bool read_source_line(std::string_view line) {
    const bool inlined = consume_end(line, " (inlined)");
    const size_t colon = line.rfind(':');
    const std::optional<uint64_t> number =
        colon != std::string_view::npos ? parse_count(line.substr(colon + 1)) : std::nullopt;
    if (!number) return line.ends_with(']') && !contains(line, " ");
    Location location = profile_.locations()[frames_.back()];
    if (location.function == kNone || *number == 0) return true;
    location.file = profile_.add_file(line.substr(0, colon));
    location.line = *number;
    location.inlined = location.inlined || inlined;
    frames_.back() = profile_.add_location(location);
    return true;
  }

  // perf prints no file for an inlined call: it is that of the frame above.
  void place_inlined_frames() {
    ModuleId module = kNone;
    for (LocationId& frame : std::views::reverse(frames_)) {
      Location location = profile_.locations()[frame];
      if (location.inlined && location.module == kNone && module != kNone) {
        LocationId& placed = placed_frames_[{frame, module}];
        if (placed == kNone) {
          Function function = profile_.functions()[location.function];
          function.module = location.module = module;
          location.function = profile_.add_function(std::move(function));
          placed = profile_.add_location(location);
        }
        frame = placed;
      } else {
        module = location.module;
      }
    }
  }

  void end_sample() {
    if (!std::exchange(in_sample_, false)) return;
    place_inlined_frames();
    profile_.samples.back().stack = stacks_.add_leaf_first(frames_);
    frames_.clear();
  }

  std::string_view binary_name_;
  Profile profile_;
  WholeStacks stacks_{profile_};
  ThreadTable threads_{profile_};
  std::map<int64_t, std::string> process_names_;
  TextMap<LocationId> frames_by_line_;
  std::map<std::pair<LocationId, ModuleId>, LocationId> placed_frames_;
  bool in_sample_ = false;
  bool has_only_header_frame_ = false;
  std::vector<LocationId> frames_;
  uint64_t skipped_lines_ = 0;
  std::string first_skipped_;
};

}  // namespace

bool is_perf_script(std::string_view head) {
  while (!head.empty() && (head.front() == '#' || first_line(head).empty())) take_until(head, "\n");
  const std::optional<PerfHeader> header = parse_perf_header(trim_end(take_until(head, "\n")));
  if (!header) return false;
  if (header->time != kNoTime && (!header->event.empty() || header->rest.starts_with("PERF_RECORD_"))) return true;
  while (!head.empty() && first_line(head).empty()) take_until(head, "\n");
  const std::optional<PerfFrame> frame = parse_perf_frame(header->rest);
  return (frame && frame->has_file) || (!head.empty() && is_space(head.front()) && parse_perf_frame(first_line(head)));
}

Profile read_perf_script(Input& input, const ReadOptions& options) {
  PerfScriptReader reader(options);
  for (std::string_view line; input.next_line(line);) reader.add_line(line, input.line_number());
  return std::move(reader).finish();
}

}  // namespace dwell
