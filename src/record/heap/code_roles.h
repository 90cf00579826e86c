#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// What a frame means for an allocation below it.
enum class CodeRole : uint8_t {
  kOther,
  kOCaml,
  kAllocator,      // It only passes the request on, like operator new.
  kOCamlHeapStore  // It gets memory for the OCaml heap, or for Memprof's own tables.
};

// Reads each module's file when it is first asked about. One that cannot be read has no roles.
class CodeRoles {
 public:
  explicit CodeRoles(const Profile& profile);
  ~CodeRoles();

  CodeRole role_of(const Location& location);

  // Why the agent would not have found the module's OCaml runtime; nothing if it has none.
  std::optional<std::string> hidden_ocaml_runtime(ModuleId module);
  // The name of an allocator's function that the module defines, or else "".
  std::string allocator_in(ModuleId module);
  bool is_mach_o(ModuleId module);

 private:
  struct ModuleRoles;

  ModuleRoles& roles_in(ModuleId module);

  const Profile& profile_;
  std::vector<std::unique_ptr<ModuleRoles>> modules_;
};

}  // namespace dwell
