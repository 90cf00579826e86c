#pragma once

// Chooses which of a function's first instructions move to its stub, to make room for a jump there.

#include <span>
#include <vector>

#include "record/calls/instruction.h"
#include "record/calls/survey.h"

namespace dwell::calls {

// A reference into a window, which must lead to the moved code, and so pass by the counter.
struct Detour {
  Reference reference;
  uint32_t island = 0;  // For a short branch that stays behind: a long jump within its reach.
};

struct Window {
  const Routine* routine = nullptr;
  std::vector<Instruction> moved;
  uint32_t island = 0;  // If there is room only for a short jump at the entry: where that leads.
  std::vector<Detour> detours;
  uint32_t lent = 0;   // Bytes after its jump that hold islands for others.
  bool counts = true;  // False if it is there only for them.

  uint32_t start() const { return routine->start(); }
  uint32_t end() const { return moved.back().end(); }
};

struct Windows {
  std::vector<Window> placed;  // In order of address.
  std::vector<const Routine*> refused;
};

Windows place_windows(std::span<const Routine* const> functions, const Routines& routines, Survey& survey);

}  // namespace dwell::calls
