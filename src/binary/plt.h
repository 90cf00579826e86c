#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "binary/binary.h"

namespace dwell {

// What the loader puts in each slot of an ELF file's offset table, by the slot's address.
using SlotTargets = std::unordered_map<uint64_t, Stub>;

// Finds stubs by the slots that they jump through, as each linker lays them out in its own way.
std::vector<Stub> find_plt_stubs(const Binary& binary, const SlotTargets& slots);

// Whether the section holds stubs, in either format.
bool is_stub_section(const Section& section);

}  // namespace dwell
