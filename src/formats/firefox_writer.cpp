// The Firefox Profiler's processed format, as src/types/profile.ts in its source defines it.

#include <algorithm>
#include <optional>
#include <set>

#include "base/json_writer.h"
#include "base/text.h"
#include "formats/frames.h"
#include "formats/labels.h"
#include "formats/writers.h"
#include "profile/rewrite.h"

namespace dwell {
namespace {

// The viewer upgrades older versions. This is the first in which threads share their tables.
constexpr int kProcessedVersion = 60;
constexpr int kGeckoVersion = 32;

double milliseconds(int64_t nanoseconds) { return nanoseconds / 1e6; }

class FirefoxWriter {
 public:
  FirefoxWriter(const Profile& profile, Output& out)
      : profile_(profile),
        json_(out),
        stacks_(profile.stacks().size()),
        frames_(profile.locations().size()),
        functions_(profile.functions().size()) {}

  void write() {
    const std::vector<bool> used = used_stacks(profile_);
    for (StackId node = 1; node < used.size(); ++node) {
      if (used[node]) stacks_.number(node);
    }
    json_.begin_object();
    write_meta();
    write_libraries();
    json_.key("threads").begin_array();
    const std::vector<std::vector<uint32_t>> by_thread = samples_by_thread(profile_);
    std::vector<bool> has_main_thread(profile_.processes.size());
    for (ThreadId thread = 0; thread < by_thread.size(); ++thread) {
      if (by_thread[thread].empty()) continue;
      write_thread(thread, by_thread[thread], !has_main_thread[profile_.threads[thread].process]);
      has_main_thread[profile_.threads[thread].process] = true;
    }
    json_.end_array().key("shared").begin_object();
    write_stacks_and_frames();
    write_functions();
    json_.key("stringArray").begin_array();
    for (const std::string_view text : strings_) json_.value(text);
    json_.end_array().end_object().end_object();
  }

 private:
  void write_value(std::nullopt_t /*none*/) { json_.null(); }
  void write_value(const std::optional<int64_t>& value) { value ? json_.value(*value) : json_.null(); }
  template <typename Value>
  void write_value(const Value& value) {
    json_.value(value);
  }

  template <typename Rows, typename Cell>
  void column(std::string_view name, const Rows& rows, Cell cell) {
    json_.key(name).begin_array();
    for (const auto& row : rows) write_value(cell(row));
    json_.end_array();
  }

  template <typename Rows, typename Value>
  void constant_columns(std::initializer_list<std::string_view> names, const Rows& rows, Value value) {
    for (const std::string_view name : names) column(name, rows, [&](const auto&) { return value; });
  }

  void begin_table(std::string_view name, size_t length) { json_.key(name).begin_object().field("length", length); }

  void empty_table(std::string_view name, std::initializer_list<std::string_view> columns) {
    begin_table(name, 0);
    constant_columns(columns, std::string_view(), 0);
    json_.end_object();
  }

  static std::optional<int64_t> unless_zero(int64_t value, int64_t offset = 0) {
    return value != 0 ? std::optional(value + offset) : std::nullopt;
  }

  size_t add_string(std::string_view text) {
    strings_.push_back(text);
    return strings_.size() - 1;
  }

  void write_meta() {
    const auto timed = profile_.unit() == Unit::kNanoseconds && !profile_.samples.empty();
    const int64_t typical_weight = timed ? profile_.weight(profile_.samples.size() / 2) : 0;
    json_.key("meta")
        .begin_object()
        .field("version", kGeckoVersion)
        .field("preprocessedProfileVersion", kProcessedVersion);
    json_.field("interval", typical_weight > 0 ? milliseconds(std::min<int64_t>(typical_weight, 10'000'000)) : 1.0);
    json_.field("startTime", milliseconds(profile_.recording.start_unix_ns))
        .field("processType", 0)
        .field("stackwalk", 1);
    json_.field("product", profile_.recording.command.empty() ? "dwell" : command_label(profile_));
    json_.field("importedFrom", "dwell").field("dwellMetric", profile_.metrics[profile_.metric].name);
    json_.field("symbolicated", true).field("symbolicationNotSupported", true).field("usesOnlyOneStackType", true);
    json_.field("sourceCodeIsNotOnSearchfox", true).key("markerSchema").begin_array().end_array();
    json_.key("categories").begin_array();
    for (const auto& [name, colour] : {std::pair("Other", "grey"), {"Program", "yellow"}, {"Library", "blue"}}) {
      json_.begin_object().field("name", name).field("color", colour);
      json_.key("subcategories").begin_array().value("Other").end_array().end_object();
    }
    json_.end_array().end_object();
  }

  int category_of(const Location& location) const {
    return location.module == kNone ? 0 : profile_.modules()[location.module].is_program ? 1 : 2;
  }

  void write_libraries() {
    json_.key("libs").begin_array();
    for (const Module& module : std::span(profile_.modules()).subspan(1)) {
      const std::string_view name = base_name(module.path);
      json_.begin_object().field("name", name).field("path", module.path).field("debugName", name);
      json_.field("debugPath", module.path)
          .field("arch", "")
          .field("breakpadId", "")
          .field("codeId", module.build_id)
          .end_object();
    }
    json_.end_array();
  }

  void write_thread(ThreadId id, const std::vector<uint32_t>& samples, bool is_main) {
    const Thread& thread = profile_.threads[id];
    const Process& process = profile_.processes[thread.process];
    json_.begin_object().field("name", thread.name.empty() ? "thread" : thread.name).field("isMainThread", is_main);
    // The viewer needs ids to be unique, and runs that were merged may share them.
    const bool shares_tid = !tids_.insert(thread.tid).second;
    shares_tid ? json_.field("tid", fmt::format("{}.{}", thread.tid, id)) : json_.field("tid", thread.tid);
    json_.field("pid", process.origin.empty() ? std::to_string(process.pid)
                                              : fmt::format("{}.{}", process.pid, thread.process));
    json_.field("processName", process.name)
        .field("processType", "default")
        .field("processStartupTime", 0)
        .field("registerTime", 0);
    json_.key("processShutdownTime").null().key("unregisterTime").null().key("pausedRanges").begin_array().end_array();
    empty_table("markers", {"data", "name", "startTime", "endTime", "phase", "category"});

    begin_table("samples", samples.size());
    column("stack", samples, [&](uint32_t sample) { return stack_number(profile_.samples[sample].stack); });
    // Samples without times are laid end to end.
    const bool is_time = profile_.unit() == Unit::kNanoseconds;
    double end = 0;
    column("time", samples, [&](uint32_t sample) {
      if (profile_.samples[sample].time != kNoTime) return std::max(end, milliseconds(profile_.samples[sample].time));
      return std::exchange(end, end + (is_time ? milliseconds(profile_.weight(sample)) : 1));
    });
    if (is_time) {
      column("weight", samples, [&](uint32_t sample) { return milliseconds(profile_.weight(sample)); });
    } else {
      column("weight", samples, [&](uint32_t sample) { return profile_.weight(sample); });
    }
    json_.field("weightType", is_time ? "tracing-ms" : profile_.unit() == Unit::kBytes ? "bytes" : "samples");
    json_.end_object().end_object();
  }

  std::optional<int64_t> stack_number(StackId node) {
    return node != kNone ? std::optional<int64_t>(stacks_.number(node)) : std::nullopt;
  }

  void write_stacks_and_frames() {
    begin_table("stackTable", stacks_.ids().size());
    column("frame", stacks_.ids(), [&](StackId node) { return frames_.number(profile_.stacks()[node].location); });
    column("prefix", stacks_.ids(), [&](StackId node) { return stack_number(profile_.stacks()[node].parent); });
    json_.end_object();

    std::vector<Location> frames;
    for (const LocationId id : frames_.ids()) frames.push_back(profile_.locations()[id]);
    begin_table("frameTable", frames.size());
    column("func", frames, [&](const Location& frame) { return functions_.number(frame.function); });
    column("line", frames, [&](const Location& frame) {
      const FileId file = profile_.functions()[frame.function].file;
      return unless_zero(frame.file == file ? frame.line : 0);
    });
    column("inlineDepth", frames, [](const Location& frame) { return frame.inlined ? 1 : 0; });
    column("category", frames, [&](const Location& frame) { return category_of(frame); });
    constant_columns({"address"}, frames, -1);
    constant_columns({"subcategory", "innerWindowID"}, frames, 0);
    constant_columns({"nativeSymbol", "column"}, frames, std::nullopt);
    json_.end_object();
  }

  void write_functions() {
    const std::vector<Function>& all = profile_.functions();
    const std::vector<uint32_t>& ids = functions_.ids();
    begin_table("funcTable", ids.size());
    column("name", ids, [&](FunctionId id) { return add_string(all[id].name); });
    column("resource", ids, [&](FunctionId id) { return int64_t{all[id].module} - 1; });
    column("source", ids, [&](FunctionId id) { return unless_zero(all[id].file, -1); });
    column("lineNumber", ids, [&](FunctionId id) { return unless_zero(all[id].line); });
    constant_columns({"isJS", "relevantForJS"}, ids, false);
    constant_columns({"columnNumber"}, ids, std::nullopt);
    json_.end_object();

    const auto modules = std::span(profile_.modules()).subspan(1);
    begin_table("resourceTable", modules.size());
    column("lib", modules, [&](const Module& module) { return &module - modules.data(); });
    column("name", modules, [&](const Module& module) { return add_string(base_name(module.path)); });
    constant_columns({"host"}, modules, std::nullopt);
    constant_columns({"type"}, modules, 1);
    json_.end_object();

    const auto files = std::span(profile_.files()).subspan(1);
    begin_table("sources", files.size());
    column("filename", files, [&](const std::string& path) { return add_string(path); });
    constant_columns({"uuid"}, files, std::nullopt);
    json_.end_object();
    empty_table("nativeSymbols", {"libIndex", "address", "name", "functionSize"});
  }

  const Profile& profile_;
  JsonWriter json_;
  UsedIds stacks_, frames_, functions_;
  std::vector<std::string_view> strings_;
  std::set<int64_t> tids_;
};

}  // namespace

void write_firefox(const Profile& profile, Output& out) {
  FirefoxWriter(profile, out).write();
  out.write("\n");
}

}  // namespace dwell
