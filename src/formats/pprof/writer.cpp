#include <algorithm>
#include <numeric>
#include <optional>
#include <protozero/pbf_writer.hpp>
#include <unordered_map>

#include "base/gzip.h"
#include "base/text.h"
#include "formats/frames.h"
#include "formats/pprof/fields.h"
#include "formats/pprof/parts.h"
#include "formats/writers.h"

namespace dwell::pprof {
namespace {

// A server takes profiles with the same labels and millisecond to be copies of one.
constexpr int64_t kPartSpacingNs = 1'000'000;

// In pprof one location is an address, with every call that is inlined there.
class InlineGroups {
 public:
  explicit InlineGroups(const Profile& profile) : of_node_(profile.stacks().size()), above_(of_node_.size()) {
    std::unordered_map<uint64_t, uint32_t> ids;
    for (StackId node = 1; node < of_node_.size(); ++node) {
      const auto [parent, location] = profile.stacks()[node];
      const Location& frame = profile.locations()[location];
      const bool joins = frame.inlined && parent != kNone && profile.location_of(parent).address == frame.address &&
                         profile.location_of(parent).module == frame.module;
      const uint64_t outer = joins ? of_node_[parent] : 0;
      of_node_[node] = ids.try_emplace(outer << 32 | location, ids.size() + 1).first->second;
      above_[node] = joins ? above_[parent] : parent;
    }
    count_ = ids.size() + 1;
  }

  size_t count() const { return count_; }
  uint32_t of(StackId node) const { return of_node_[node]; }
  // The innermost node of the calling group.
  StackId above(StackId node) const { return above_[node]; }

 private:
  std::vector<uint32_t> of_node_;
  std::vector<StackId> above_;
  size_t count_ = 0;
};

const char* unit_name(Unit unit) {
  return unit == Unit::kNanoseconds ? "nanoseconds" : unit == Unit::kBytes ? "bytes" : "count";
}

// One message. Each string, function and location goes in when it is first needed, so the size is always known.
class Part {
 public:
  Part(const Profile& profile, const InlineGroups& groups, const PprofLimits& limits, bool with_counts, int index)
      : profile_(profile),
        groups_(groups),
        limits_(limits),
        mappings_(profile.modules().size()),
        functions_(profile.functions().size()),
        locations_(groups.count()) {
    string_id("");
    if (with_counts) add_type(ProfileField::kSampleType, {std::string(kSampleCountType), Unit::kCount});
    for (const Metric& metric : profile.metrics) add_type(ProfileField::kSampleType, metric);
    const Metric& shown = profile.metrics[profile.metric];
    add_type(ProfileField::kPeriodType, shown.unit == Unit::kBytes ? Metric{"space", Unit::kBytes} : shown);
    add_number(ProfileField::kPeriod, 1);
    add_number(ProfileField::kDefaultSampleType, string_id(shown.name));
    add_number(ProfileField::kTime, profile.recording.start_unix_ns + index * kPartSpacingNs);
    add_number(ProfileField::kDuration, profile.recording.duration_ns);
    for (const std::string& note : profile.recording.notes) add_number(ProfileField::kComment, string_id(note));
    // The first mapping is taken to be the program's.
    const auto program = std::ranges::find_if(profile.modules(), &Module::is_program);
    if (program != profile.modules().end()) mapping_id(program - profile.modules().begin());
  }

  const std::string& bytes() const { return bytes_; }
  bool is_full() const { return samples_ >= limits_.samples || bytes_.size() >= limits_.bytes / 2; }

  void add_sample(const Sample& sample, const std::vector<int64_t>& values) {
    std::vector<uint64_t> stack;
    for (StackId node = sample.stack; node != kNone; node = groups_.above(node)) {
      if ((stack.size() + 1 >= limits_.depth && groups_.above(node) != kNone) ||
          bytes_.size() >= limits_.bytes / 8 * 7) {
        stack.push_back(incomplete_location_id());
        break;
      }
      stack.push_back(location_id(node));
    }
    std::string message;
    protozero::pbf_writer fields(message);
    fields.add_packed_uint64(SampleField::kLocations, stack.begin(), stack.end());
    fields.add_packed_int64(SampleField::kValues, values.begin(), values.end());
    add_labels(sample, fields);
    add_bytes(ProfileField::kSample, message);
    ++samples_;
  }

 private:
  using Numbers = std::initializer_list<std::pair<uint32_t, uint64_t>>;

  static std::string message_of(Numbers numbers) {
    std::string message;
    for (const auto& [field, number] : numbers) {
      if (number != 0) protozero::pbf_writer(message).add_uint64(field, number);
    }
    return message;
  }

  void add_number(uint32_t field, uint64_t number) { protozero::pbf_writer(bytes_).add_uint64(field, number); }
  void add_bytes(uint32_t field, const std::string& bytes) { protozero::pbf_writer(bytes_).add_bytes(field, bytes); }

  uint64_t string_id(std::string_view text) {
    return remember(strings_, text, [&] {
      add_bytes(ProfileField::kString, valid_utf8(std::string(text.substr(0, limits_.bytes / 128))));
      return strings_.size();
    });
  }

  void add_type(uint32_t field, const Metric& metric) {
    add_bytes(field, message_of({{TypeField::kName, string_id(metric.name)},
                                 {TypeField::kUnit, string_id(unit_name(metric.unit))}}));
  }

  void add_labels(const Sample& sample, protozero::pbf_writer& fields) {
    const auto add = [&](std::string_view key, std::string_view text, int64_t number = 0) {
      if (text.empty() && number == 0) return;
      fields.add_bytes(SampleField::kLabel, message_of({{LabelField::kKey, string_id(key)},
                                                        {LabelField::kText, string_id(text)},
                                                        {LabelField::kNumber, number}}));
    };
    const Thread& thread = profile_.threads[sample.thread];
    const Process& process = profile_.processes[thread.process];
    add("origin", process.origin);
    add("process", process.name);
    add("pid", "", process.pid);
    add("thread", thread.name);
    add("tid", "", thread.tid);
    add("region", profile_.regions[sample.region].name);
    add("state", sample.waiting ? "waiting" : "");
  }

  uint64_t mapping_id(ModuleId id) {
    using F = MappingField;
    if (id == kNone || mappings_[id] != 0) return mappings_[id];
    const Module& module = profile_.modules()[id];
    const uint64_t limit = module.address_kind == AddressKind::kLinked ? kAllMemory : kAllMemory / 2;
    mappings_[id] = ++mapping_count_;
    add_bytes(ProfileField::kMapping, message_of({{F::kId, mappings_[id]},
                                                  {F::kLimit, limit},
                                                  {F::kPath, string_id(module.path)},
                                                  {F::kBuildId, string_id(module.build_id)},
                                                  {F::kHasFunctions, 1},
                                                  {F::kHasFiles, 1},
                                                  {F::kHasLines, 1},
                                                  {F::kHasInlines, 1}}));
    return mappings_[id];
  }

  // With no system name, pprof leaves the name as it is.
  uint64_t add_function(const Function& function, FileId file) {
    using F = FunctionField;
    add_bytes(ProfileField::kFunction, message_of({{F::kId, ++function_count_},
                                                   {F::kName, string_id(function.name)},
                                                   {F::kFile, string_id(profile_.files()[file])},
                                                   {F::kStartLine, function.line}}));
    return function_count_;
  }

  // A line belongs to its function's file, so one from another file is left out.
  std::string line_message(const Location& location) {
    const Function& function = profile_.functions()[location.function];
    auto& [id, file] = functions_[location.function];
    if (id == 0) {
      file = function.file != kNone ? function.file : location.file;
      id = add_function(function, file);
    }
    return message_of({{LineField::kFunction, id}, {LineField::kLine, location.file == file ? location.line : 0}});
  }

  uint64_t location_id(StackId innermost) {
    using F = LocationField;
    uint32_t& id = locations_[groups_.of(innermost)];
    if (id != 0) return id;
    id = ++location_count_;
    const Location& location = profile_.location_of(innermost);
    const bool is_machine_code = profile_.modules()[location.module].address_kind != AddressKind::kBytecode;
    std::string message = message_of({{F::kId, id},
                                      {F::kMapping, mapping_id(location.module)},
                                      {F::kAddress, is_machine_code ? location.address : 0}});
    for (StackId node = innermost; node != groups_.above(innermost); node = profile_.stacks()[node].parent) {
      protozero::pbf_writer(message).add_bytes(F::kLine, line_message(profile_.location_of(node)));
    }
    add_bytes(ProfileField::kLocation, message);
    return id;
  }

  uint64_t incomplete_location_id() {
    if (incomplete_ != 0) return incomplete_;
    incomplete_ = ++location_count_;
    std::string message = message_of({{LocationField::kId, incomplete_}});
    const uint64_t function = add_function({.name = std::string(kIncompleteFrame)}, kNone);
    protozero::pbf_writer(message).add_bytes(LocationField::kLine, message_of({{LineField::kFunction, function}}));
    add_bytes(ProfileField::kLocation, message);
    return incomplete_;
  }

  const Profile& profile_;
  const InlineGroups& groups_;
  const PprofLimits& limits_;
  std::string bytes_;
  size_t samples_ = 0;

  // The ids in this message, by the profile's. 0 for what it does not hold yet.
  TextMap<uint64_t> strings_;
  std::vector<uint32_t> mappings_;
  std::vector<std::pair<uint32_t, FileId>> functions_;
  std::vector<uint32_t> locations_;
  uint32_t incomplete_ = 0;
  uint32_t mapping_count_ = 0;
  uint32_t function_count_ = 0;
  uint32_t location_count_ = 0;
};

}  // namespace
}  // namespace dwell::pprof

namespace dwell {

void encode_pprof(const Profile& profile, const PprofLimits& limits,
                  const std::function<void(const std::string&)>& take) {
  const auto key_of = [&](uint32_t index) {
    const Sample& sample = profile.samples[index];
    return std::tuple(sample.stack, sample.thread, sample.region, sample.waiting);
  };
  std::vector<uint32_t> order(profile.samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key_of);

  const bool with_counts = std::ranges::count(profile.metrics, pprof::kSampleCountType, &Metric::name) == 0;
  const pprof::InlineGroups groups(profile);
  std::optional<pprof::Part> part(std::in_place, profile, groups, limits, with_counts, 0);
  int parts = 1;
  std::vector<int64_t> values;
  for (size_t first = 0, next = 0; first < order.size(); first = next) {
    values.assign(profile.metrics.size(), 0);
    uint64_t count = 0;
    for (; next < order.size() && key_of(order[next]) == key_of(order[first]); ++next) {
      std::ranges::transform(values, profile.weights(order[next]), values.begin(), std::plus());
      count += profile.samples[order[next]].count;
    }
    if (with_counts) values.insert(values.begin(), count);
    if (first != 0 && part->is_full()) {
      take(part->bytes());
      part.emplace(profile, groups, limits, with_counts, parts++);
    }
    part->add_sample(profile.samples[order[first]], values);
  }
  take(part->bytes());
}

void write_pprof(const Profile& profile, Output& out) {
  encode_pprof(profile, {}, [&](const std::string& message) { out.write(gzip(message, 3)); });
}

}  // namespace dwell
