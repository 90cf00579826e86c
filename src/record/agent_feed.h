#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "record/address_space.h"
#include "record/collector.h"
#include "record/extension.h"
#include "record/stack_builder.h"
#include "record/tick_ledger.h"
#include "wire/ring_reader.h"

namespace dwell {

// Reads the agents' records into the profile. It trusts none of them.
class AgentFeed {
 public:
  // Called for a process that no agent will sample. The process waits until this returns.
  using Handover = std::function<void(int pid, wire::Entry entry, std::string_view path)>;

  AgentFeed(wire::Ring& ring, Collector& collector, std::span<const std::unique_ptr<Extension>> extensions,
            Handover handover)
      : reader_(ring), collector_(collector), extensions_(extensions), handover_(std::move(handover)) {}

  void drain();
  // Call these before the collector's flush, and at the end.
  void settle();
  void close();

  // Processes that have been heard of. The caller removes those that it finds to have ended.
  std::set<int>& pids() { return pids_; }
  // On CLOCK_MONOTONIC.
  int64_t last_heard_ns() const { return last_heard_ns_; }

  // These are for extensions. Threads and processes go by the agent's serial numbers.
  // The sample for a record's stack; nothing if the record is unsound or an extension leaves it out.
  std::optional<Sample> read_stack(const wire::StackHeader& header, std::span<const uint64_t> addresses);
  // An unnamed location; its module is a JIT's if the address is in no known file.
  std::optional<Location> locate(uint32_t thread, uint64_t address);
  // Null for a process that has not announced itself, or ended long ago.
  AddressSpace* code_of(uint32_t process);
  // 0 for a thread that has not announced itself, or has ended.
  uint32_t process_of(uint32_t thread);
  ThreadId id_of(uint32_t thread);

 private:
  struct ProcessState {
    ProcessId id = kNone;
    int pid = 0;
    uint32_t serial = 0;
    int64_t start_cost_ns = 0;  // Waiting for its first thread.
    AddressSpace code;
  };

  struct ThreadState {
    ProcessState* process = nullptr;
    ThreadId id = kNone;
    AddressSpace unloadable_code;
    StackBuilder stack;
    std::optional<Sample> last_sample;
  };

  void accept(const wire::RecordView& view);
  void on_process(const wire::ProcessRecord& record, std::string_view path);
  void on_mapping(const wire::MappingRecord& record, std::string_view path);
  void on_thread(const wire::ThreadRecord& record);
  void on_child(const wire::ChildRecord& record, std::string_view path);
  void on_sample(const wire::SampleRecord& record, std::span<const uint64_t> addresses);
  Location locate(const ThreadState& thread, uint64_t address);
  void carry_stacks(StackCarrier& carrier);
  void forget_ended_processes();

  wire::RingReader reader_;
  Collector& collector_;
  std::span<const std::unique_ptr<Extension>> extensions_;
  Handover handover_;
  TickLedger ticks_;
  std::map<uint32_t, ProcessState> processes_;
  size_t processes_after_forgetting_ = 0;
  std::unordered_map<uint32_t, ThreadState> threads_;
  std::map<int, int64_t> sampled_before_exec_;
  std::set<int> pids_;
  std::set<wire::Trigger> triggers_;
  uint64_t rejected_ = 0;
  uint64_t losses_reported_ = 0;
  int64_t last_heard_ns_ = 0;
  StackKeeper keeper_ = collector_.keep_stacks([this](StackCarrier& carrier) { carry_stacks(carrier); });
};

}  // namespace dwell
