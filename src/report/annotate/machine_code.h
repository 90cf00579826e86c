#pragma once

// The code around a function's samples, disassembled and named.

#include <map>
#include <string>
#include <vector>

#include "analysis/cost.h"
#include "binary/disassembler.h"

namespace dwell {

// By address, as the profile has it.
using AddressCosts = std::map<uint64_t, SelfAndTotal>;

// By module. The cost of code inlined into the function is self here, since the instructions are the function's own.
std::map<ModuleId, AddressCosts> address_costs(const Profile& profile, FunctionId function);

struct NamedInstruction {
  Instruction instruction;
  SelfAndTotal cost;
  std::vector<LocationId> frames;  // In MachineCode::names, outermost first.
  FunctionId target = kNone;       // The same, for a call or jump that leaves or restarts its stretch.
};

struct MachineCode {
  // Each is one symbol's code: a function, or a part that the compiler split off.
  std::vector<std::vector<NamedInstruction>> stretches;
  Profile names;
  Cost outside;  // The total at addresses where the file has no code.
};

// Throws Error if the module's file is missing, changed or damaged.
MachineCode read_machine_code(const Profile& profile, ModuleId module, const AddressCosts& costs,
                              const std::string& binary);

}  // namespace dwell
