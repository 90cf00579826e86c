#include "record/collector.h"

#include <fcntl.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "record/clock.h"

namespace dwell {

Collector::Collector(Descriptor file, const std::string& path) : Collector() { writer_.emplace(std::move(file), path); }

Collector::Collector() : started_ns_(now_ns()), flushed_ns_(started_ns_) {
  profile_.metrics = {{"cpu", Unit::kNanoseconds}};
  profile_.recording.start_unix_ns = now_ns(CLOCK_REALTIME);
}

ProcessId Collector::add_process(int64_t pid, std::string_view name) {
  profile_.processes.push_back({.pid = pid, .name = valid_utf8(std::string(name))});
  return latest_by_pid_[pid] = profile_.processes.size() - 1;
}

ProcessId Collector::find_or_add_process(int64_t pid, const std::string& name) {
  const ProcessId latest = latest_by_pid_[pid];
  return latest != kNone && profile_.processes[latest].name == valid_utf8(name) ? latest : add_process(pid, name);
}

ThreadId Collector::add_thread(ProcessId process, int64_t tid, std::string_view name) {
  profile_.threads.push_back({process, tid, valid_utf8(std::string(name))});
  return profile_.threads.size() - 1;
}

ModuleId Collector::add_module(Module module, const std::string& open_path) {
  // Descriptors must be left for naming. Past this, a file is opened again by its path.
  constexpr size_t kMostOpenModules = 200;
  const std::string path = open_path.empty() ? module.path : open_path;
  const ModuleId id = profile_.add_module(std::move(module));
  if (path.starts_with('/') && !open_modules_.contains(id) && open_modules_.size() < kMostOpenModules) {
    if (Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)}) open_modules_[id] = std::move(file);
  }
  return id;
}

ModuleId Collector::jit_module(int64_t pid) { return profile_.add_module({fmt::format("/tmp/perf-{}.map", pid)}); }

void Collector::add_note(const std::string& note) {
  std::vector<std::string>& notes = profile_.recording.notes;
  if (std::ranges::count(notes, note) == 0) notes.push_back(note);
}

void Collector::add_time(const Sample& sample, int64_t ns) {
  if (!measures_time()) return;
  // Only a program that writes nonsense in the ring gets here, and its file must still open.
  if (ns > INT64_MAX / 2 - time_added_) {
    ++profile_.recording.dropped_samples;
    return;
  }
  profile_.add_sample(sample, ns);
  time_added_ += ns;
}

void Collector::add_labelled_time(std::string_view label, ThreadId thread, int64_t ns) {
  if (ns <= 0 || !measures_time()) return;
  const StackId stack = profile_.add_frame(kNone, profile_.add_named_location(label));
  add_time({.stack = stack, .thread = thread, .time = elapsed(now_ns()), .count = 0}, ns);
}

bool Collector::is_flush_due() const { return now_ns() - flushed_ns_ >= kSecond / 2; }

void Collector::flush() {
  flushed_ns_ = now_ns();
  if (!writer_) return;
  try {
    if (!write_failure_) writer_->append(profile_);
  } catch (const Error&) {
    write_failure_ = std::current_exception();
  }
  if (on_flush) on_flush(profile_);
  profile_.samples.clear();
  profile_.weight_table.clear();
  profile_.edges.clear();
  // What is carried is written again, so a large part waits until it is the lesser part.
  if (profile_.stacks().size() > 2 * carried_stacks_ + kStacksBetweenRestarts) restart_stacks();
}

void Collector::restart_stacks() {
  StackCarrier carrier(profile_);
  writer_->restart_stacks();
  for (const auto& carry_all : keepers_) carry_all(carrier);
  carried_stacks_ = profile_.stacks().size();
}

SymbolizeOptions Collector::open_files() const {
  SymbolizeOptions options;
  for (const auto& [module, file] : open_modules_) options.open_paths[module] = fmt::format("/dev/fd/{}", file.get());
  return options;
}

void Collector::finish() {
  // The samples are safe before any binary is read.
  flush();
  if (write_failure_) std::rethrow_exception(write_failure_);
  const std::vector<Replacement> names = name_addresses(profile_, open_files());
  std::vector<FunctionId> function_at(profile_.locations().size());
  for (const auto& [original, frames] : names) {
    if (!frames.empty()) function_at[original] = profile_.locations()[frames.front()].function;
  }
  for (const auto& [ends, calls] : calls_) profile_.edges.push_back({ends.first, function_at[ends.second], calls});
  writer_->finish(profile_, names);
}

Profile Collector::take_named_profile() {
  replace_locations(profile_, name_addresses(profile_, open_files()));
  return std::move(profile_);
}

}  // namespace dwell
