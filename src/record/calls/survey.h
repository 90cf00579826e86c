#pragma once

#include <map>
#include <span>
#include <vector>

#include "record/calls/routines.h"

namespace dwell::calls {

// No patch moves code from further into a function than this.
inline constexpr uint32_t kLongestWindow = 160;

// A way into code, other than as a call of its function.
struct Reference {
  enum Kind : uint8_t {
    kLong,   // A branch or call whose last four bytes say where to.
    kShort,  // A branch whose last byte does.
    kFixed,  // One that cannot be changed: a jump table's entry, a label's address, a symbol.
  };
  uint32_t target;
  uint32_t source;
  uint8_t length;
  Kind kind;

  uint32_t source_end() const { return source + length; }
};

// Bytes of code that never run, and so can hold a jump.
class SpareBytes {
 public:
  void add(uint32_t start, uint32_t end) { end_of_[start] = end; }
  bool has(uint32_t start, uint32_t end) const;
  // They must be spare.
  void take(uint32_t start, uint32_t end);
  // Takes room for a long jump that a short branch which ends at `from` can reach. 0 if there is none.
  uint32_t take_island(uint32_t from);

 private:
  std::map<uint32_t, uint32_t> end_of_;
};

// What one pass over all of a file's code finds.
struct Survey {
  std::vector<Reference> references;  // By target. Those that no patch could touch are left out.
  SpareBytes spare;

  std::span<const Reference> into(uint32_t start, uint32_t end) const;
};

// Also settles each routine's kind, and whether it decodes. Throws Error.
Survey survey_code(const Binary& binary, Routines& routines);

inline constexpr uint32_t kLongJump = 5;
inline constexpr uint32_t kShortJump = 2;

}  // namespace dwell::calls
