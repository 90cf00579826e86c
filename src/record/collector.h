#pragma once

#include <exception>
#include <functional>
#include <map>
#include <optional>

#include "base/descriptor.h"
#include "formats/native_writer.h"
#include "profile/profile.h"
#include "record/stack_keeper.h"
#include "symbolize/symbolize.h"

namespace dwell {

// Where every sampler puts what it finds. It keeps the tables, and passes samples on to the file twice a second.
// A failure to write is held back until finish(), so that it never disturbs the program.
class Collector {
 public:
  // Keeps everything in memory, for take_named_profile().
  Collector();
  // Throws Error if the file cannot be written at all.
  Collector(Descriptor file, const std::string& path);

  Profile& profile() { return profile_; }
  // For Sample::time, from a reading of CLOCK_MONOTONIC.
  int64_t elapsed(int64_t monotonic_ns) const { return std::max<int64_t>(0, monotonic_ns - started_ns_); }

  ProcessId add_process(int64_t pid, std::string_view name);
  ProcessId find_or_add_process(int64_t pid, const std::string& name);
  ThreadId add_thread(ProcessId process, int64_t tid, std::string_view name);
  // Holds the file open, from `open_path` if given, so that its names outlast a rebuild or its deletion.
  ModuleId add_module(Module module, const std::string& open_path = {});
  // The module for a process's code that is in no file.
  ModuleId jit_module(int64_t pid);
  void add_note(const std::string& note);

  // The two after this do nothing in a mode that has set other metrics.
  bool measures_time() const { return profile_.metrics.size() == 1 && profile_.unit() == Unit::kNanoseconds; }
  void add_time(const Sample& sample, int64_t ns);
  // Time that was measured outright, under one of dwell's labels.
  void add_labelled_time(std::string_view label, ThreadId thread, int64_t ns);
  int64_t time_added() const { return time_added_; }

  // Counted calls of the function that starts at `entry`, which becomes known only when the addresses are named.
  void add_calls(LocationId caller, LocationId entry, uint64_t calls) { calls_[{caller, entry}] += calls; }

  // Sees each batch of samples, unnamed, before it is cleared.
  std::function<void(const Profile&)> on_flush;
  SymbolizeOptions open_files() const;

  StackKeeper keep_stacks(std::function<void(StackCarrier&)> carry_all) { return {keepers_, std::move(carry_all)}; }
  // The stack tree starts afresh when it has grown by this many nodes.
  static constexpr size_t kStacksBetweenRestarts = 250'000;

  bool is_flush_due() const;
  void flush();
  // Names the addresses and ends the file. Throws Error if any write has failed.
  void finish();
  Profile take_named_profile();

 private:
  void restart_stacks();

  Profile profile_;
  std::optional<NativeWriter> writer_;
  std::map<int64_t, ProcessId> latest_by_pid_;
  std::exception_ptr write_failure_;
  std::map<ModuleId, Descriptor> open_modules_;
  std::map<std::pair<LocationId, LocationId>, uint64_t> calls_;
  StackKeeper::List keepers_;
  size_t carried_stacks_ = 0;
  int64_t started_ns_;
  int64_t flushed_ns_;
  int64_t time_added_ = 0;
};

}  // namespace dwell
