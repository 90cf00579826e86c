#include "record/calls/windows.h"

#include <algorithm>
#include <array>
#include <utility>

namespace dwell::calls {
namespace {

struct Shape {
  uint32_t jump = kLongJump;  // The size of the one at the entry.
  uint32_t room = 0;          // More bytes to move, which then serve as islands.
  bool takes_loops = false;   // It grows to hold the short branches back into it.
  bool has_detours = false;   // Branches from outside may lead into it. Each then costs two more jumps.
  bool ends_in_call = false;  // Which is slow, as the processor does not expect that call's return.
};

// These need no island, and may need the padding after their function, so every function tries them first.
constexpr std::array kPlainShapes = {Shape{}, Shape{.takes_loops = true}};
// The fastest come first.
constexpr std::array kOtherShapes = {
    Shape{.jump = kShortJump},
    Shape{.has_detours = true},
    Shape{.jump = kShortJump, .has_detours = true},
    Shape{.room = kLongJump, .has_detours = true},
    Shape{.room = 2 * kLongJump, .has_detours = true},
    Shape{.room = 3 * kLongJump, .has_detours = true},
    Shape{.has_detours = true, .ends_in_call = true},
    Shape{.jump = kShortJump, .has_detours = true, .ends_in_call = true},
    Shape{.room = kLongJump, .has_detours = true, .ends_in_call = true},
    Shape{.room = 2 * kLongJump, .has_detours = true, .ends_in_call = true},
};

bool can_move(const Instruction& instruction, const Shape& shape) {
  constexpr uint8_t kEncodedRsp = 4;
  if (instruction.is_call()) {
    // Its operand is read after the return address has been pushed.
    const bool ignores_stack = instruction.is_direct_call() || instruction.rip_relative ||
                               std::min(instruction.operand, instruction.memory_base) != Instruction::kNoRegister;
    return shape.ends_in_call && ignores_stack && instruction.memory_base != kEncodedRsp;
  }
  // Whoever handles a system call, a trap or an aborted transaction may look at where it was.
  const bool leaves_program = instruction.opcode == 0x0f05 || instruction.opcode == 0xcd ||
                              (instruction.opcode == 0xc7 && instruction.operation() == 7);
  return !leaves_program && !instruction.is_counting_branch();
}

// One try at one function. Unless it succeeds, it gives back the spare bytes that it took.
class Attempt {
 public:
  Attempt(const Routine& routine, const Shape& shape, const Routines& routines, Survey& survey)
      : shape_(shape), routines_(routines), survey_(survey), window_{&routine} {}

  std::optional<Window> run() {
    if (!make_room() || (shape_.takes_loops && !take_loops())) return std::nullopt;
    const std::span<const Reference> references = survey_.into(window_.start(), window_.end());
    if (!std::ranges::all_of(references, [&](const Reference& reference) { return can_lead_away(reference); })) {
      return std::nullopt;
    }
    for (const Reference& reference : references) window_.detours.push_back({reference});
    const uint32_t jump_end = window_.start() + shape_.jump;
    const bool needs_padding = window_.end() < jump_end;
    if (needs_padding) survey_.spare.take(window_.end(), jump_end);
    if (find_islands()) return std::move(window_);
    if (needs_padding) survey_.spare.add(window_.end(), jump_end);
    for (const uint32_t island : borrowed_) survey_.spare.add(island, island + kLongJump);
    return std::nullopt;
  }

 private:
  bool move_next() {
    const uint32_t address = window_.moved.empty() ? window_.start() : window_.end();
    const std::optional<Instruction> instruction = Instruction::at(window_.routine->code, address);
    if (!instruction || !can_move(*instruction, shape_)) return false;
    window_.moved.push_back(*instruction);
    return window_.end() <= window_.start() + kLongestWindow;
  }

  // What follows a call is returned to, and what follows a jump may be a handler that only a table knows of.
  bool make_room() {
    const uint32_t wanted_end = window_.start() + shape_.jump + shape_.room;
    while (move_next()) {
      const Instruction& last = window_.moved.back();
      if (last.end() >= wanted_end) return true;
      if (last.is_call()) return false;
      if (last.ends_flow()) return shape_.room == 0 && survey_.spare.has(last.end(), wanted_end);
    }
    return false;
  }

  bool take_loops() {
    if (window_.end() < window_.start() + shape_.jump) return false;
    for (bool ended = window_.moved.back().ends_flow(); has_branch_from_beyond();) {
      if (!move_next()) return false;
      const Instruction& last = window_.moved.back();
      if (ended && last.is_padding()) continue;
      if (ended && survey_.into(last.address, last.address + 1).empty()) return false;
      ended = last.ends_flow();
    }
    return true;
  }

  bool has_branch_from_beyond() const {
    return std::ranges::any_of(survey_.into(window_.start(), window_.end()),
                               [&](const Reference& reference) { return reference.source >= window_.end(); });
  }

  bool is_moved(const Reference& reference) const {
    return reference.source >= window_.start() && reference.source < window_.end();
  }

  bool can_lead_away(const Reference& reference) const {
    if (reference.kind == Reference::kFixed) return false;
    if (!std::ranges::binary_search(window_.moved, reference.target, {}, &Instruction::address)) return false;
    return is_moved(reference) || (shape_.has_detours && routines_.holding(reference.source)->decodes);
  }

  uint32_t borrow_island(uint32_t from) {
    const uint32_t island = survey_.spare.take_island(from);
    if (island != 0) borrowed_.push_back(island);
    return island;
  }

  bool find_islands() {
    if (shape_.jump == kShortJump) {
      window_.island = borrow_island(window_.start() + kShortJump);
      if (window_.island == 0) return false;
    }
    // Branches to one place share an island where they can reach it.
    uint32_t own_island = window_.start() + shape_.jump;
    const uint32_t own_end = own_island + shape_.room;
    Detour last = {};
    for (Detour& detour : window_.detours) {
      const Reference& branch = detour.reference;
      if (branch.kind != Reference::kShort || is_moved(branch)) continue;
      const auto reaches = [&](uint32_t island) { return island - branch.source_end() - INT8_MIN <= UINT8_MAX; };
      if (last.reference.target == branch.target && reaches(last.island)) {
        detour.island = last.island;
      } else if (own_island < own_end && reaches(own_island)) {
        detour.island = std::exchange(own_island, own_island + kLongJump);
      } else {
        detour.island = borrow_island(branch.source_end());
      }
      if (detour.island == 0) return false;
      last = detour;
    }
    return true;
  }

  const Shape& shape_;
  const Routines& routines_;
  Survey& survey_;
  Window window_;
  std::vector<uint32_t> borrowed_;
};

class Placer {
 public:
  Placer(const Routines& routines, Survey& survey)
      : routines_(routines), survey_(survey), windows_(routines.list.size()) {}

  bool place(const Routine& routine, std::span<const Shape> shapes) {
    if (!routine.decodes || routine.kind == Routine::kIrregular) return false;
    std::optional<Window>& window = windows_[index_of(routine)];
    return std::ranges::any_of(shapes, [&](const Shape& shape) {
      window = Attempt(routine, shape, routines_, survey_).run();
      return window.has_value();
    });
  }

  // For code that has no padding.
  bool place_with_neighbours_help(const Routine& routine) {
    constexpr uint32_t kFurthest = INT8_MAX - 4 * kLongJump;
    constexpr int kMostLoans = 3;
    if (!routine.decodes || routine.code.size < kShortJump) return false;
    const auto first = std::ranges::lower_bound(routines_.list, routine.start() - kFurthest, {}, &Routine::start);
    int loans = 0;
    for (auto lender = first; lender != routines_.list.end() && lender->start() < routine.start() + kFurthest;) {
      if (&*lender == &routine || !lend_island(*lender)) {
        ++lender;
      } else if (place(routine, kOtherShapes) || ++loans == kMostLoans) {
        break;
      }
    }
    return windows_[index_of(routine)].has_value();
  }

  // A function that has lent room keeps its window, but that counts nothing until this is called.
  bool count_if_lender(const Routine& routine) {
    std::optional<Window>& window = windows_[index_of(routine)];
    if (window) window->counts = true;
    return window.has_value();
  }

  std::vector<Window> take_windows() {
    std::vector<Window> placed;
    for (std::optional<Window>& window : windows_) {
      if (window) placed.push_back(std::move(*window));
    }
    return placed;
  }

 private:
  size_t index_of(const Routine& routine) const { return &routine - routines_.list.data(); }

  // Moves more of a function than its own jump needs, and makes those bytes spare.
  bool lend_island(const Routine& lender) {
    std::optional<Window>& window = windows_[index_of(lender)];
    const bool uses_islands = window && (window->island != 0 || std::ranges::any_of(window->detours, &Detour::island));
    if (uses_islands || !lender.decodes || lender.kind != Routine::kFunction) return false;
    const uint32_t room = (window ? window->lent : 0) + kLongJump;
    std::optional<Window> larger = Attempt(lender, {.room = room, .takes_loops = true}, routines_, survey_).run();
    if (!larger) return false;
    larger->counts = window && window->counts;
    larger->lent = room;
    window = std::move(larger);
    survey_.spare.add(lender.start() + room, lender.start() + room + kLongJump);
    return true;
  }

  const Routines& routines_;
  Survey& survey_;
  std::vector<std::optional<Window>> windows_;  // By routine.
};

}  // namespace

Windows place_windows(std::span<const Routine* const> functions, const Routines& routines, Survey& survey) {
  Placer placer(routines, survey);
  std::vector<const Routine*> left(functions.begin(), functions.end());
  std::erase_if(left, [&](const Routine* routine) { return placer.place(*routine, kPlainShapes); });
  std::erase_if(left, [&](const Routine* routine) { return placer.place(*routine, kOtherShapes); });
  std::erase_if(left, [&](const Routine* routine) {
    return placer.count_if_lender(*routine) || placer.place_with_neighbours_help(*routine);
  });
  return {placer.take_windows(), std::move(left)};
}

}  // namespace dwell::calls
