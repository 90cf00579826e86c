#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "record/agent_feed.h"
#include "record/heap/code_roles.h"
#include "record/heap/ocaml_join.h"
#include "wire/heap_records.h"

namespace dwell {

// Turns the agent's walks, which end inside the agent, into the stacks that asked for each block.
class BlockStacks {
 public:
  BlockStacks(Profile& profile, CodeRoles& roles) : profile_(profile), roles_(roles) {}

  void expect_ocaml_block(const wire::OCamlFramesRecord& record, std::span<const uint64_t> frames);
  // Nothing for an unsound record, and for memory that the OCaml heap's own samples stand for.
  std::optional<Sample> read(const wire::AllocationRecord& record, std::span<const uint64_t> fresh, AgentFeed& feed);
  // Lets go of the threads that have ended.
  void settle(AgentFeed& feed);

 private:
  struct ThreadWalk {
    uint32_t thread = 0;
    std::vector<uint64_t> frames;  // Root first.
    size_t known_to_feed = 0;      // How many of them begin the last stack that the feed was given.
    std::vector<uint64_t> ocaml_frames;
    bool ends_with_debug_info = false;
  };

  CodeRole role_at(const ThreadWalk& walk, uint64_t address, AgentFeed& feed);
  size_t without_allocator(const ThreadWalk& walk, AgentFeed& feed);
  bool is_for_ocaml_heap(const ThreadWalk& walk, size_t depth, AgentFeed& feed);
  std::optional<Sample> read_ocaml(ThreadWalk& walk, const wire::StackHeader& header, AgentFeed& feed);
  static std::optional<Sample> submit(ThreadWalk& walk, wire::StackHeader header, const JoinedStack& stack,
                                      AgentFeed& feed);

  Profile& profile_;
  CodeRoles& roles_;
  std::unordered_map<uint32_t, ThreadWalk> walks_;
};

}  // namespace dwell
