#include "report/annotate/machine_code.h"

#include "analysis/grouping.h"
#include "base/error.h"
#include "binary/debug_info.h"
#include "binary/function_index.h"
#include "binary/guard.h"
#include "symbolize/module_file.h"

namespace dwell {
namespace {

constexpr size_t kLongestStretchMiB = 4;

void disassemble_around(const ModuleFile& file, AddressKind kind, const AddressCosts& costs, MachineCode& code) {
  const Binary& binary = *file.binary;
  const FunctionIndex index(binary, DebugInfo(binary, file.path).symbols());
  std::map<uint64_t, uint64_t> stretch_ends;
  AddressCosts linked_costs;
  for (const auto& [address, cost] : costs) {
    const std::optional<uint64_t> linked = linked_address(binary, kind, address);
    if (const std::optional<CodeExtent> extent = linked ? index.at(*linked) : std::nullopt) {
      stretch_ends[extent->range.start] = extent->range.end;
      linked_costs[*linked] = cost;
    } else {
      code.outside += cost.total;
    }
  }
  for (const auto& [start, end] : stretch_ends) {
    if (end - start > kLongestStretchMiB << 20) fail("the function is over {} MiB, the limit", kLongestStretchMiB);
    std::vector<NamedInstruction>& stretch = code.stretches.emplace_back();
    for (Instruction& next : disassemble(binary.architecture(), binary.bytes_at(start).substr(0, end - start), start)) {
      SelfAndTotal cost;
      for (auto at = linked_costs.lower_bound(next.range.start); at != linked_costs.end() && at->first < next.range.end;
           at = linked_costs.erase(at)) {
        cost.self += at->second.self;
        cost.total += at->second.total;
      }
      if (next.target && start < *next.target && *next.target < end) next.target.reset();
      stretch.push_back({std::move(next), cost});
    }
  }
}

// Names come the way that the profile's own came, so that they agree with them.
void name_instructions(Module module, const std::string& binary, MachineCode& code) {
  module.address_kind = AddressKind::kLinked;
  const ModuleId id = code.names.add_module(std::move(module));
  const auto location_at = [&](uint64_t address) {
    return code.names.add_location({.module = id, .address = address});
  };
  // A call's last byte is where its caller's frame points, and where OCaml's tables describe it.
  const auto own_location = [&](const Instruction& instruction) { return location_at(instruction.range.end - 1); };
  for (const std::vector<NamedInstruction>& stretch : code.stretches) {
    for (const NamedInstruction& named : stretch) {
      own_location(named.instruction);
      if (named.instruction.target) location_at(*named.instruction.target);
    }
  }
  std::map<LocationId, std::vector<LocationId>> frames;
  for (Replacement& named : name_addresses(code.names, {binary})) frames[named.original] = std::move(named.frames);
  for (std::vector<NamedInstruction>& stretch : code.stretches) {
    for (NamedInstruction& named : stretch) {
      named.frames = frames.at(own_location(named.instruction));
      if (!named.instruction.target) continue;
      const LocationId target = frames.at(location_at(*named.instruction.target)).front();
      named.target = code.names.locations()[target].function;
    }
  }
}

}  // namespace

std::map<ModuleId, AddressCosts> address_costs(const Profile& profile, FunctionId function) {
  std::map<std::pair<ModuleId, uint64_t>, uint32_t> groups;
  Grouping grouping = {std::vector<uint32_t>(profile.stacks().size())};
  for (StackId node = 1; node < profile.stacks().size(); ++node) {
    const Location& location = profile.location_of(node);
    if (location.function == function && location.address != 0) {
      const auto [group, is_new] = groups.try_emplace({location.module, location.address}, groups.size() + 1);
      grouping.of_stack[node] = group->second;
    } else if (location.inlined) {
      grouping.of_stack[node] = grouping.of_stack[profile.stacks()[node].parent];
    }
  }
  grouping.count = groups.size() + 1;
  const std::vector<SelfAndTotal> costs = group_costs(profile, grouping, {});
  std::map<ModuleId, AddressCosts> by_module;
  for (const auto& [place, group] : groups) {
    if (costs[group].total.weight != 0) by_module[place.first][place.second] = costs[group];
  }
  return by_module;
}

MachineCode read_machine_code(const Profile& profile, ModuleId module, const AddressCosts& costs,
                              const std::string& binary) {
  const bool is_replaced = !binary.empty() && module_for_binary(profile, binary) == module;
  const std::string replacement = is_replaced ? binary : "";
  const ModuleFile file = open_module(profile, module, {replacement});
  if (!file.binary) fail("{} is bytecode, which has no machine instructions", file.path);
  MachineCode code;
  try {
    guarded([&] { disassemble_around(file, profile.modules()[module].address_kind, costs, code); });
  } catch (const Error& error) {
    fail("cannot disassemble {}: {}", file.path, error.what());
  }
  name_instructions(profile.modules()[module], replacement, code);
  return code;
}

}  // namespace dwell
