// Folded stacks: "main;parse;lex 12".

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "formats/frames.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

constexpr size_t kLongestNumber = 24;

size_t shared_prefix_size(std::string_view a, std::string_view b) {
  constexpr size_t kBlock = 32;
  const size_t most = std::min(a.size(), b.size());
  size_t size = 0;
  while (size + kBlock <= most && a.substr(size, kBlock) == b.substr(size, kBlock)) size += kBlock;
  while (size < most && a[size] == b[size]) ++size;
  return size;
}

bool is_folded_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

bool is_folded_line(std::string_view line) {
  return parse_decimal(take_last_word(line), 1) && !line.empty() && !contains(line, std::string_view("\0", 1));
}

class FoldedReader {
 public:
  FoldedReader() { profile_.metrics = {{"samples", Unit::kCount}}; }

  void add_line(std::string_view line) {
    const std::string_view number = take_last_word(line);
    const int64_t weight = parse_weight(number);
    line = trim_start(line);
    std::string_view frames = line.substr(line.size() - std::min(line.size(), kLongestNumber));
    const std::string_view last_word = take_last_word(frames);
    if (!frames.empty() && parse_decimal(last_word, 1)) {
      ++lines_with_two_numbers_;
      if (number.size() == 3 && last_word.size() <= 3 && spaced_number_.empty()) {
        spaced_number_ = fmt::format("{} {}", last_word, number);
      }
    }
    ++lines_;
    add_to_sample(add_stack(line), weight);
  }

  Profile finish() && {
    if (lines_ > 1 && lines_with_two_numbers_ == lines_) {
      fail("every line ends in two numbers, as in a difference of two profiles; give dwell diff the two profiles");
    }
    if (!spaced_number_.empty()) {
      profile_.recording.notes.push_back(
          fmt::format("A line ends in \"{}\", read as a name and a weight. If that is one number, take out its space.",
                      spaced_number_));
    }
    if (scale_ != 1) {
      profile_.metrics.front().name = "millionths";
      profile_.recording.notes.emplace_back(kMillionthsNote);
    }
    // A large common factor is the period of the samples.
    int64_t period = 0;
    for (const int64_t weight : profile_.weight_table) period = std::gcd(period, weight);
    if (period < 100'000 || profile_.samples.size() < 3) period = 1;
    for (size_t index = 0; index < profile_.samples.size(); ++index) {
      profile_.samples[index].count = profile_.weight_table[index] / period;
    }
    return std::move(profile_);
  }

 private:
  int64_t parse_weight(std::string_view number) {
    const size_t point = number.find('.');
    if (scale_ == 1 && point != std::string_view::npos && number.find_first_not_of('0', point + 1) < number.size()) {
      scale_ = kMillion;
      for (int64_t& weight : profile_.weight_table) weight = scaled_weight(weight, scale_);
    }
    const std::optional<int64_t> weight = parse_decimal(number, scale_);
    if (!weight) fail("a folded stack must end in a weight from 0 to 2^63, and this ends in {}", excerpt(number));
    return *weight;
  }

  // Files are mostly sorted, so a line starts with much of the one before, and that part is not parsed again.
  StackId add_stack(std::string_view text) {
    const size_t shared = shared_prefix_size(text, last_text_);
    while (!last_frames_.empty() && last_frames_.back().end >= shared) last_frames_.pop_back();
    last_text_.replace(shared, std::string::npos, text.substr(shared));
    StackId stack = last_frames_.empty() ? kNone : last_frames_.back().stack;
    for (size_t start = last_frames_.empty() ? 0 : last_frames_.back().end + 1; start < text.size();) {
      const size_t end = std::min(text.find(';', start), text.size());
      const std::string_view name = trim(text.substr(start, end - start));
      const auto add_name = [&] { return add_function_location(profile_, {.name = std::string(name)}); };
      stack = profile_.add_frame(stack, remember(locations_, name, add_name));
      last_frames_.push_back({end, stack});
      check_depth(last_frames_.size());
      start = end + 1;
    }
    return stack;
  }

  void add_to_sample(StackId stack, int64_t weight) {
    samples_after_.resize(profile_.stacks().size());
    if (samples_after_[stack] == 0) {
      profile_.add_sample({.stack = stack}, 0);
      samples_after_[stack] = profile_.samples.size();
    }
    add_weight(profile_.weight_table[samples_after_[stack] - 1], weight);
  }

  struct Frame {
    size_t end;
    StackId stack;
  };

  Profile profile_;
  TextMap<LocationId> locations_;
  std::vector<uint32_t> samples_after_;  // By stack: one more than the index of its sample.
  std::string last_text_;
  std::vector<Frame> last_frames_;
  int64_t scale_ = 1;
  uint64_t lines_ = 0;
  uint64_t lines_with_two_numbers_ = 0;
  std::string spaced_number_;
};

}  // namespace

bool is_folded(std::string_view head) {
  constexpr size_t kLongLine = 4096;
  const std::string_view first = first_line(head);
  if (first.starts_with("$ ") || first.starts_with("% ")) return false;
  // The weight of a very deep stack lies beyond `head`.
  if (first.size() > kLongLine && first.size() == trim_end(head).size()) return contains(first, ";");
  if (!is_folded_line(first) && !is_folded_comment(first)) return false;
  int votes = 0;
  for (int lines = 0; lines < 50 && !head.empty(); ++lines) {
    const std::string_view line = trim(take_until(head, "\n"));
    if (line.empty() || is_folded_comment(line) || (head.empty() && line.size() > kLongLine)) continue;
    votes += !is_folded_line(line) ? -1 : contains(line, ";") ? 3 : 1;
  }
  return votes > 0;
}

Profile read_folded(Input& input, const ReadOptions& /*options*/) {
  FoldedReader reader;
  for (std::string_view line; input.next_line(line);) {
    if (!is_folded_comment(line)) reader.add_line(line);
  }
  return std::move(reader).finish();
}

}  // namespace dwell
