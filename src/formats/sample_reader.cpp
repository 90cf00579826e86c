// The text of macOS's `sample`, which Activity Monitor shows too: a tree of inclusive counts, then the loaded images.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/apple.h"
#include "formats/frames.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

// The system calls in which a thread is blocked. The file does not say which threads ran.
constexpr std::array<std::string_view, 21> kWaitingCalls = {
    "__psynch_cvwait",
    "__psynch_mutexwait",
    "__psynch_rw_rdlock",
    "__psynch_rw_wrlock",
    "__semwait_signal",
    "__sigsuspend",
    "__sigwait",
    "__ulock_wait",
    "__ulock_wait2",
    "__wait4",
    "__workq_kernreturn",
    "__select",
    "__accept",
    "poll",
    "kevent",
    "kevent64",
    "kevent_id",
    "mach_msg_trap",
    "mach_msg2_trap",
    "semaphore_wait_trap",
    "semaphore_timedwait_trap",
};

// "NAME  (in IMAGE) + OFFSET  [ADDRESS]  FILE:LINE", or "???  (in IMAGE)  load address 0xLOAD + 0xOFFSET  [ADDRESS]".
struct SampleFrame {
  std::string_view symbol;
  std::string_view image;
  uint64_t load_address = 0;
  uint64_t address = 0;
  bool has_several_addresses = false;
  std::string_view file;
  uint32_t line = 0;
};

// Names hold spaces, brackets and parentheses, so this works from the right.
SampleFrame parse_sample_frame(std::string_view text) {
  SampleFrame frame;
  if (const size_t bracket = text.rfind(" [0x"); bracket != std::string_view::npos) {
    std::string_view source = text.substr(bracket + 2);
    std::string_view addresses = take_until(source, "]");
    frame.address = parse_hex(take_until(addresses, ",")).value_or(0);
    frame.has_several_addresses = !addresses.empty();
    if (const size_t colon = source.rfind(':'); colon != std::string_view::npos) {
      frame.file = trim(source.substr(0, colon));
      frame.line = parse_count(source.substr(colon + 1)).value_or(0);
    }
    text = text.substr(0, bracket);
  }
  if (const size_t in = text.rfind(" (in "); in != std::string_view::npos) {
    std::string_view place = text.substr(in + 5);
    frame.image = place.substr(0, place.rfind(')'));
    take_until(place, "load address ");
    frame.load_address = parse_hex(take_word(place)).value_or(0);
    text = text.substr(0, in);
  }
  if (trim(text) != "???") frame.symbol = trim(text);
  return frame;
}

class SampleReader {
 public:
  void add_line(std::string_view line, bool is_unfinished) {
    const std::string_view text = trim_start(line);
    if (text == "Call graph:") {
      if (section_ != Section::kHeader) fail("a second call graph starts here; dwell merge joins profiles");
      section_ = Section::kTree;
    } else if (text.starts_with("Total number in stack") || text.starts_with("Sort by top of stack") ||
               text.starts_with("Binary Images")) {
      section_ = Section::kAfterTree;
    } else if (section_ == Section::kHeader) {
      read_header(text);
    } else if (section_ == Section::kAfterTree) {
      read_image(text);
    } else if (!is_unfinished || text.ends_with(']') || contains(text, "]  ")) {
      read_node(line);
    }
  }

  Profile finish(const ReadOptions& options) && {
    if (nodes_.empty()) fail("it has no call graph");
    profile_.metrics = {{"wall", Unit::kNanoseconds}};
    profile_.recording.cut_short = section_ == Section::kTree;
    if (!interval_) profile_.recording.notes.emplace_back("The file does not give its interval, so 1 ms is assumed.");
    if (!process_.name.empty()) images_.try_emplace(process_.name, program_);
    std::vector<StackId> stacks;
    for (const Node& node : nodes_) {
      const SampleFrame frame = parse_sample_frame(node.text);
      stacks.push_back(node.parent ? profile_.add_frame(stacks[*node.parent], locate(frame, node)) : kNone);
      if (node.self == 0) continue;
      const bool waiting = std::ranges::count(kWaitingCalls, frame.symbol) != 0;
      profile_.add_sample({.stack = stacks.back(), .thread = node.thread, .count = node.self, .waiting = waiting},
                          scaled_weight(node.self, interval_.value_or(kMillion)));
    }
    frames_.resolve_again(options);
    return std::move(profile_);
  }

 private:
  enum class Section { kHeader, kTree, kAfterTree };

  struct Image {
    std::string path;
    std::string uuid;
    uint64_t load_address = 0;
  };

  // A thread if it has no parent.
  struct Node {
    std::optional<size_t> parent;
    size_t column;
    ThreadId thread;
    uint64_t self;
    std::string text;
    bool has_children = false;
  };

  void read_header(std::string_view line) {
    if (consume(line, "Analysis of sampling ")) {
      process_.name = take_until(line, " (pid ");
      process_.pid = parse_count(take_until(line, ") every ")).value_or(0);
      const std::string_view number = take_word(line);
      interval_ = parse_decimal(number, line.starts_with("micro") ? 1000
                                        : line.starts_with("sec") ? 1000 * kMillion
                                                                  : kMillion);
    } else if (consume(line, "Path:")) {
      program_.path = trim(line);
    } else if (consume(line, "Load Address:")) {
      program_.load_address = parse_hex(trim(line)).value_or(0);
    }
  }

  // "0xSTART - 0xEND +name (version) <UUID> path". The other lines after the tree only sum it up.
  void read_image(std::string_view line) {
    const std::optional<uint64_t> start = line.starts_with("0x") ? parse_hex(take_word(line)) : std::nullopt;
    if (!start || !contains(line, "<")) return;
    take_until(line, "<");
    const std::string_view uuid = take_until(line, ">");
    const std::string_view path = trim(line);
    images_[std::string(base_name(path))] = {std::string(path), std::string(uuid), *start};
  }

  void read_node(std::string_view line) {
    const size_t column = std::min(line.find_first_not_of(" +!:|"), line.size());
    std::string_view text = line.substr(column);
    const std::optional<uint64_t> count = parse_count(take_word(text));
    if (!count || text.empty()) fail("a call graph's lines have a count and a frame, and {} does not", excerpt(line));
    std::optional<size_t> parent;
    if (!nodes_.empty()) parent = nodes_.size() - 1;
    while (parent && nodes_[*parent].column >= column) parent = nodes_[*parent].parent;
    if (!parent) return nodes_.push_back({parent, column, add_thread(text), *count, ""});

    Node& above = nodes_[*parent];
    if (*count > above.self) fail("its count is more than its caller has left; has the indentation been changed?");
    above.self -= *count;
    above.has_children = true;
    nodes_.push_back({parent, column, above.thread, *count, std::string(text)});
  }

  // "Thread_123", then ": name" or "   DispatchQueue_1: name  (serial)".
  ThreadId add_thread(std::string_view text) {
    if (!consume(text, "Thread_")) fail("{} is not under a thread; has the indentation been changed?", excerpt(text));
    const std::optional<uint64_t> tid = parse_count(text.substr(0, text.find_first_of(" :")));
    take_until(text, ": ");
    return threads_.add(process_, tid.value_or(0), take_until(text, "  "));
  }

  LocationId locate(const SampleFrame& frame, const Node& node) {
    AppleFrame apple = {.symbol = frame.symbol, .file = profile_.add_file(frame.file), .line = frame.line};
    apple.has_several_addresses = frame.has_several_addresses;
    if (frame.image.empty()) return frames_.add(apple);
    Image& image = images_[std::string(frame.image)];
    if (image.path.empty()) image.path = frame.image;
    apple.module =
        frames_.add_image(image.path, image.uuid, frame.image == process_.name || image.path == program_.path);
    const uint64_t load_address = frame.load_address != 0 ? frame.load_address : image.load_address;
    if (load_address != 0 && frame.address > load_address)
      apple.offset = frame.address - load_address - (node.has_children ? 1 : 0);
    return frames_.add(apple);
  }

  Profile profile_;
  ThreadTable threads_{profile_};
  AppleFrames frames_{profile_};
  Section section_ = Section::kHeader;
  Process process_;
  std::optional<int64_t> interval_;
  Image program_;
  std::map<std::string, Image> images_;  // By name.
  std::vector<Node> nodes_;
};

}  // namespace

bool is_sample(std::string_view head) {
  const std::string_view line = trim_start(first_line(head));
  return line.starts_with("Analysis of sampling ") || line.starts_with("Sampling process ") || line == "Call graph:";
}

Profile read_sample(Input& input, const ReadOptions& options) {
  SampleReader reader;
  for (std::string_view line; input.next_line(line);)
    reader.add_line(with_plain_spaces(line), input.line_is_unfinished());
  return std::move(reader).finish(options);
}

}  // namespace dwell
