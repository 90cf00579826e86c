#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/binary.h"
#include "binary/bytecode_layout.h"

namespace dwell {

// What `ocamlc -g` records of one point in the code.
struct BytecodeEvent {
  uint64_t position = 0;
  std::string_view scope;  // Empty before OCaml 4.11.
  std::string_view file;
  uint32_t line = 0;
};

struct UnitEvents {
  std::vector<BytecodeEvent> events;      // In order of position.
  std::vector<std::string_view> folders;  // Where its source may be.
};

// A linked OCaml bytecode program. Calls throw Error for a damaged file.
class Bytecode {
 public:
  // Finds it at the end of the file, as ocamlc and `ocamlc -custom` leave it, or inside a native program made with
  // -output-complete-exe. Nothing if the file has none.
  static std::optional<Bytecode> find(const SharedBytes& file);

  // Such as "Caml1999X030"; empty if it is inside a native program.
  std::string_view magic() const { return magic_; }
  const BytecodeLayout& layout() const { return layout_; }
  // The name of the unit that fills each global slot.
  std::map<uint32_t, std::string_view> global_names() const;
  // The names of the C functions that it calls, by number. Empty if it is inside a native program.
  std::vector<std::string_view> primitives() const;
  // By the start of each unit that has debug events, those events, unparsed.
  std::map<uint64_t, std::string_view> debug_units() const;

 private:
  bool read_trailer();
  bool read_embedded();

  SharedBytes file_;
  std::string_view magic_;
  BytecodeLayout layout_;
  std::string_view globals_;
  std::string_view primitives_;
  std::string_view debug_;
};

// Takes an entry of debug_units().
UnitEvents read_events(uint64_t unit_start, std::string_view bytes);

}  // namespace dwell
