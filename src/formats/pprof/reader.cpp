#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/expansion.h"
#include "formats/frames.h"
#include "formats/limits.h"
#include "formats/pprof/fields.h"
#include "formats/protobuf.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"
#include "symbolize/namesakes.h"

namespace dwell::pprof {
namespace {

// The numbers in fields 1 to `Last` of a message, by field.
template <uint32_t Last>
std::array<uint64_t, Last + 1> numbers_of(std::string_view message) {
  std::array<uint64_t, Last + 1> numbers = {};
  for (ProtobufFields fields(message); fields.next();) {
    if (fields.tag() <= Last) numbers[fields.tag()] = fields.number();
  }
  return numbers;
}

// Ids may be any numbers, but nearly always count up from 1.
template <typename Value>
class ById {
 public:
  void add(uint64_t id, Value value) {
    if (id == dense_.size() + 1) return dense_.push_back(value);
    sparse_[id] = value;
  }

  const Value& at(uint64_t id, const char* what) const {
    if (id - 1 < dense_.size()) return dense_[id - 1];
    const auto found = sparse_.find(id);
    if (found == sparse_.end()) fail("it refers to {} {}, which it does not hold", what, id);
    return found->second;
  }

 private:
  std::vector<Value> dense_;
  std::map<uint64_t, Value> sparse_;
};

class Reader {
 public:
  explicit Reader(std::string_view message) : message_(message), expansion_(message.size()) {}

  // Fields come in any order, so each kind takes a pass, after the kinds that it refers to.
  Profile read() && {
    each(ProfileField::kString, [&](std::string_view text) { strings_.push_back(text); });
    read_header();
    each(ProfileField::kMapping, [&](std::string_view mapping) { read_mapping(mapping); });
    each(ProfileField::kFunction, [&](std::string_view function) { read_function(function); });
    demangle_functions(functions_, profile_);
    each(ProfileField::kLocation, [&](std::string_view location) { read_location(location); });
    each(ProfileField::kSample, [&](std::string_view sample) { read_sample(sample); });
    return std::move(profile_);
  }

 private:
  struct Mapping {
    ModuleId module = kNone;
    uint64_t bias = 0;
  };

  struct Frames {
    uint32_t first = 0;  // In frames_.
    uint32_t count = 0;
  };

  template <typename Visit>
  void each(uint32_t tag, Visit visit) {
    for (ProtobufFields fields(message_); fields.next();) {
      if (fields.tag() == tag) visit(fields.bytes());
    }
  }

  std::string text(uint64_t index) {
    if (index >= strings_.size()) fail("it refers to string {}, which it does not hold", index);
    expansion_.count_copied(strings_[index].size());
    return std::string(strings_[index]);
  }

  void read_header() {
    std::string default_type;
    std::string period_unit;
    for (ProtobufFields fields(message_); fields.next();) {
      const uint32_t tag = fields.tag();
      if (tag == ProfileField::kSampleType) read_sample_type(fields.bytes());
      if (tag == ProfileField::kTime) profile_.recording.start_unix_ns = fields.number();
      if (tag == ProfileField::kDuration) profile_.recording.duration_ns = fields.number();
      if (tag == ProfileField::kPeriodType) period_unit = text(numbers_of<2>(fields.bytes())[TypeField::kUnit]);
      if (tag == ProfileField::kPeriod) period_ = fields.number();
      if (tag == ProfileField::kDefaultSampleType) default_type = text(fields.number());
      if (tag == ProfileField::kComment) {
        fields.each_number([&](uint64_t comment) { profile_.recording.notes.push_back(text(comment)); });
      }
    }
    const std::vector<Metric>& metrics = profile_.metrics;
    if (metrics.empty()) fail("it has no sample types");
    const auto column_of = [&](std::string_view name) -> size_t {
      return std::ranges::find(metrics, name, &Metric::name) - metrics.begin();
    };
    profile_.metric = std::min(column_of(default_type), metrics.size() - 1);
    count_column_ = column_of(kSampleCountType);
    if (unit_named(period_unit).unit != profile_.unit() || period_ <= 1) period_ = INT64_MAX;
  }

  void read_sample_type(std::string_view message) {
    const auto type = numbers_of<2>(message);
    const ScaledUnit unit = unit_named(text(type[TypeField::kUnit]));
    profile_.metrics.push_back({text(type[TypeField::kName]), unit.unit});
    scales_.push_back(unit.scale);
    check_metric_count(scales_.size());
  }

  void read_mapping(std::string_view message) {
    using F = MappingField;
    const auto mapping = numbers_of<F::kBuildId>(message);
    const bool is_linked = mapping[F::kStart] == 0 && (mapping[F::kLimit] == kAllMemory || mapping[F::kLimit] == 0);
    Module module = {.path = text(mapping[F::kPath]), .build_id = text(mapping[F::kBuildId])};
    module.address_kind = is_linked ? AddressKind::kLinked : AddressKind::kFileOffset;
    if (profile_.modules().size() == 1 && !contains(module.path, ".so")) program_ = module.path;
    module.is_program = module.path == program_;
    mappings_.add(mapping[F::kId], {profile_.add_module(std::move(module)), mapping[F::kStart] - mapping[F::kOffset]});
  }

  void read_function(std::string_view message) {
    using F = FunctionField;
    const auto function = numbers_of<F::kStartLine>(message);
    function_indices_.add(function[F::kId], functions_.size());
    std::string name = text(function[function[F::kName] != 0 ? F::kName : F::kSystemName]);
    if (name.empty()) name = kUnknownFrame;
    functions_.push_back({.name = std::move(name),
                          .file = profile_.add_file(text(function[F::kFile])),
                          .line = static_cast<uint32_t>(function[F::kStartLine])});
    function_ids_.push_back(kNone);
  }

  FunctionId function_in(ModuleId module, size_t index) {
    if (function_ids_[index] == kNone || functions_[index].module != module) {
      functions_[index].module = module;
      expansion_.count_copied(functions_[index].name.size());
      function_ids_[index] = profile_.add_function(functions_[index]);
    }
    return function_ids_[index];
  }

  void read_location(std::string_view message) {
    using F = LocationField;
    const auto numbers = numbers_of<F::kAddress>(message);
    const Mapping mapping = numbers[F::kMapping] != 0 ? mappings_.at(numbers[F::kMapping], "mapping") : Mapping();
    Location location = {.module = mapping.module};
    if (numbers[F::kAddress] != 0) location.address = numbers[F::kAddress] - mapping.bias;

    lines_.clear();
    for (ProtobufFields fields(message); fields.next();) {
      if (fields.tag() == F::kLine) lines_.push_back(fields.bytes());
      if (lines_.size() > kMaxInlineDepth) fail("a location has over {} lines, which is the limit", kMaxInlineDepth);
    }
    const uint32_t first = frames_.size();
    for (size_t index = 0; index < lines_.size(); ++index) {
      const auto line = numbers_of<LineField::kLine>(lines_[index]);
      if (line[LineField::kFunction] == 0) continue;
      const size_t function = function_indices_.at(line[LineField::kFunction], "function");
      location.function = function_in(mapping.module, function);
      location.file = functions_[function].file;
      location.line = line[LineField::kLine];
      location.inlined = index + 1 < lines_.size();
      frames_.push_back(profile_.add_location(location));
    }
    if (frames_.size() == first) {
      frames_.push_back(location.address != 0 ? profile_.add_location(location)
                                              : profile_.add_named_location(kUnknownFrame));
    }
    locations_.add(numbers[F::kId], {first, static_cast<uint32_t>(frames_.size() - first)});
  }

  struct Labels {
    Process process;
    int64_t tid = 0;
    std::string thread;
    bool waiting = false;
  };

  void read_label(std::string_view message, Labels& labels) {
    const auto label = numbers_of<LabelField::kNumber>(message);
    const std::string key = text(label[LabelField::kKey]);
    const std::string value = text(label[LabelField::kText]);
    const int64_t number = parse_count(value).value_or(label[LabelField::kNumber]);
    if (key == "pid") labels.process.pid = number;
    if (key == "process") labels.process.name = value;
    if (key == "origin") labels.process.origin = value;
    if (key == "tid" || key == "thread_id" || key == "thread id") labels.tid = number;
    if (key == "thread" || key == "thread_name" || key == "thread name") labels.thread = value;
    if (key == "state") labels.waiting = value == "waiting";
  }

  void read_sample(std::string_view message) {
    stack_.clear();
    values_.clear();
    Labels labels;
    for (ProtobufFields fields(message); fields.next();) {
      if (fields.tag() == SampleField::kLabel) read_label(fields.bytes(), labels);
      if (fields.tag() == SampleField::kLocations) {
        fields.each_number([&](uint64_t id) {
          const Frames frames = locations_.at(id, "location");
          for (uint32_t frame = 0; frame < frames.count; ++frame) stack_.push_back(frames_[frames.first + frame]);
          if (stack_.size() > kMaxStackDepth) check_depth(stack_.size());
        });
      } else if (fields.tag() == SampleField::kValues) {
        fields.each_number([&](uint64_t value) {
          if (values_.size() == scales_.size()) fail("a sample has more values than there are sample types");
          values_.push_back(scaled_weight(value, scales_[values_.size()]));
        });
      }
    }
    if (values_.size() < scales_.size()) fail("a sample has fewer values than there are sample types");
    expansion_.count_copied(stack_.size() * Expansion::kFrameSize);
    Sample sample = {.stack = stacks_.add_leaf_first(stack_), .waiting = labels.waiting};
    sample.thread = threads_.add(labels.process, labels.tid, labels.thread);
    sample.count = count_column_ < values_.size() ? values_[count_column_]
                                                  : std::max<int64_t>(1, values_[profile_.metric] / period_);
    profile_.add_sample(sample, values_);
  }

  std::string_view message_;
  Expansion expansion_;
  Profile profile_;
  WholeStacks stacks_{profile_};
  ThreadTable threads_{profile_};

  std::vector<std::string_view> strings_;
  std::vector<int64_t> scales_;
  size_t count_column_ = 0;
  int64_t period_ = 0;
  std::optional<std::string> program_;
  ById<Mapping> mappings_;
  ById<size_t> function_indices_;
  std::vector<Function> functions_;
  std::vector<FunctionId> function_ids_;
  ById<Frames> locations_;
  std::vector<LocationId> frames_;  // Of each location, innermost first.

  // Kept for their memory.
  std::vector<std::string_view> lines_;
  std::vector<LocationId> stack_;
  std::vector<int64_t> values_;
};

}  // namespace
}  // namespace dwell::pprof

namespace dwell {

// There is no magic number: the bytes must not be text, and must parse as the fields of a profile.
bool is_pprof(std::string_view head) {
  if (std::ranges::none_of(head, [](unsigned char c) { return c < '\t'; })) return false;
  int fields_seen = 0;
  try {
    for (ProtobufFields fields(head); fields.next(); ++fields_seen) {
      if (fields.tag() > pprof::ProfileField::kLast) return false;
      if (fields.tag() <= pprof::ProfileField::kString) fields.bytes();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fields_seen >= 2;
  } catch (const protozero::exception&) {
    return false;
  }
  return fields_seen >= 2;
}

Profile read_pprof(Input& input, const ReadOptions& /*options*/) { return pprof::Reader(input.rest()).read(); }

}  // namespace dwell
