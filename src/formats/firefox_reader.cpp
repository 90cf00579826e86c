// The Firefox Profiler's two formats: the processed one, which it and samply save, and Gecko's own.

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "formats/expansion.h"
#include "formats/frames.h"
#include "formats/json.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

constexpr int kNewestFirefoxVersion = 70;

// A processed table has an array for each column. Gecko's has a schema and an array for each row.
class FirefoxColumn {
 public:
  FirefoxColumn(Json table, std::string_view name) {
    if (table["schema"].is_null()) {
      cells_ = table[name].items();
    } else if (const Json position = table["schema"][name]; !position.is_null()) {
      for (const Json row : table["data"].items()) {
        const std::vector<Json> cells = row.items();
        cells_.push_back(static_cast<size_t>(position.integer()) < cells.size() ? cells[position.integer()] : Json());
      }
    }
  }

  size_t size() const { return cells_.size(); }
  Json operator[](size_t row) const { return row < cells_.size() ? cells_[row] : Json(); }

 private:
  std::vector<Json> cells_;
};

// Null, or -1 in some columns.
bool is_no_index(Json index) { return index.is_null() || index.number() < 0; }

int64_t firefox_id(Json id) {
  std::string_view text = id.is_text() ? id.text() : "";
  return id.is_integer() ? id.integer() : parse_count(take_until(text, ".")).value_or(0);
}

class FirefoxReader {
 public:
  FirefoxReader(Json root, size_t size) : root_(root), meta_(root["meta"]), expansion_(size) {}

  Profile read() && {
    const int64_t version = meta_["preprocessedProfileVersion"].integer();
    if (version > kNewestFirefoxVersion) {
      profile_.recording.notes.push_back(
          fmt::format("The file is in version {} of the Firefox Profiler's format, and was read as version {}.",
                      version, kNewestFirefoxVersion));
    }
    for (const Json library : root_["libs"].items()) add_library(library);
    if (!root_["shared"]["stackTable"].is_null()) read_tables(root_["shared"]);
    for (std::vector<Json> processes = {root_}; !processes.empty();) {
      const Json process = processes.back();
      processes.pop_back();
      for (const Json child : process["processes"].items()) processes.push_back(child);
      for (const Json thread : process["threads"].items()) read_thread(thread);
    }
    if (profile_.metrics.empty()) profile_.metrics = {{"time", Unit::kNanoseconds}};
    profile_.recording.start_unix_ns = std::min(std::abs(meta_["startTime"].number()), 9e12) * 1e6;
    profile_.recording.format = "firefox";
    start_times_at_zero(profile_);
    return std::move(profile_);
  }

 private:
  void add_library(Json library) {
    Module module = {.path = std::string(library["path"].text()), .address_kind = AddressKind::kImageOffset};
    for (const unsigned char digit : library["codeId"].text())
      module.build_id += static_cast<char>(std::tolower(digit));
    module.is_program = !meta_["product"].text().empty() && library["name"].text() == meta_["product"].text();
    libraries_.push_back(profile_.add_module(std::move(module)));
  }

  ModuleId library_at(Json index) const { return is_no_index(index) ? kNone : index.index_into(libraries_); }

  std::string_view string_at(Json index) {
    const std::string_view text = is_no_index(index) ? "" : index.index_into(strings_).text();
    expansion_.count_copied(text.size());
    return text;
  }

  std::vector<Function> read_functions(Json tables) {
    const Json table = tables["funcTable"];
    const FirefoxColumn names(table, "name"), resources(table, "resource"), lines(table, "lineNumber");
    const FirefoxColumn files(table, "fileName"), sources(table, "source");
    const FirefoxColumn source_files(root_["shared"]["sources"], "filename");
    const FirefoxColumn resource_libraries(tables["resourceTable"], "lib");
    std::vector<Function> functions;
    for (size_t row = 0; row < names.size(); ++row) {
      const Json file = is_no_index(sources[row]) ? files[row] : sources[row].index_into(source_files);
      const ModuleId module = library_at(resource_libraries[resources[row].is_null() ? -1 : resources[row].integer()]);
      functions.push_back({std::string(string_at(names[row])), module, profile_.add_file(string_at(file)),
                           static_cast<uint32_t>(lines[row].integer())});
    }
    return functions;
  }

  std::vector<LocationId> read_frames(Json tables) {
    const std::vector<Function> functions = read_functions(tables);
    const Json table = tables["frameTable"];
    const FirefoxColumn function_indices(table, "func"), names(table, "location"), lines(table, "line");
    const FirefoxColumn addresses(table, "address"), libraries(table, "lib"), depths(table, "inlineDepth");
    std::vector<LocationId> frames;
    for (size_t row = 0; row < std::max(function_indices.size(), names.size()); ++row) {
      Function function = names.size() != 0 ? Function{std::string(string_at(names[row]))}
                                            : function_indices[row].index_into(functions);
      expansion_.count_copied(function.name.size());
      if (libraries.size() != 0) function.module = library_at(libraries[row]);
      const uint64_t address = is_no_index(addresses[row]) ? 0 : addresses[row].integer();
      // samply leaves the naming to the viewer.
      if (function.name.starts_with("0x") && function.module != kNone && address != 0) {
        frames.push_back(profile_.add_location({.module = function.module, .address = address}));
      } else {
        frames.push_back(add_function_location(profile_, std::move(function), lines[row].integer(), address,
                                               depths[row].integer() > 0));
      }
    }
    return frames;
  }

  void read_tables(Json tables) {
    if (const Json own = tables["stringArray"].is_null() ? tables["stringTable"] : tables["stringArray"];
        !own.is_null()) {
      strings_ = own.items();
    } else if (strings_.empty()) {
      strings_ = root_["shared"]["stringArray"].items();
    }
    const std::vector<LocationId> frames = read_frames(tables);
    const Json table = tables["stackTable"];
    const FirefoxColumn frame_indices(table, "frame"), prefixes(table, "prefix"), offsets(table, "prefixOffset");
    stacks_.clear();
    for (size_t row = 0; row < frame_indices.size(); ++row) {
      StackId parent = is_no_index(prefixes[row]) ? kNone : prefixes[row].index_into(stacks_);
      if (const uint64_t offset = offsets[row].integer(); offset != 0) {
        if (offset > row) fail("a stack's parent comes before the first stack");
        parent = stacks_[row - offset];
      }
      stacks_.push_back(profile_.add_frame(parent, frame_indices[row].index_into(frames)));
    }
  }

  void read_thread(Json thread) {
    // Before version 41 each thread listed its own libraries.
    if (!thread["libs"].is_null()) libraries_.clear();
    for (const Json library : thread["libs"].items()) add_library(library);
    if (!thread["stackTable"].is_null()) read_tables(thread);
    const Process process = {firefox_id(thread["pid"]), std::string(thread["processName"].text())};
    const ThreadId id = threads_.add(process, firefox_id(thread["tid"]), thread["name"].text());
    read_samples(thread["samples"], id, "");
    read_samples(thread["jsAllocations"], id, "js_bytes");
    read_samples(thread["nativeAllocations"], id, "native_bytes");
  }

  // The metric of a table's weights, and what each stands for.
  std::pair<Metric, int64_t> metric_of(Json table, std::string_view name) const {
    const std::string_view type = table["weightType"].text();
    const Json own_name = meta_["dwellMetric"];
    if (name.empty()) name = !own_name.is_null() ? own_name.text() : type == "bytes" ? "bytes" : "time";
    if (type == "bytes") return {{std::string(name), Unit::kBytes}, 1};
    if (type == "tracing-ms") return {{std::string(name), Unit::kNanoseconds}, kMillion};
    if (!own_name.is_null()) return {{std::string(name), Unit::kCount}, 1};
    return {{std::string(name), Unit::kNanoseconds}, meta_["interval"].weight(kMillion)};
  }

  void read_samples(Json table, ThreadId thread, std::string_view metric_name) {
    const FirefoxColumn stacks(table, "stack"), weights(table, "weight"), cpu(table, "threadCPUDelta");
    const FirefoxColumn times(table, "time"), time_deltas(table, "timeDeltas");
    const auto [metric, scale] = metric_of(table, metric_name);
    const ScaledUnit cpu_unit = unit_named(meta_["sampleUnits"]["threadCPUDelta"].text());
    const bool weights_are_counts = table["weightType"].is_null() || table["weightType"].text() == "samples";
    double time = 0;
    for (size_t row = 0; row < stacks.size(); ++row) {
      time = time_deltas.size() != 0 ? time + time_deltas[row].number() : times[row].number();
      if (!metric_name.empty() && weights[row].number() < 0) continue;  // Memory was freed.
      Sample sample = {.stack = stacks[row].is_null() ? kNone : stacks[row].index_into(stacks_), .thread = thread};
      sample.time = rounded_weight(std::max(time, 0.0) * kMillion);
      if (weights_are_counts && !weights[row].is_null()) sample.count = weights[row].weight(1);
      add_blank_sample(profile_, sample);
      set_last_weight(profile_, metric, weights[row].is_null() ? scale : weights[row].weight(scale));
      if (cpu_unit.unit == Unit::kNanoseconds && !cpu[row].is_null()) {
        set_last_weight(profile_, {"cpu", Unit::kNanoseconds}, cpu[row].weight(cpu_unit.scale));
      }
    }
  }

  Json root_;
  Json meta_;
  Expansion expansion_;
  Profile profile_;
  ThreadTable threads_{profile_};
  std::vector<ModuleId> libraries_;
  // Of the current thread, or of all in a file whose threads share them.
  std::vector<Json> strings_;
  std::vector<StackId> stacks_;
};

}  // namespace

Profile read_firefox(Json root, size_t size) { return FirefoxReader(root, size).read(); }

}  // namespace dwell
