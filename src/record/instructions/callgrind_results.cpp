#include "record/instructions/callgrind_results.h"

#include <algorithm>
#include <map>

#include "analysis/merge.h"
#include "symbolize/symbolize.h"

namespace dwell {
namespace {

// Names the functions of all dumps at once, so that namesakes are told apart in one way.
class FunctionNames {
 public:
  explicit FunctionNames(std::span<const Profile> dumps) {
    for (const Profile& dump : dumps) {
      std::vector<LocationId>& places = places_.emplace_back(dump.functions().size());
      for (const Location& location : dump.locations()) {
        if (places[location.function] != kNone || location.module == kNone || location.address == 0) continue;
        const ModuleId module = scratch_.add_module(dump.modules()[location.module]);
        places[location.function] = scratch_.add_location({.module = module, .address = location.address});
      }
    }
    named_.resize(scratch_.locations().size());
    for (const auto& [original, frames] : name_addresses(scratch_, {})) {
      named_[original] = scratch_.locations()[frames.front()].function;
    }
  }

  // For import_stacks(). A function whose file is gone keeps callgrind's name.
  std::vector<FunctionId> add_to(Profile& target, size_t dump) const {
    std::vector<FunctionId> functions;
    for (const LocationId place : places_[dump]) {
      Function function = scratch_.functions()[named_[place]];
      if (place == kNone || function.name.starts_with('[')) {
        functions.push_back(kNone);
        continue;
      }
      function.module = target.add_module(scratch_.modules()[function.module]);
      function.file = target.add_file(scratch_.files()[function.file]);
      functions.push_back(target.add_function(std::move(function)));
    }
    return functions;
  }

 private:
  Profile scratch_;
  std::vector<std::vector<LocationId>> places_;  // For each function of each dump, an address in it.
  std::vector<FunctionId> named_;                // By that location.
};

}  // namespace

void add_callgrind_results(Profile& target, std::span<const Profile> dumps) {
  const FunctionNames names(dumps);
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
    const ImportedIds ids = import_stacks(target, dump, names.add_to(target, index));
    for (size_t sample = 0; sample < dump.samples.size(); ++sample) {
      target.add_sample({.stack = ids.stacks[dump.samples[sample].stack], .thread = thread->second, .count = 0},
                        dump.weights(sample));
    }
    for (const CallEdge& edge : dump.edges) {
      target.edges.push_back({ids.locations[edge.caller], ids.functions[edge.callee], edge.calls, edge.inclusive});
    }
  }
}

}  // namespace dwell
