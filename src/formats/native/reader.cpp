#include <algorithm>

#include "base/error.h"
#include "formats/expansion.h"
#include "formats/frames.h"
#include "formats/limits.h"
#include "formats/native/chunk.h"
#include "formats/native/decoder.h"
#include "formats/readers.h"

namespace dwell {
namespace {

template <typename Row>
decltype(auto) row_at(std::vector<Row>& rows, uint64_t id) {
  if (id >= rows.size()) fail("it refers to row {} of a table of {}", id, rows.size());
  return rows[id];
}

// Interns a file's rows. Rows may turn out equal, so every id is translated.
class NativeLoader {
 public:
  NativeLoader(native::Tables& tables, uint64_t size) : tables_(tables), expansion_(size) {}

  Profile load() && {
    load_names();
    load_locations();
    load_stacks();
    for (CallEdge& edge : tables_.edges) {
      if (edge.caller != kNone) for_each_frame(edge.caller, [&](LocationId frame) { edge.caller = frame; });
      edge.callee = row_at(functions_, edge.callee);
      if (!edge.inclusive.empty()) edge.inclusive.resize(std::max(edge.inclusive.size(), tables_.metrics.size()));
    }
    for (const Metric& metric : tables_.metrics) {
      if (metric.unit > Unit::kCount) fail("it has a metric in an unknown unit");
    }
    profile_.recording = std::move(tables_.recording.front());
    profile_.metrics = std::move(tables_.metrics);
    profile_.metric = tables_.shown_metric;
    profile_.processes = std::move(tables_.processes);
    profile_.threads = std::move(tables_.threads);
    profile_.regions = std::move(tables_.regions);
    profile_.samples = std::move(tables_.samples);
    profile_.weight_table = std::move(tables_.weights);
    profile_.edges = std::move(tables_.edges);
    return std::move(profile_);
  }

 private:
  void load_names() {
    for (const native::File& file : tables_.files) files_.push_back(profile_.add_file(file.path));
    for (Module& module : tables_.modules) {
      if (module.address_kind > AddressKind::kBytecode)
        fail("it has a kind of address that is unknown here; upgrade dwell");
      modules_.push_back(profile_.add_module(std::move(module)));
    }
    for (Function& function : tables_.functions) {
      function.module = row_at(modules_, function.module);
      function.file = row_at(files_, function.file);
      if (function.language > Language::kGo) function.language = Language::kUnknown;
      functions_.push_back(profile_.add_function(std::move(function)));
    }
  }

  // A bare address is added only if a stack needs it, so that a whole file is never named again.
  void load_locations() {
    for (Location& location : tables_.locations) {
      location.function = row_at(functions_, location.function);
      location.file = row_at(files_, location.file);
      location.module = row_at(modules_, location.module);
      locations_.push_back(location.function != kNone ? profile_.add_location(location) : kNone);
    }
    replacements_.resize(locations_.size());
    for (const Replacement& replacement : tables_.replacements) {
      if (replacement.frames.size() > kMaxInlineDepth) {
        fail("an address has over {} inlined calls, which is the limit", kMaxInlineDepth);
      }
      row_at(replacements_, replacement.original) = &replacement.frames;
    }
  }

  LocationId location(LocationId stored) {
    LocationId& id = row_at(locations_, stored);
    if (id == kNone) id = profile_.add_location(tables_.locations[stored]);
    if (id == kNone) id = profile_.add_named_location(kUnknownFrame);
    return id;
  }

  // Outermost first. An edge's caller that was hidden becomes unknown.
  template <typename Visit>
  void for_each_frame(LocationId& stored, Visit visit) {
    const LocationId original = std::exchange(stored, kNone);
    const std::vector<LocationId>* frames = row_at(replacements_, original);
    if (frames == nullptr) return visit(location(original));
    expansion_.count_copied(frames->size() * Expansion::kFrameSize);
    for (const LocationId frame : *frames) visit(location(frame));
  }

  void load_stacks() {
    std::vector<StackId> stacks(1, kNone);
    stacks.reserve(tables_.stacks.size());
    for (size_t node = 1; node < tables_.stacks.size(); ++node) {
      StackId stack = row_at(stacks, tables_.stacks[node].parent);
      for_each_frame(tables_.stacks[node].location,
                     [&](LocationId frame) { stack = profile_.add_frame(stack, frame); });
      stacks.push_back(stack);
    }
    for (Sample& sample : tables_.samples) sample.stack = row_at(stacks, sample.stack);
  }

  native::Tables& tables_;
  Expansion expansion_;
  Profile profile_;
  // By the file's ids.
  std::vector<FileId> files_;
  std::vector<ModuleId> modules_;
  std::vector<FunctionId> functions_;
  std::vector<LocationId> locations_;
  std::vector<const std::vector<LocationId>*> replacements_;
};

}  // namespace

bool is_native(std::string_view head) { return head.starts_with(native::kMagic); }

Profile read_native(Input& input, const ReadOptions& /*options*/) {
  native::ChunkReader chunks(input);
  native::Tables tables;
  for (std::string message; !tables.has_ended && chunks.next(message);) native::decode_chunk(message, tables);
  if (tables.metrics.empty()) fail("it {} before its first samples", chunks.found_damage() ? "is damaged" : "ends");

  Profile profile = NativeLoader(tables, chunks.unpacked_size()).load();
  Recording& recording = profile.recording;
  if (chunks.found_damage()) {
    recording.notes.push_back(fmt::format("The file is damaged, and was read only up to byte {}.", chunks.offset()));
  } else if (tables.has_ended && !input.peek(1).empty()) {
    recording.notes.emplace_back("Data after the profile's end was not read; dwell merge joins profiles.");
  }
  if (!tables.has_ended) {
    recording.cut_short = true;
    for (const Sample& sample : profile.samples) recording.duration_ns = std::max(recording.duration_ns, sample.time);
  }
  return profile;
}

}  // namespace dwell
