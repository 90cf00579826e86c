#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "base/text.h"
#include "formats/labels.h"
#include "formats/writers.h"

namespace dwell {
namespace {

// Stands above a function that is both a root and a callee, as readers take a callee's total from its calls alone.
constexpr std::string_view kCallgrindRoot = "[root]";

class CallgrindWriter {
 public:
  CallgrindWriter(const Profile& profile, Output& out) : profile_(profile), out_(out), width_(profile.metrics.size()) {}

  void write() {
    add_self_costs();
    if (profile_.recording.has_stacks) add_stack_calls();
    for (const CallEdge& edge : profile_.edges) {
      Cost& cost = cost_at(edge.caller, edge.callee);
      cost.counted_calls += edge.calls;
      if (!profile_.recording.has_stacks) add(cost.weights, edge.inclusive);
    }
    write_header();
    write_body();
  }

 private:
  // The caller, its file and line, and the callee; with no callee, the cost is the caller's own.
  using Place = std::tuple<FunctionId, FileId, uint32_t, FunctionId>;

  struct Cost {
    std::vector<int64_t> weights;
    uint64_t samples = 0;
    uint64_t counted_calls = 0;
  };

  static void add(std::span<int64_t> sums, std::span<const int64_t> weights) {
    std::transform(weights.begin(), weights.end(), sums.begin(), sums.begin(), std::plus());
  }

  Cost& cost_at(LocationId at, FunctionId callee) {
    const Location& location = profile_.locations()[at];
    Cost& cost = costs_[{location.function, location.file, location.line, callee}];
    cost.weights.resize(width_);
    return cost;
  }

  void add_self_costs() {
    totals_.resize(profile_.stacks().size() * width_);
    samples_.resize(profile_.stacks().size());
    for (size_t index = 0; index < profile_.samples.size(); ++index) {
      add(total_of(profile_.samples[index].stack), profile_.weights(index));
      samples_[profile_.samples[index].stack] += std::max<uint64_t>(1, profile_.samples[index].count);
    }
    for (StackId node = 0; node < samples_.size(); ++node) {
      if (samples_[node] != 0) add(cost_at(profile_.stacks()[node].location, kNone).weights, total_of(node));
    }
    for (StackId node = samples_.size() - 1; node != kNone; --node) {
      add(total_of(profile_.stacks()[node].parent), total_of(node));
      samples_[profile_.stacks()[node].parent] += samples_[node];
    }
  }

  std::span<int64_t> total_of(StackId node) { return std::span(totals_).subspan(node * width_, width_); }

  // Only the outermost call of a function carries a cost, so that recursion does not multiply its total.
  void add_stack_calls() {
    const std::vector<StackNode>& nodes = profile_.stacks();
    std::vector<StackId> first_child(nodes.size());
    std::vector<StackId> next_sibling(nodes.size());
    std::vector<bool> is_called(profile_.functions().size());
    for (StackId node = 1; node < nodes.size(); ++node) {
      if (samples_[node] == 0) continue;
      next_sibling[node] = std::exchange(first_child[nodes[node].parent], node);
      if (nodes[node].parent != kNone) is_called[profile_.function_of(node)] = true;
    }
    std::vector<uint32_t> on_stack(profile_.functions().size());
    for (StackId node = first_child[kNone]; node != kNone;) {
      const FunctionId function = profile_.function_of(node);
      if (is_called[function]) {
        Cost& cost = cost_at(nodes[nodes[node].parent].location, function);
        cost.samples += samples_[node];
        if (on_stack[function] == 0) add(cost.weights, total_of(node));
      }
      ++on_stack[function];
      StackId next = first_child[node];
      for (; next == kNone && node != kNone; node = nodes[node].parent) {
        --on_stack[profile_.function_of(node)];
        next = next_sibling[node];
      }
      node = next;
    }
  }

  // The metric that is shown goes first, as readers sort by that.
  size_t metric_in_column(size_t column) const { return (profile_.metric + column) % width_; }

  void write_header() {
    out_.write("# callgrind format\nversion: 1\ncreator: dwell\n");
    if (!profile_.recording.command.empty()) out_.print("cmd: {}\n", printable(command_label(profile_)));
    if (std::ranges::any_of(
            costs_, [](const auto& cost) { return cost.second.counted_calls == 0 && cost.second.samples != 0; })) {
      out_.write("desc: Note: Where calls were not counted, their numbers are numbers of samples.\n");
    }
    out_.write("positions: line\nevents:");
    for (size_t column = 0; column < width_; ++column) {
      const Metric& metric = profile_.metrics[metric_in_column(column)];
      std::string name = metric.name.empty() ? "cost" : printable(metric.name);
      std::ranges::replace(name, ' ', '_');
      out_.print(" {}{}", name,
                 metric.unit == Unit::kNanoseconds ? "_(ns)"
                 : metric.unit == Unit::kBytes     ? "_(bytes)"
                                                   : "");
    }
    out_.write("\nsummary:");
    write_weights(total_of(kNone));
  }

  void write_weights(std::span<const int64_t> weights) {
    for (size_t column = 0; column < width_; ++column) out_.print(" {}", weights[metric_in_column(column)]);
    out_.write("\n");
  }

  // A name is written once, with a number that stands for it from then on.
  void write_name(std::string_view key, std::vector<bool>& written, uint32_t id, std::string_view name) {
    written.resize(std::max<size_t>(written.size(), id + 1));
    out_.print("{}=({})", key, id + 1);
    if (!written[id]) out_.print(" {}", name.empty() ? "???" : printable(name));
    out_.write("\n");
    written[id] = true;
  }

  void write_file(std::string_view key, FileId file) { write_name(key, written_files_, file, profile_.files()[file]); }

  void write_function(FunctionId id, bool as_callee) {
    const Function& function = profile_.functions()[id];
    write_name(as_callee ? "cob" : "ob", written_modules_, function.module, profile_.modules()[function.module].path);
    write_file(as_callee ? "cfi" : "fl", function.file);
    write_name(as_callee ? "cfn" : "fn", written_functions_, id, id == kNone ? kCallgrindRoot : function.name);
  }

  void write_body() {
    std::optional<FunctionId> current_function;
    FileId current_file = kNone;
    for (const auto& [place, cost] : costs_) {
      const auto [caller, file, line, callee] = place;
      if (std::exchange(current_function, caller) != caller) {
        out_.write("\n");
        write_function(caller, false);
        current_file = profile_.functions()[caller].file;
      }
      const FileId line_file = file != kNone ? file : profile_.functions()[caller].file;
      if (std::exchange(current_file, line_file) != line_file) write_file("fi", line_file);
      if (callee != kNone) {
        write_function(callee, true);
        // Readers take a call with a count of 0 for a cost of the caller's own.
        const uint64_t calls = cost.counted_calls != 0 ? cost.counted_calls : std::max<uint64_t>(1, cost.samples);
        out_.print("calls={} {}\n", calls, profile_.functions()[callee].line);
      }
      out_.print("{}", line);
      write_weights(cost.weights);
    }
  }

  const Profile& profile_;
  Output& out_;
  size_t width_;
  std::vector<int64_t> totals_;    // A row for each stack node, with all below it.
  std::vector<uint64_t> samples_;  // Likewise.
  std::map<Place, Cost> costs_;
  std::vector<bool> written_files_, written_modules_, written_functions_;
};

}  // namespace

void write_callgrind(const Profile& profile, Output& out) { CallgrindWriter(profile, out).write(); }

}  // namespace dwell
