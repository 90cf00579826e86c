#include "record/calls/stubs.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

namespace dwell::calls {
namespace {

using wire::CallsBlock;
using wire::Edge;
using wire::Origin;
using wire::Patch;

constexpr uint8_t kJumpOpcode = 0xe9;
constexpr uint8_t kShortJumpOpcode = 0xeb;

class PlanWriter {
 public:
  explicit PlanWriter(std::span<const Window> windows) : windows_(windows), stubs_(sizeof(uint64_t), '\0') {
    for (const Window& window : windows) {
      for (const Detour& detour : window.detours) detoured_.insert(detour.reference.source);
    }
  }

  std::string write(uint32_t first_callee) {
    for (const Window& window : windows_) write_stub(window, first_callee++);
    for (const auto& [field, target] : links_) {
      const uint32_t distance = moved_to_.at(target) - (field + 4);
      std::memcpy(&stubs_[field], &distance, sizeof distance);
    }
    for (const Window& window : windows_) {
      for (const Detour& detour : window.detours) patch_branch(detour);
    }
    std::ranges::sort(jump_origins_, {}, &Origin::at);

    const auto count = [](const auto& table) { return static_cast<uint32_t>(table.size()); };
    const std::array header = {
        wire::PlanHeader{count(patches_), count(stub_origins_), count(jump_origins_), count(fixups_), count(stubs_)}};
    std::string plan;
    const auto append = [&](const auto&... tables) {
      (plan.append(reinterpret_cast<const char*>(tables.data()), tables.size() * sizeof tables[0]), ...);
    };
    append(header, patches_, stub_origins_, jump_origins_, fixups_, stubs_);
    return plan;
  }

 private:
  uint32_t here() const { return stubs_.size(); }
  void emit(std::initializer_list<uint8_t> bytes) { stubs_.append(bytes.begin(), bytes.end()); }
  void emit_word(uint32_t word) { stubs_.append(reinterpret_cast<const char*>(&word), sizeof word); }
  void mark(uint32_t address, Origin::Kind kind) { stub_origins_.push_back({here(), address, kind}); }

  // A displacement to the file's own code or data, with `rest` more bytes of the instruction after it.
  void emit_distance(uint32_t address, uint32_t rest = 0) {
    fixups_.push_back(here());
    emit_word(address - (here() + 4 + rest));
  }

  void emit_target(const Instruction& branch) {
    if (!detoured_.contains(branch.address)) return emit_distance(branch.target());
    links_.emplace_back(here(), branch.target());
    emit_word(0);
  }

  // Only the flags change, which no calling convention keeps. Returns where it is entered.
  uint32_t write_counter(uint32_t callee) {
    constexpr uint32_t kMissSize = 19;
    constexpr uint32_t kLookupSize = 50;
    constexpr uint32_t kFetchBlock = 16;
    stubs_.append(-(here() + kMissSize) % kFetchBlock, '\xcc');
    const uint32_t miss = here();
    const uint32_t entry = miss + kMissSize;
    const auto jump_if_missed = [&] { emit({0x75, static_cast<uint8_t>(miss - (here() + 2))}); };
    emit({0x41, 0xba});  // mov $callee, %r10d
    emit_word(callee);
    emit({0x4c, 0x8d, 0x1d});  // lea counted(%rip), %r11
    emit_word(entry + kLookupSize - (here() + 4));
    emit({0xff, 0x25});  // jmp *find_edge(%rip)
    emit_word(-(here() + 4));

    emit({0x4c, 0x89, 0x54, 0x24, 0xf8});  // mov %r10, -8(%rsp)
    emit({0x4c, 0x89, 0x5c, 0x24, 0xf0});  // mov %r11, -16(%rsp)
    emit({0x4c, 0x8b, 0x14, 0x24});        // mov (%rsp), %r10
    emit({0x45, 0x0f, 0xb7, 0xda});        // movzwl %r10w, %r11d
    emit({0x65, 0x46, 0x8b, 0x1c, 0x9d});  // mov %gs:buckets(, %r11, 4), %r11d
    emit_word(offsetof(CallsBlock, buckets) + 4 * (callee * CallsBlock::kBucketFactor & 0xffff));
    emit({0x65, 0x4d, 0x39, 0x53, offsetof(Edge, return_address)});  // cmp %r10, %gs:return_address(%r11)
    jump_if_missed();
    emit({0x65, 0x41, 0x81, 0x7b, offsetof(Edge, callee)});  // cmpl $callee, %gs:callee(%r11)
    emit_word(callee);
    jump_if_missed();
    emit({0x65, 0x49, 0xff, 0x43, offsetof(Edge, count)});  // incq %gs:count(%r11)
    // counted:
    emit({0x4c, 0x8b, 0x54, 0x24, 0xf8});  // mov -8(%rsp), %r10
    emit({0x4c, 0x8b, 0x5c, 0x24, 0xf0});  // mov -16(%rsp), %r11
    return entry;
  }

  void copy(const Instruction& instruction) {
    const uint32_t field = instruction.rip_relative ? instruction.modrm_offset + 1 : instruction.length;
    stubs_.append(instruction.bytes, instruction.bytes + field);
    if (!instruction.rip_relative) return;
    emit_distance(instruction.operand_address(), instruction.length - (field + 4));
    stubs_.append(instruction.bytes + field + 4, instruction.bytes + instruction.length);
  }

  // The callee must find the return address that it would have: collectors and exceptions go by it.
  void move_call(const Instruction& call) {
    emit({0x48, 0x89, 0x44, 0x24, 0xf0});  // mov %rax, -16(%rsp)
    emit({0x48, 0x8d, 0x05});              // lea return_address(%rip), %rax
    emit_distance(call.end());
    emit({0x48, 0x89, 0x44, 0x24, 0xf8});  // mov %rax, -8(%rsp)
    emit({0x48, 0x8b, 0x44, 0x24, 0xf0});  // mov -16(%rsp), %rax
    emit({0x48, 0x8d, 0x64, 0x24, 0xf8});  // lea -8(%rsp), %rsp
    mark(call.address, Origin::kPushed);
    if (call.is_direct_call()) {
      emit({kJumpOpcode});
      return emit_target(call);
    }
    constexpr char kCallToJump = 0x30;  // Turns the operation in ModRM from 2 into 4.
    const uint32_t modrm = here() + call.modrm_offset;
    copy(call);
    stubs_[modrm] ^= kCallToJump;
  }

  void move(const Instruction& instruction) {
    mark(instruction.address, Origin::kMoved);
    if (instruction.is_call()) return move_call(instruction);
    if (!instruction.is_branch()) return copy(instruction);
    if (instruction.is_conditional()) {
      emit({0x0f, static_cast<uint8_t>(0x80 | (instruction.opcode & 0xf))});
    } else {
      emit({kJumpOpcode});
    }
    emit_target(instruction);
  }

  void write_stub(const Window& window, uint32_t callee) {
    if (window.counts) mark(window.start(), Origin::kCounting);
    const uint32_t entry = window.counts ? write_counter(callee) : here();
    const Origin::Kind kind = window.counts ? Origin::kCounting : Origin::kMoved;
    for (const Instruction& instruction : window.moved) {
      if (!window.detours.empty()) moved_to_[instruction.address] = here();
      move(instruction);
    }
    if (!window.moved.back().ends_flow() && !window.moved.back().is_call()) {
      mark(window.end(), Origin::kMoved);
      emit({kJumpOpcode});
      emit_distance(window.end());
    }
    if (window.island != 0) {
      patches_.push_back({window.start(), kShortJumpOpcode, Patch::kByte});
      patch_short_distance(window.start() + kShortJump, window.island);
      jump_origins_.push_back({window.start(), window.start(), kind});
    }
    patch_jump({window.island != 0 ? window.island : window.start(), window.start(), kind}, entry);
  }

  void patch_short_distance(uint32_t branch_end, uint32_t target) {
    patches_.push_back({branch_end - 1, target - branch_end, Patch::kByte});
  }

  void patch_distance(uint32_t branch_end, uint32_t stub_offset) {
    patches_.push_back({branch_end - 4, stub_offset - branch_end, Patch::kDisplacementToStubs});
  }

  void patch_jump(const Origin& origin, uint32_t stub_offset) {
    patches_.push_back({origin.at, kJumpOpcode, Patch::kByte});
    patch_distance(origin.at + kLongJump, stub_offset);
    jump_origins_.push_back(origin);
  }

  void patch_branch(const Detour& detour) {
    const Reference& branch = detour.reference;
    const auto after = std::ranges::upper_bound(windows_, branch.source, {}, &Window::start);
    const bool has_moved = after != windows_.begin() && branch.source < std::prev(after)->end();
    if (has_moved) return;
    if (branch.kind == Reference::kLong) return patch_distance(branch.source_end(), moved_to_.at(branch.target));
    patch_short_distance(branch.source_end(), detour.island);
    patch_jump({detour.island, branch.target, Origin::kMoved}, moved_to_.at(branch.target));
  }

  std::span<const Window> windows_;
  std::unordered_set<uint32_t> detoured_;             // The addresses of branches that lead into a window.
  std::unordered_map<uint32_t, uint32_t> moved_to_;   // For each address that they may lead to, its offset.
  std::vector<std::pair<uint32_t, uint32_t>> links_;  // The displacement of each that has moved, and its target.
  std::vector<Patch> patches_;
  std::vector<Origin> stub_origins_;
  std::vector<Origin> jump_origins_;
  std::vector<uint32_t> fixups_;
  std::string stubs_;
};

}  // namespace

std::string write_plan(std::span<const Window> windows, uint32_t first_callee) {
  return PlanWriter(windows).write(first_callee);
}

}  // namespace dwell::calls
