// Callgrind's format, and Cachegrind's, which is a part of it. Valgrind's manual specifies both.

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "formats/expansion.h"
#include "formats/frames.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

// "(12) name" defines a number for a name, and "(12)" uses it.
class CompressedNames {
 public:
  struct Name {
    std::optional<uint64_t> number;
    std::string text;
  };

  Name read(std::string_view value) {
    expansion_.count_read(value.size());
    std::string_view rest = value;
    const std::optional<uint64_t> number = consume(rest, "(") ? parse_count(take_until(rest, ")")) : std::nullopt;
    if (!number) return {std::nullopt, std::string(value)};
    if (!rest.empty()) return {number, names_[*number] = trim_start(rest)};
    const auto found = names_.find(*number);
    if (found == names_.end()) fail("the name {} has not been defined", excerpt(value));
    expansion_.count_copied(found->second.size());
    return {number, found->second};
  }

 private:
  std::unordered_map<uint64_t, std::string> names_;
  Expansion expansion_;
};

// "Ir", or with a unit as Xdebug writes it: "Time_(10ns)".
std::pair<Metric, int64_t> callgrind_metric(std::string_view event) {
  if (event == "Ir" || event == "Instructions") return {{"instructions", Unit::kCount}, 1};
  std::string_view unit = event;
  const std::string_view name = take_until(unit, "_(");
  consume_end(unit, ")");
  const int64_t tens = consume(unit, "10") ? 10 : 1;
  const ScaledUnit scaled = unit_named(unit);
  if (scaled.unit == Unit::kCount) return {{std::string(event), Unit::kCount}, 1};
  return {{std::string(name), scaled.unit}, tens * scaled.scale};
}

class CallgrindReader {
 public:
  CallgrindReader() { profile_.recording.has_stacks = false; }

  void add_line(std::string_view line) {
    if (line.front() == '#') return;
    if (is_digit(line.front()) || contains("+-*", line.substr(0, 1))) return read_costs(line);
    const size_t mark = line.find_first_of("=:");
    if (mark == std::string_view::npos) fail("{} is not a line of the callgrind format", excerpt(line));
    const std::string_view value = trim_start(line.substr(mark + 1));
    if (line[mark] == ':') return read_header(line.substr(0, mark), value);
    read_position(line.substr(0, mark), value);
  }

  // Valgrind ends every file with its totals.
  bool expects_more() const { return (by_callgrind_ || by_cachegrind()) && !has_totals_; }

  Profile finish() && {
    if (profile_.metrics.empty()) fail("it has no \"events:\" line");
    profile_.recording.cut_short = expects_more() || pending_call_.has_value();
    if (by_cachegrind()) profile_.recording.format = "cachegrind";
    return std::move(profile_);
  }

 private:
  bool by_cachegrind() const { return describes_caches_ && !has_version_; }

  void read_header(std::string_view key, std::string_view value) {
    if (key == "events") read_events(value);
    if (key == "version") has_version_ = true;
    if (key == "creator") by_callgrind_ = value.starts_with("callgrind");
    if (key == "totals" || key == "summary") has_totals_ = key == "totals" || !by_callgrind_;
    if (key == "desc" && value.starts_with("I1 cache")) describes_caches_ = true;
    if (key == "desc" && consume(value, "Note: ")) profile_.recording.notes.emplace_back(value);
    if (key == "pid") process_.pid = parse_count(value).value_or(0);
    if (key == "thread") tid_ = parse_count(value).value_or(0);
    if (key == "cmd") {
      profile_.recording.command.clear();
      while (!value.empty()) profile_.recording.command.emplace_back(take_word(value));
      if (!profile_.recording.command.empty()) process_.name = base_name(profile_.recording.command.front());
    }
    if (key == "positions") {
      position_kinds_.clear();
      while (!value.empty()) position_kinds_.emplace_back(take_word(value));
      if (position_kinds_.size() > positions_.size()) fail("it names too many kinds of position");
    }
    if (key == "pid" || key == "thread" || key == "cmd") thread_.reset();
  }

  void read_events(std::string_view events) {
    std::vector<Metric> metrics;
    scales_.clear();
    while (!events.empty()) {
      auto [metric, scale] = callgrind_metric(take_word(events));
      metrics.push_back(std::move(metric));
      scales_.push_back(scale);
      check_metric_count(metrics.size());
    }
    if (!profile_.metrics.empty() && profile_.metrics != metrics) fail("its parts count different events");
    profile_.metrics = std::move(metrics);
    costs_.assign(scales_.size(), 0);
  }

  void read_position(std::string_view key, std::string_view value) {
    if (key == "fl" || key == "fi" || key == "fe") {
      file_ = read_file(value);
    } else if (key == "ob") {
      module_ = read_module(value);
    } else if (key == "fn") {
      function_ = read_function(value, module_, file_);
    } else if (key == "cfi" || key == "cfl") {
      callee_file_ = read_file(value);
    } else if (key == "cob") {
      callee_module_ = read_module(value);
    } else if (key == "cfn") {
      callee_ = read_function(value, callee_module_.value_or(module_), callee_file_.value_or(file_));
    } else if (key == "calls") {
      pending_call_ = parse_count(take_word(value));
      if (!pending_call_ || callee_ == kNone) fail("a call needs a count, and a \"cfn=\" line before it");
    } else if (key == "jfi") {
      files_.read(value);
    } else if (key == "jfn") {
      functions_.read(value);
    } else if (key != "jump" && key != "jcnd") {
      fail("{} is not a line of the callgrind format", excerpt(std::string(key) + "="));
    }
  }

  FileId read_file(std::string_view value) {
    const std::string path = files_.read(value).text;
    return path == "???" ? kNone : profile_.add_file(path);
  }

  ModuleId read_module(std::string_view value) {
    const std::string path = modules_.read(value).text;
    return path == "???" ? kNone : profile_.add_module({.path = path, .is_program = base_name(path) == process_.name});
  }

  FunctionId read_function(std::string_view value, ModuleId module, FileId file) {
    const CompressedNames::Name name = functions_.read(value);
    // Cachegrind lists a function under every file that is inlined into it.
    if (by_cachegrind()) file = kNone;
    if (!by_callgrind_ || !name.number) return add_function(name.text, module, file);
    // Callgrind's numbers tell functions apart, whichever file it gives with them.
    FunctionId& function = numbered_functions_[*name.number];
    if (function == kNone) function = add_function(name.text, module, file);
    return function;
  }

  FunctionId add_function(std::string_view symbol, ModuleId module, FileId file) {
    // Callgrind appends the depth of recursion, and callers if asked to: f'2, f'g.
    if (by_callgrind_) symbol = take_until(symbol, "'");
    std::string name(symbol.empty() || symbol == "???" ? kUnknownFrame : symbol);
    if (const auto address = parse_hex(symbol); address && symbol.starts_with("0x")) {
      const std::string_view library = base_name(profile_.modules()[module].path);
      name = fmt::format("{}{}{:#x}", library, library.empty() ? "" : "+", *address);
    }
    return profile_.add_function({.name = std::move(name), .module = module, .file = file});
  }

  // A number may be relative to the one in the line before: +4, -4 or *.
  static uint64_t read_number(std::string_view word, uint64_t before) {
    if (word == "*") return before;
    std::string_view digits = word;
    const int sign = consume(digits, "+") ? 1 : consume(digits, "-") ? -1 : 0;
    const std::optional<uint64_t> number = digits.starts_with("0x") ? parse_hex(digits) : parse_count(digits);
    if (!number) fail("{} is not a number", excerpt(word));
    return sign == 0 ? *number : before + sign * *number;
  }

  void read_costs(std::string_view line) {
    if (scales_.empty() || function_ == kNone) fail("costs need an \"events:\" line and an \"fn=\" line before them");
    Location location = {.function = function_, .file = file_, .module = module_};
    for (size_t index = 0; index < position_kinds_.size(); ++index) {
      positions_[index] = read_number(take_word(line), positions_[index]);
      if (position_kinds_[index] == "line") location.line = positions_[index];
      if (position_kinds_[index] == "instr") location.address = positions_[index];
    }
    if (line.empty() && !pending_call_) return;

    std::vector<int64_t> weights(scales_.size());
    for (size_t metric = 0; metric < weights.size(); ++metric) {
      const std::string_view word = line.empty() ? "0" : take_word(line);
      // Some writers give costs relatively too. In other files a minus sign means what it says.
      has_relative_costs_ = has_relative_costs_ || word.front() == '*' || word.front() == '+';
      costs_[metric] = read_number(word == "." ? "0" : word, has_relative_costs_ ? costs_[metric] : 0);
      weights[metric] = scaled_weight(costs_[metric], scales_[metric]);
    }
    if (!line.empty()) fail("it has more costs than the \"events:\" line has names");
    add_costs(profile_.add_location(location), std::move(weights));
  }

  void add_costs(LocationId location, std::vector<int64_t> weights) {
    if (pending_call_) {
      profile_.edges.push_back({location, callee_, *pending_call_, std::move(weights)});
      pending_call_.reset();
      callee_file_.reset();
      callee_module_.reset();
      return;
    }
    if (!thread_) thread_ = threads_.add(process_, tid_, "");
    profile_.add_sample({.stack = profile_.add_frame(kNone, location), .thread = *thread_, .count = 0}, weights);
  }

  Profile profile_;
  ThreadTable threads_{profile_};
  CompressedNames files_, modules_, functions_;
  std::unordered_map<uint64_t, FunctionId> numbered_functions_;
  std::vector<int64_t> scales_;
  std::vector<std::string> position_kinds_ = {"line"};
  bool by_callgrind_ = false;
  bool describes_caches_ = false;
  bool has_version_ = false;
  bool has_totals_ = false;
  bool has_relative_costs_ = false;

  // What the lines so far have set.
  Process process_;
  int64_t tid_ = 0;
  std::optional<ThreadId> thread_;
  ModuleId module_ = kNone;
  FileId file_ = kNone;
  FunctionId function_ = kNone;
  std::optional<ModuleId> callee_module_;
  std::optional<FileId> callee_file_;
  FunctionId callee_ = kNone;
  std::optional<uint64_t> pending_call_;
  std::array<uint64_t, 3> positions_ = {};
  std::vector<uint64_t> costs_;
};

}  // namespace

bool is_callgrind(std::string_view head) {
  const std::string_view line = first_line(head);
  if (line == "# callgrind format" || line.starts_with("events:")) return true;
  const auto starts = [&](std::string_view key) { return line.starts_with(key); };
  return std::ranges::any_of(std::array{"version:", "creator:", "desc:", "cmd:", "pid:", "positions:"}, starts) &&
         contains(head, "\nevents:");
}

Profile read_callgrind(Input& input, const ReadOptions& /*options*/) {
  CallgrindReader reader;
  for (std::string_view line; input.next_line(line);) {
    line = trim_start(line);
    const bool is_total = line.starts_with("totals:") || line.starts_with("summary:");
    if (is_total || !input.line_is_unfinished() || !reader.expects_more()) reader.add_line(line);
  }
  return std::move(reader).finish();
}

}  // namespace dwell
