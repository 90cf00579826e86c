#include "report/json.h"

#include "analysis/call_graph.h"
#include "analysis/call_tree.h"
#include "analysis/counting.h"
#include "analysis/coverage.h"
#include "analysis/estimated_stacks.h"
#include "analysis/places.h"
#include "analysis/runtime_costs.h"
#include "analysis/tasks.h"
#include "analysis/waits.h"
#include "base/json_writer.h"
#include "report/caveats.h"
#include "report/numbers.h"

namespace dwell {
namespace {

class JsonReport {
 public:
  JsonReport(const Profile& profile, Output& out)
      : profile_(profile),

        coverage_(coverage_of(profile)),
        kinds_(function_kinds(profile)),
        json_(out) {}

  void write(const ViewOptions& options) {
    json_.begin_object();
    write_measurement();
    write_losses();
    write_functions(options.order.value_or(Order::kSelf));
    write_threads();
    if (coverage_.waiting.weight != 0) write_waits();
    if (is_ocaml_profile(profile_, kinds_)) write_runtime();
    if (profile_.regions.size() > 1) write_regions();
    if (options.view == "tree") write_tree(options.keep_recursion ? Recursion::kKeep : Recursion::kFold);
    if (options.view == "callers" || options.view == "graph") write_edges();
    if (options.view == "lines") write_lines();
    if (options.view == "modules") write_modules();
    json_.end_object();
  }

 private:
  const Profile& stacked() {
    if (!stacked_) stacked_.emplace(profile_);
    return stacked_->get();
  }

  // An array under `key`, with an object for each entry.
  template <typename Entries, typename WriteFields>
  void objects(std::string_view key, const Entries& entries, WriteFields write_fields) {
    json_.key(key).begin_array();
    for (const auto& entry : entries) {
      json_.begin_object();
      write_fields(entry);
      json_.end_object();
    }
    json_.end_array();
  }

  void strings(std::string_view key, const std::vector<std::string>& texts) {
    json_.key(key).begin_array();
    for (const std::string& text : texts) json_.value(text);
    json_.end_array();
  }

  template <typename Keep>
  static std::vector<uint32_t> ids_below(size_t count, Keep keep) {
    std::vector<uint32_t> ids;
    for (uint32_t id = 0; id < count; ++id) {
      if (keep(id)) ids.push_back(id);
    }
    return ids;
  }

  void write_cost(const std::string& key, const Cost& cost) {
    const double margin = share_margin(cost, coverage_.whole) * coverage_.whole.weight;
    json_.field(key, cost.weight).field(key + "_margin", static_cast<int64_t>(margin));
  }

  void write_place(FileId file, uint32_t line) {
    if (file != kNone) json_.field("file", profile_.files()[file]);
    if (line != 0) json_.field("line", line);
  }

  void write_name(std::string_view key, FunctionId function) { json_.field(key, function_name(profile_, function)); }

  void write_measurement() {
    const Recording& recording = profile_.recording;
    const Cost& sampled = coverage_.sampled;
    json_.field("unit", unit_name(profile_.unit())).field("total", coverage_.whole.weight);
    json_.field("samples", sampled.samples).field("complete_samples", sampled.samples - coverage_.incomplete.samples);
    json_.field("metric", profile_.metrics[profile_.metric].name);
    objects("metrics", ids_below(profile_.metrics.size(), [](uint32_t) { return true; }), [&](uint32_t metric) {
      json_.field("name", profile_.metrics[metric].name).field("unit", unit_name(profile_.metrics[metric].unit));
      json_.field("total", whole_cost(profile_, {.metric = metric}).weight);
    });
    json_.field("format", recording.format).field("mode", recording.mode).field("sampler", recording.sampler);
    strings("command", recording.command);
    json_.field("runs", recording.runs).field("duration_ns", recording.duration_ns).field("cpu_ns", recording.cpu_ns);
    if (profile_.unit() == Unit::kNanoseconds && sampled.weight != 0) {
      json_.field("rate_hz", 1e9 * sampled.samples / sampled.weight);
    }
    json_.field("waiting", coverage_.waiting.weight).field("has_stacks", recording.has_stacks);
  }

  void write_losses() {
    const auto& stops = coverage_.by_stop_reason;
    json_.field("dropped_samples", profile_.recording.dropped_samples).field("cut_short", profile_.recording.cut_short);
    json_.field("unsampled", coverage_.unsampled.weight);
    objects("incomplete", ids_below(stops.size(), [&](uint32_t stop) { return stop != 0 && stops[stop].weight != 0; }),
            [&](uint32_t stop) {
              json_.field("ends", describe(static_cast<StopReason>(stop)));
              json_.field("total", stops[stop].weight).field("samples", stops[stop].samples);
            });
    strings("notes", caveats(profile_));
  }

  void write_functions(Order order) {
    const std::vector<FunctionCost> costs = function_costs(profile_);
    const std::vector<FunctionCost> net =
        profile_.edges.empty() ? costs : function_costs(profile_, without_counting(profile_));
    objects("functions", rank_functions(profile_, costs, order), [&](FunctionId id) {
      const Function& function = profile_.functions()[id];
      write_name("name", id);
      write_cost("self", costs[id].self);
      write_cost("total", costs[id].total);
      if (costs[id].calls) json_.field("calls", *costs[id].calls);
      if (costs[id].calls > 0) json_.field("per_call", static_cast<double>(net[id].total.weight) / *costs[id].calls);
      json_.field("id", id).field("kind", describe(kinds_[id].kind));
      if (function.module != kNone) json_.field("module", profile_.modules()[function.module].path);
      write_place(function.file, function.line);
    });
  }

  void write_threads() {
    const std::vector<TaskCost> threads = thread_costs(profile_);
    const std::vector<TaskCost> processes = process_costs(profile_);
    const auto has_process = [&](ProcessId id) {
      return processes[id].cost.weight != 0 || profile_.processes[id].pid != 0;
    };
    objects("processes", ids_below(processes.size(), has_process), [&](ProcessId id) {
      const Process& process = profile_.processes[id];
      json_.field("name", process.name).field("pid", process.pid).field("origin", process.origin);
      json_.field("total", processes[id].cost.weight).field("waiting", processes[id].waiting.weight);
    });
    const auto has_thread = [&](ThreadId id) { return threads[id].cost.weight != 0 || profile_.threads[id].tid != 0; };
    objects("threads", ids_below(threads.size(), has_thread), [&](ThreadId id) {
      const Thread& thread = profile_.threads[id];
      const Process& process = profile_.processes[thread.process];
      json_.field("name", thread.name)
          .field("tid", thread.tid)
          .field("process", process.name)
          .field("pid", process.pid);
      json_.field("total", threads[id].cost.weight).field("waiting", threads[id].waiting.weight);
      json_.field("samples", threads[id].cost.samples);
    });
  }

  void write_waits() {
    objects("waits", waits(profile_, kinds_), [&](const Wait& wait) {
      json_.key("path").begin_array();
      for (const FunctionId function : wait.path) json_.value(function_name(profile_, function));
      json_.end_array().field("main", wait.is_main).field("threads", wait.threads.size());
      json_.field("total", wait.cost.weight).field("thread_total", wait.lifetime.weight);
      write_place(wait.place.file, wait.place.line);
    });
  }

  void write_runtime() {
    objects("runtime", runtime_costs(stacked(), kinds_), [&](const RuntimeCost& entry) {
      json_.field("class", describe(entry.runtime_class));
      write_cost("total", entry.cost);
      objects("causes", entry.causes, [&](const RuntimeCause& cause) {
        if (cause.place.function != kNone) write_name("name", cause.place.function);
        if (cause.through != kNone) write_name("through", cause.through);
        write_place(cause.place.file, cause.place.line);
        json_.field("total", cause.cost.weight);
      });
    });
  }

  void write_regions() {
    const std::vector<Cost> sampled = region_costs(profile_);
    objects("regions", ids_below(sampled.size(), [](RegionId id) { return id != kNone; }), [&](RegionId id) {
      const Region& region = profile_.regions[id];
      json_.field("name", region.name)
          .field("id", id)
          .field("parent", region.parent)
          .field("counter", region.is_counter);
      json_.field("calls", region.calls).field("wall_ns", region.wall_ns).field("cpu_ns", region.cpu_ns);
      json_.field("ticks", region.ticks).field("allocated_bytes", region.allocated_bytes);
      write_cost("total", sampled[id]);
    });
  }

  // A list with parents' ids, as parsers refuse deep nesting.
  void write_tree(Recursion recursion) {
    const CallTree tree = call_tree(stacked(), recursion);
    const auto has_cost = [&](uint32_t node) { return node != 0 && tree[node].total.weight != 0; };
    objects("tree", ids_below(tree.size(), has_cost), [&](uint32_t node) {
      write_name("name", tree[node].function);
      json_.field("id", node).field("parent", tree[node].parent).field("function", tree[node].function);
      json_.field("self", tree[node].self.weight).field("total", tree[node].total.weight);
    });
  }

  void write_edges() {
    const CallGraph graph(profile_);
    objects("edges", graph.calls(), [&](const Call& call) {
      if (call.caller != kNone) write_name("caller", call.caller);
      write_name("callee", call.callee);
      json_.field("caller_id", call.caller).field("callee_id", call.callee);
      write_cost("total", call.total);
      if (call.calls) json_.field("calls", *call.calls);
    });
  }

  void write_lines() {
    objects("lines", line_costs(profile_), [&](const LineCost& line) {
      write_name("name", line.place.function);
      write_place(line.place.file, line.place.line);
      write_cost("self", line.self);
      write_cost("total", line.total);
    });
  }

  void write_modules() {
    objects("modules", module_costs(stacked()), [&](const ModuleCost& module) {
      json_.field("name", module.name);
      write_cost("self", module.self);
      write_cost("total", module.total);
    });
  }

  const Profile& profile_;
  std::optional<WithStacks> stacked_;
  Coverage coverage_;
  std::vector<FunctionKind> kinds_;
  JsonWriter json_;
};

}  // namespace

void write_json_report(const Profile& profile, const ViewOptions& options, Output& out) {
  JsonReport(profile, out).write(options);
  out.write("\n");
}

}  // namespace dwell
