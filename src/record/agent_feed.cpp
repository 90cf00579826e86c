#include "record/agent_feed.h"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/text.h"
#include "record/clock.h"
#include "unwind/unwinder.h"

namespace dwell {
namespace {

using wire::Trigger;

bool is_plausible_time(int64_t ns) { return ns >= 0 && ns < 100'000 * kSecond; }

template <typename Map>
auto* find_value(Map& map, uint32_t key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

}  // namespace

void AgentFeed::drain() {
  bool heard = false;
  reader_.drain([&](const wire::RecordView& view) {
    heard = true;
    accept(view);
  });
  if (heard) last_heard_ns_ = now_ns();
}

void AgentFeed::accept(const wire::RecordView& view) {
  if (const auto sample = view.as<wire::SampleRecord>()) {
    on_sample(*sample, view.words_after<wire::SampleRecord>());
  } else if (const auto thread = view.as<wire::ThreadRecord>()) {
    on_thread(*thread);
  } else if (const auto mapping = view.as<wire::MappingRecord>()) {
    on_mapping(*mapping, view.text_after<wire::MappingRecord>());
  } else if (const auto process = view.as<wire::ProcessRecord>()) {
    on_process(*process, view.text_after<wire::ProcessRecord>());
  } else if (const auto child = view.as<wire::ChildRecord>()) {
    on_child(*child, view.text_after<wire::ChildRecord>());
  } else if (std::ranges::none_of(extensions_, [&](const auto& extension) { return extension->accept(view, *this); })) {
    ++rejected_;
  }
}

void AgentFeed::on_process(const wire::ProcessRecord& record, std::string_view path) {
  ProcessState state = {collector_.add_process(record.pid, base_name(path)), record.pid, record.process};
  // A thread's clock runs on through exec.
  const auto before_exec = sampled_before_exec_.extract(record.pid);
  if (is_plausible_time(record.cpu_ns)) state.start_cost_ns = record.cpu_ns - (before_exec ? before_exec.mapped() : 0);
  if (const ProcessState* parent = find_value(processes_, record.forked_from)) state.code = parent->code;
  processes_[record.process] = std::move(state);
  pids_.insert(record.pid);
}

void AgentFeed::on_child(const wire::ChildRecord& record, std::string_view path) {
  pids_.insert(record.pid);
  if (record.entry != wire::Entry::kAgent) return handover_(record.pid, record.entry, path);
  if (record.sampled_cpu_ns > 0) sampled_before_exec_[record.pid] = record.sampled_cpu_ns;
}

void AgentFeed::on_mapping(const wire::MappingRecord& record, std::string_view path) {
  const std::string_view build_id(record.build_id.data(),
                                  std::min<size_t>(record.build_id_size, record.build_id.size()));
  const AddressKind kind = record.is_bytecode != 0 ? AddressKind::kBytecode : AddressKind::kLinked;
  const ModuleId module = path.empty() ? kNone
                                       : collector_.add_module({.path = std::string(path),
                                                                .build_id = to_hex(build_id),
                                                                .file_size = record.file_size,
                                                                .modified_ns = record.modified_ns,
                                                                .address_kind = kind,
                                                                .is_program = record.is_program != 0});
  if (ThreadState* thread = find_value(threads_, record.thread)) {
    thread->unloadable_code.map(record.start, record.end, record.bias, module);
  } else if (ProcessState* process = find_value(processes_, record.process); process != nullptr && record.thread == 0) {
    process->code.map(record.start, record.end, record.bias, module);
  }
}

void AgentFeed::on_thread(const wire::ThreadRecord& record) {
  ProcessState* process = find_value(processes_, record.process);
  if (process == nullptr) return;
  ThreadState& thread = threads_[record.thread];
  if (thread.process == nullptr) {
    thread = {process, collector_.add_thread(process->id, record.tid, {})};
    collector_.add_labelled_time("[process start]", thread.id, std::exchange(process->start_cost_ns, 0));
  }
  const std::string name(record.name.begin(), std::ranges::find(record.name, '\0'));
  collector_.profile().threads[thread.id].name = valid_utf8(name);
  if (collector_.measures_time()) triggers_.insert(record.trigger);
  if (is_plausible_time(record.unlocated_ns)) ticks_.add_unlocated(thread.id, record.unlocated_ns);
  if (record.ends != 0) threads_.erase(record.thread);
}

Location AgentFeed::locate(const ThreadState& thread, uint64_t address) {
  if (const auto location = thread.process->code.locate(address)) return *location;
  if (const auto location = thread.unloadable_code.locate(address)) return *location;
  return {.module = collector_.jit_module(thread.process->pid), .address = address};
}

std::optional<Location> AgentFeed::locate(uint32_t thread, uint64_t address) {
  const ThreadState* state = find_value(threads_, thread);
  return state != nullptr ? std::optional(locate(*state, address)) : std::nullopt;
}

AddressSpace* AgentFeed::code_of(uint32_t process) {
  ProcessState* state = find_value(processes_, process);
  return state != nullptr ? &state->code : nullptr;
}

uint32_t AgentFeed::process_of(uint32_t thread) {
  const ThreadState* state = find_value(threads_, thread);
  return state != nullptr ? state->process->serial : 0;
}

ThreadId AgentFeed::id_of(uint32_t thread) {
  const ThreadState* state = find_value(threads_, thread);
  return state != nullptr ? state->id : kNone;
}

std::optional<Sample> AgentFeed::read_stack(const wire::StackHeader& header, std::span<const uint64_t> addresses) {
  ThreadState* thread = find_value(threads_, header.thread);
  if (thread == nullptr || header.unchanged > thread->stack.depth() || header.stop >= kStopReasonCount ||
      header.time_ns < 0 || header.unchanged + addresses.size() > unwind::kMostFrames) {
    ++rejected_;
    return std::nullopt;
  }
  Profile& profile = collector_.profile();
  Sample sample = {.thread = thread->id, .time = collector_.elapsed(header.time_ns), .stop = StopReason{header.stop}};
  thread->stack.begin(profile, header.unchanged, sample.stop);
  for (const uint64_t address : addresses) thread->stack.add_callee(profile, locate(*thread, address));
  sample.stack = thread->stack.stack();
  for (const auto& extension : extensions_) {
    if (!extension->on_sample(sample, header, *this)) return std::nullopt;
  }
  return sample;
}

void AgentFeed::on_sample(const wire::SampleRecord& record, std::span<const uint64_t> addresses) {
  const std::optional<Sample> sample = read_stack(record.stack, addresses);
  ThreadState* thread = find_value(threads_, record.stack.thread);
  std::optional<Sample> previous = thread != nullptr ? std::exchange(thread->last_sample, sample) : std::nullopt;
  if (!sample) return;
  if (!std::ranges::all_of(std::array{record.weight_ns, record.unlocated_ns, record.last_pause_ns},
                           is_plausible_time)) {
    ++rejected_;
    return;
  }
  if (previous && record.last_pause_ns > 0) {
    previous->count = 0;
    collector_.add_time(*previous, record.last_pause_ns);
  }
  ticks_.add_unlocated(sample->thread, record.unlocated_ns);
  if (record.kind == wire::SampleKind::kTick) {
    ticks_.add_tick(*sample, record.weight_ns);
  } else if (record.kind == wire::SampleKind::kOverdue) {
    collector_.add_labelled_time("[signals blocked]", sample->thread, record.weight_ns);
  } else {
    collector_.add_time(*sample, record.weight_ns);
  }
}

void AgentFeed::carry_stacks(StackCarrier& carrier) {
  for (auto& [serial, thread] : threads_) {
    thread.stack.carry(carrier);
    if (thread.last_sample) carrier.carry(thread.last_sample->stack);
  }
}

// The latest stay, as a child may announce itself after its parent has ended.
void AgentFeed::forget_ended_processes() {
  constexpr size_t kLatest = 2000;
  if (processes_.size() < processes_after_forgetting_ + 2 * kLatest) return;
  std::set<uint32_t> ended;
  for (auto process = processes_.begin(), end = std::prev(processes_.end(), kLatest); process != end; ++process) {
    if (kill(process->second.pid, 0) != 0 && errno == ESRCH) ended.insert(process->first);
  }
  std::erase_if(threads_, [&](const auto& thread) { return ended.contains(thread.second.process->serial); });
  for (const uint32_t serial : ended) pids_.erase(processes_.extract(serial).mapped().pid);
  processes_after_forgetting_ = processes_.size() - kLatest;
}

void AgentFeed::settle() {
  forget_ended_processes();
  ticks_.settle(collector_);
  Recording& recording = collector_.profile().recording;
  const uint64_t losses = reader_.lost() + rejected_;
  recording.dropped_samples += losses - std::exchange(losses_reported_, losses);
  if (triggers_.empty()) return;
  recording.sampler = "thread CPU timers";
  if (triggers_.contains(Trigger::kPerf)) recording.sampler = "perf events";
  if (triggers_.contains(Trigger::kPerfAndTicks)) recording.sampler = "perf events and thread CPU timers";
}

void AgentFeed::close() {
  drain();
  for (const auto& extension : extensions_) extension->close(*this);
  settle();
  const bool some_on_ticks = triggers_.contains(Trigger::kTicks);
  ticks_.close(collector_, some_on_ticks ? "[unsampled]" : "[kernel]");
  if (!some_on_ticks) return;
  collector_.add_note(triggers_.size() == 1
                          ? "Perf events are not available here, so samples came only at the kernel's tick."
                          : "Descriptors ran short, so some threads were sampled only at the kernel's tick.");
}

}  // namespace dwell
