#pragma once

#include <memory>
#include <optional>
#include <string>

#include "binary/binary.h"
#include "profile/profile.h"
#include "symbolize/symbolize.h"

namespace dwell {

// The file that a module was loaded from.
struct ModuleFile {
  std::string path;  // Beside which its debug files are.
  SharedBytes contents;
  std::unique_ptr<Binary> binary;  // Null for OCaml bytecode.
};

// The module that the file given as --binary stands for, or kNone. Throws Error if it cannot be read.
ModuleId module_for_binary(const Profile& profile, const std::string& binary);

// Throws Error, naming the file, if it is missing or damaged, or is not the one that ran.
ModuleFile open_module(const Profile& profile, ModuleId module, const SymbolizeOptions& options);

// A location's address as the file's symbols have it; nothing if it is outside the file.
std::optional<uint64_t> linked_address(const Binary& binary, AddressKind kind, uint64_t address);

}  // namespace dwell
