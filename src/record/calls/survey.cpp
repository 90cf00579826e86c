#include "record/calls/survey.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/byte_reader.h"
#include "base/error.h"
#include "record/calls/instruction.h"

namespace dwell::calls {
namespace {

// Most targets are neither near their function's start nor padding, and so need not be kept.
bool may_be_patched(const Routine& routine, uint32_t address) {
  const uint8_t first_byte = *routine.code.at(address);
  return address < routine.start() + kLongestWindow || first_byte == 0x66 || first_byte == 0x0f ||
         wire::is_padding_opcode(first_byte);
}

class Surveyor {
 public:
  Surveyor(const Binary& binary, Routines& routines)
      : binary_(binary), routines_(routines), is_called_(routines.list.size()), is_jumped_to_(is_called_) {
    for (const Section& section : binary.sections()) {
      if (section.is_code) text_ = {std::min(text_.start, section.range.start), std::max(text_.end, section.range.end)};
    }
  }

  Survey run() {
    std::vector<Routine>& list = routines_.list;
    for (const Section& section : binary_.sections()) {
      if (!section.is_code) continue;
      const unwind::Bytes code = as_code(section.bytes, section.range.start);
      uint64_t next = code.address;
      for (auto routine = std::ranges::lower_bound(list, next, {}, &Routine::start);
           routine != list.end() && routine->start() < code.end(); ++routine) {
        scan_gap({code.at(next), routine->start() - next, next});
        scan_routine(*routine);
        next = routine->end();
      }
      scan_gap(code.from(next));
      flow_has_ended_ = false;
    }
    for (const uint32_t entry : routines_.entries) add_fixed(entry);
    std::ranges::sort(survey_.references, {}, &Reference::target);
    keep_unreached_padding();
    for (size_t index = 0; index < list.size(); ++index) {
      if (list[index].kind != Routine::kUnsure) continue;
      const bool is_function = is_called_[index] || (list[index].has_unwind_entry && !is_jumped_to_[index]);
      list[index].kind = is_function ? Routine::kFunction : Routine::kFragment;
    }
    return std::move(survey_);
  }

 private:
  void add_fixed(uint32_t target) { survey_.references.push_back({target, 0, 0, Reference::kFixed}); }
  size_t index_of(const Routine* routine) const { return routine - routines_.list.data(); }

  void add_padding(uint32_t start, uint32_t end) {
    if (!padding_.empty() && padding_.back().end == start) {
      padding_.back().end = end;
    } else {
      padding_.push_back({start, end});
    }
  }

  // Padding that something jumps into runs from there on.
  void keep_unreached_padding() {
    for (const auto& [start, end] : padding_) {
      const std::span<const Reference> reached = survey_.into(start, end);
      const uint32_t spare_end = reached.empty() ? end : reached.front().target;
      if (spare_end > start) survey_.spare.add(start, spare_end);
    }
  }

  // `from` is null for code in no routine, which may be data, and so is never changed.
  void note_transfer(const Instruction& instruction, const Routine* from) {
    const uint32_t target = instruction.target();
    const bool is_call = instruction.is_direct_call();
    const bool is_own = from != nullptr && from->code.contains(target);
    const Routine* to = is_own ? from : routines_.holding(target);
    if (to != nullptr && !may_be_patched(*to, target)) return;
    if (to != nullptr && target == to->start() && (is_call || !is_own)) {
      (is_call ? is_called_ : is_jumped_to_)[index_of(to)] = true;
      if (from == nullptr || !continues_call(*from, *to)) return;
    }
    if (from == nullptr) return add_fixed(target);
    survey_.references.push_back({target, instruction.address, instruction.length,
                                  instruction.is_short_branch() ? Reference::kShort : Reference::kLong});
  }

  // The address of a function's start is taken to call it.
  void note_address(uint64_t address) {
    if (!text_.contains(address)) return;
    const Routine* routine = routines_.holding(address);
    if (routine == nullptr || (routine->start() != address && may_be_patched(*routine, address))) add_fixed(address);
  }

  // Nothing says how long a jump table is, so these read for as long as the entries make sense.
  void scan_offsets(uint64_t table, const Routine& user) {
    constexpr size_t kLongestTable = 65536;
    for (ByteReader offsets(binary_.bytes_at(table).substr(0, kLongestTable)); offsets.remaining() >= 4;) {
      const uint64_t target = table + offsets.read<int32_t>();
      // Clang sends the cases that cannot happen there.
      if (target == user.end()) continue;
      if (!text_.contains(target)) break;
      const Routine* routine = user.code.contains(target) ? &user : routines_.holding(target);
      if (routine == &user && starts_instruction_[target - user.start()]) {
        if (may_be_patched(user, target)) add_fixed(target);
      } else if (routine != nullptr && routine->start() == target) {
        is_jumped_to_[index_of(routine)] = true;
      } else if (routine == nullptr || routine == &user || routine->kind == Routine::kFunction) {
        break;
      }
    }
  }

  void scan_pointers(uint64_t table) {
    const uint64_t end = table + binary_.bytes_at(table).size();
    for (uint64_t slot = table; slot + 8 <= end; slot += 8) {
      const uint64_t target = binary_.pointer_at(slot);
      if (!text_.contains(target) || !scanned_slots_.insert(slot).second) break;
      note_address(target);
    }
  }

  void note_operands(const Instruction& instruction) {
    constexpr uint16_t kLea = 0x8d;
    if (instruction.rip_relative && instruction.opcode == kLea) {
      note_address(instruction.operand_address());
      tables_.push_back(instruction.operand_address());
    } else if (binary_.image_base() != 0 && !instruction.rip_relative) {
      // Code at a fixed address can name a table or a label outright.
      for (const int32_t number : {instruction.displacement, instruction.immediate}) {
        if (number > 0 && static_cast<uint64_t>(number) > binary_.image_base()) tables_.push_back(number);
      }
    }
    if (instruction.opcode == 0x0fae && instruction.operation() == 3 &&
        instruction.operand != Instruction::kNoRegister) {
      sets_gs_ = true;
    }
  }

  void scan_routine(Routine& routine) {
    const size_t padding_before = padding_.size();
    bool has_computed_jump = false;
    tables_.clear();
    starts_instruction_.assign(routine.code.size, false);
    flow_has_ended_ = sets_gs_ = false;
    routine.decodes = true;
    for (uint32_t address = routine.start(); address < routine.end();) {
      const std::optional<Instruction> instruction = Instruction::at(routine.code, address);
      starts_instruction_[address - routine.start()] = true;
      address += instruction ? instruction->length : 1;
      routine.decodes &= instruction.has_value();
      if (!instruction) continue;
      if (flow_has_ended_ && instruction->is_padding()) {
        add_padding(instruction->address, address);
        continue;
      }
      // A call that ends a function does not return.
      flow_has_ended_ = instruction->ends_flow() || (instruction->is_call() && address == routine.end());
      has_computed_jump |= instruction->is_indirect_jump() && !instruction->rip_relative;
      if (instruction->is_branch() || instruction->is_direct_call()) {
        note_transfer(*instruction, &routine);
      } else {
        note_operands(*instruction);
      }
    }
    if (!routine.decodes) padding_.resize(padding_before);
    flow_has_ended_ &= routine.decodes;
    if (sets_gs_ && routine.decodes) fail("it uses the register %gs, which the counters need");
    if (!has_computed_jump) return;
    std::ranges::sort(tables_);
    tables_.erase(std::unique(tables_.begin(), tables_.end()), tables_.end());
    for (const uint32_t table : tables_) {
      if (routine.code.contains(table)) note_address(table);
      scan_offsets(table, routine);
      scan_pointers(table);
    }
  }

  void scan_gap(const unwind::Bytes& gap) {
    for (uint64_t address = gap.address; address < gap.end();) {
      const std::optional<Instruction> instruction = Instruction::at(gap, address);
      address += instruction ? instruction->length : 1;
      if (instruction && instruction->is_padding()) continue;
      flow_has_ended_ = false;
      if (instruction && (instruction->is_branch() || instruction->is_direct_call()))
        note_transfer(*instruction, nullptr);
    }
    if (flow_has_ended_ && gap.size != 0) add_padding(gap.address, gap.end());
  }

  const Binary& binary_;
  Routines& routines_;
  AddressRange text_ = {UINT64_MAX, 0};
  std::unordered_set<uint64_t> scanned_slots_;
  std::vector<bool> is_called_;
  std::vector<bool> is_jumped_to_;
  std::vector<AddressRange> padding_;
  // These are of the current routine.
  std::vector<uint32_t> tables_;  // Whatever could be one.
  std::vector<bool> starts_instruction_;
  bool flow_has_ended_ = false;
  bool sets_gs_ = false;
  Survey survey_;
};

}  // namespace

bool SpareBytes::has(uint32_t start, uint32_t end) const {
  const auto after = end_of_.upper_bound(start);
  return after != end_of_.begin() && end <= std::prev(after)->second;
}

void SpareBytes::take(uint32_t start, uint32_t end) {
  const auto holder = std::prev(end_of_.upper_bound(start));
  if (const uint32_t rest = std::exchange(holder->second, start); rest > end) end_of_[end] = rest;
  if (holder->first == start) end_of_.erase(holder);
}

uint32_t SpareBytes::take_island(uint32_t from) {
  const uint32_t lowest = from - std::min<uint32_t>(from, -INT8_MIN);
  auto run = end_of_.upper_bound(lowest);
  if (run != end_of_.begin()) --run;
  for (; run != end_of_.end() && run->first <= from + INT8_MAX; ++run) {
    const uint32_t island = std::max(run->first, lowest);
    if (island + kLongJump > run->second) continue;
    take(island, island + kLongJump);
    return island;
  }
  return 0;
}

std::span<const Reference> Survey::into(uint32_t start, uint32_t end) const {
  return {std::ranges::lower_bound(references, start, {}, &Reference::target),
          std::ranges::lower_bound(references, end, {}, &Reference::target)};
}

Survey survey_code(const Binary& binary, Routines& routines) { return Surveyor(binary, routines).run(); }

}  // namespace dwell::calls
