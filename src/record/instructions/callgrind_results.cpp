#include "record/instructions/callgrind_results.h"

#include <map>

#include "base/file_stamp.h"
#include "symbolize/symbolize.h"

namespace dwell {
namespace {

// Names the addresses of all dumps at once, so that namesakes are told apart in one way.
class AddressNames {
 public:
  explicit AddressNames(std::span<const Profile> dumps) {
    for (const Profile& dump : dumps) {
      std::vector<LocationId>& places = places_.emplace_back();
      for (const Location& location : dump.locations()) {
        const ModuleId module = names_.add_module(dump.modules()[location.module]);
        places.push_back(module == kNone ? kNone
                                         : names_.add_location({.module = module, .address = location.address}));
      }
    }
    named_.resize(names_.locations().size());
    for (const auto& [original, frames] : name_addresses(names_, {})) {
      // With no stacks, inlined code can only count as the function that holds it.
      Location& location = named_[original] = names_.locations()[frames.back()];
      location.function = names_.locations()[frames.front()].function;
      location.inlined = false;
      if (names_.functions()[location.function].name.starts_with('[')) location = {};
    }
  }

  const Profile& tables() const { return names_; }
  // Its function is kNone if its file could not be read.
  const Location& of(size_t dump, LocationId location) const { return named_[places_[dump][location]]; }

 private:
  Profile names_;
  std::vector<std::vector<LocationId>> places_;  // For each location of each dump.
  std::vector<Location> named_;                  // By place.
};

// Copies code from one profile's tables to another's, as it is asked for.
class CodeCopier {
 public:
  CodeCopier(Profile& target, const Profile& source)
      : target_(target), source_(source), functions_(source.functions().size()) {
    for (Module module : source.modules()) {
      // So that annotate does not show the code of a later build.
      const FileStamp stamp = stamp_of(module.path).value_or(FileStamp());
      module.file_size = stamp.size;
      module.modified_ns = stamp.modified_ns;
      modules_.push_back(target.add_module(std::move(module)));
    }
    for (const std::string& path : source.files()) files_.push_back(target.add_file(path));
  }

  FunctionId function(FunctionId id) {
    if (functions_[id] != kNone) return functions_[id];
    Function copy = source_.functions()[id];
    copy.module = modules_[copy.module];
    copy.file = files_[copy.file];
    return functions_[id] = target_.add_function(std::move(copy));
  }

  LocationId location(const Location& location) {
    return target_.add_location({function(location.function), files_[location.file], location.line,
                                 modules_[location.module], location.address});
  }

 private:
  Profile& target_;
  const Profile& source_;
  std::vector<ModuleId> modules_;
  std::vector<FileId> files_;
  std::vector<FunctionId> functions_;
};

// Callgrind takes code that has no symbol for part of the function that jumped to it. So one of its functions may hold
// several, and stands for the one that has its name, or else for one with any name.
std::vector<FunctionId> match_functions(const Profile& dump, size_t index, const AddressNames& names) {
  std::vector<FunctionId> matches(dump.functions().size());
  for (LocationId id = 1; id < dump.locations().size(); ++id) {
    const FunctionId theirs = dump.locations()[id].function;
    const auto likeness = [&](FunctionId ours) {
      const std::string& name = names.tables().functions()[ours].name;
      if (ours == kNone) return 0;
      if (name == dump.functions()[theirs].name) return 3;
      return name.find("+0x") == std::string::npos ? 2 : 1;
    };
    const FunctionId ours = names.of(index, id).function;
    if (ours != matches[theirs] && likeness(ours) > likeness(matches[theirs])) matches[theirs] = ours;
  }
  return matches;
}

}  // namespace

void add_callgrind_results(Profile& target, std::span<const Profile> dumps) {
  const AddressNames names(dumps);
  CodeCopier named_code(target, names.tables());
  std::map<std::pair<int64_t, std::string>, ThreadId> threads;
  for (size_t index = 0; index < dumps.size(); ++index) {
    const Profile& dump = dumps[index];
    if (dump.samples.empty() || dump.metrics != target.metrics) continue;
    target.recording.cut_short |= dump.recording.cut_short;
    const Process& process = dump.processes.back();
    const auto [thread, is_new] = threads.try_emplace({process.pid, process.name}, target.threads.size());
    if (is_new) {
      target.threads.push_back({static_cast<ProcessId>(target.processes.size()), process.pid, process.name});
      target.processes.push_back(process);
    }

    CodeCopier other_code(target, dump);
    const std::vector<FunctionId> functions = match_functions(dump, index, names);
    const auto place = [&](LocationId id) {
      Location named = names.of(index, id);
      named.function = functions[dump.locations()[id].function];
      return named.function != kNone ? named_code.location(named) : other_code.location(dump.locations()[id]);
    };
    for (size_t sample = 0; sample < dump.samples.size(); ++sample) {
      const StackId stack = target.add_frame(kNone, place(dump.stacks()[dump.samples[sample].stack].location));
      target.add_sample({.stack = stack, .thread = thread->second, .count = 0}, dump.weights(sample));
    }
    for (const CallEdge& edge : dump.edges) {
      const FunctionId named = functions[edge.callee];
      const FunctionId callee = named != kNone ? named_code.function(named) : other_code.function(edge.callee);
      target.edges.push_back({place(edge.caller), callee, edge.calls, edge.inclusive});
    }
  }
}

}  // namespace dwell
