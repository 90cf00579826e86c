#pragma once

#include <string_view>
#include <vector>

#include "binary/binary.h"
#include "unwind/memory.h"

namespace dwell::calls {

// A stretch of code that a symbol or an unwind entry describes.
struct Routine {
  enum Kind : uint8_t {
    kFunction,
    kSplitOff,   // f.part.0: the rest of a function, which its head calls, as do callers that have inlined that head.
    kUnsure,     // It has no name or no size, so only what leads to it can show that it is a function.
    kIrregular,  // It is named as a function, but starts with no return address on top of the stack.
    kFragment,   // f.cold, or the like: it is no function.
  };

  unwind::Bytes code;
  std::string_view symbol;
  Kind kind = kFunction;
  bool has_unwind_entry = false;
  bool decodes = false;  // To its very end. The survey sets this.

  uint32_t start() const { return code.address; }
  uint32_t end() const { return code.end(); }
};

struct Routines {
  std::vector<Routine> list;      // In order. They do not overlap.
  std::vector<uint32_t> starts;   // Theirs, packed for searching.
  std::vector<uint32_t> entries;  // Symbols inside them, at which other files may enter.

  // Null if it is in none.
  const Routine* holding(uint32_t address) const;
};

// The symbols must outlive the result. Throws Error.
Routines find_routines(const Binary& binary, const std::vector<Symbol>& symbols);

// Whether a jump from `source` to the start of `target` goes on with a call that has been counted.
bool continues_call(const Routine& source, const Routine& target);

}  // namespace dwell::calls
