#include "agent/linux/heap/diversion.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <optional>
#include <span>

#include "agent/heap/host.h"
#include "agent/linux/kernel.h"
#include "unwind/x86_64/decoder.h"

namespace dwell::agent {
namespace {

using unwind::x86_64::Instruction;

constexpr uint8_t kNearJump = 0xe9;
constexpr uint64_t kNearJumpSize = 5;

bool is_conditional(const Instruction& instruction) {
  return (instruction.opcode & ~0xf) == 0x70 || (instruction.opcode & ~0xf) == (Instruction::kTwoByte | 0x80);
}

std::optional<uint64_t> jump_target(const Instruction& instruction, uint64_t address) {
  const bool jumps = is_conditional(instruction) || instruction.opcode == kNearJump || instruction.opcode == 0xeb;
  return jumps ? std::optional(address + instruction.length + instruction.immediate) : std::nullopt;
}

bool is_jumped_into(const unwind::Bytes& function) {
  Instruction instruction;
  for (uint64_t address = function.address; address < function.end(); address += instruction.length) {
    if (!decode(function.from(address), instruction)) return true;
    const uint64_t offset = jump_target(instruction, address).value_or(0) - function.address;
    if (offset != 0 && offset < kNearJumpSize) return true;
  }
  return false;
}

class CodeWriter {
 public:
  explicit CodeWriter(uint64_t address) : next_(reinterpret_cast<uint8_t*>(address)) {}

  uint64_t address() const { return reinterpret_cast<uint64_t>(next_); }
  void add(std::initializer_list<uint8_t> bytes) { next_ = std::ranges::copy(bytes, next_).out; }
  void add(const void* bytes, size_t size) { next_ = std::copy_n(static_cast<const uint8_t*>(bytes), size, next_); }

  // Ends a jump.
  void add_distance_to(uint64_t target) {
    const auto distance = static_cast<int32_t>(target - address() - sizeof(int32_t));
    add(&distance, sizeof distance);
  }

  // False for a call, which would leave a return address that no table describes, and for a loop instruction.
  bool add_moved(const Instruction& instruction, const uint8_t* bytes, uint64_t from) {
    if (instruction.is_call() || (instruction.opcode & ~3) == 0xe0) return false;
    if (const std::optional<uint64_t> target = jump_target(instruction, from)) {
      is_conditional(instruction) ? add({0x0f, static_cast<uint8_t>(0x80 | (instruction.opcode & 0xf))})
                                  : add({kNearJump});
      add_distance_to(*target);
      return true;
    }
    uint8_t* const start = next_;
    const auto displacement = static_cast<int32_t>(instruction.displacement + (from - address()));
    add(bytes, instruction.length);
    if (instruction.rip_relative) std::memcpy(start + instruction.modrm_offset + 1, &displacement, sizeof displacement);
    return true;
  }

 private:
  uint8_t* next_;
};

}  // namespace

Diversions::Diversions() {
  constexpr uint64_t kBelowProgram = uint64_t{1} << 20;
  const uint64_t wanted = (getauxval(AT_PHDR) & -kBelowProgram) - kBelowProgram;
  const long address =
      kernel(SYS_mmap, wanted, kMostDiversions * kSlotSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (static_cast<uint64_t>(address) == wanted) slots_ = wanted;
}

uint64_t Diversions::plan(const unwind::Bytes& function, uint64_t target) {
  // The code's own data must stay within reach too.
  constexpr uint64_t kReach = uint64_t{1} << 30;
  if (slots_ == 0 || function.address - slots_ > kReach || count_ == kMostDiversions) return 0;
  if (function.size < kNearJumpSize || is_jumped_into(function)) return 0;

  CodeWriter slot(slots_ + count_ * kSlotSize);
  const Entrance entrance = {function.address, slot.address()};
  slot.add({0xff, 0x25, 0, 0, 0, 0});  // jmp *0(%rip)
  slot.add(&target, sizeof target);
  const uint64_t moved = slot.address();
  uint64_t address = function.address;
  for (Instruction instruction; address < function.address + kNearJumpSize; address += instruction.length) {
    if (!decode(function.from(address), instruction) || !slot.add_moved(instruction, function.at(address), address))
      return 0;
  }
  slot.add({kNearJump});
  slot.add_distance_to(address);
  entrances_[count_++] = entrance;
  return moved;
}

bool Diversions::apply() {
  if (count_ == 0 || kernel(SYS_mprotect, slots_, kMostDiversions * kSlotSize, PROT_READ | PROT_EXEC) != 0)
    return false;
  return std::ranges::all_of(std::span(entrances_).first(count_), [](const Entrance& entrance) {
    const uint64_t jump = kNearJump | (entrance.slot - entrance.function - kNearJumpSize) << 8;
    return host::overwrite(entrance.function, &jump, kNearJumpSize);
  });
}

}  // namespace dwell::agent
