#pragma once

#include "unwind/find_row.h"

namespace dwell::unwind {

// A function whose tables hold only between its prologue and its epilogue, or that has none.
class PartlyKnownFunction {
 public:
  PartlyKnownFunction(const Bytes& all_text, const Bytes& own_text) : text(all_text), instructions(own_text) {}

  // The row for a site at which the frame is complete, as it is at every call. False if it is not known.
  virtual bool body_row(Site site, Row& row) const = 0;

  const Bytes text;
  const Bytes instructions;  // Empty if its bounds are not known.

 protected:
  ~PartlyKnownFunction() = default;
};

// Finds the row for any site by following the instructions to one where the row is known (a call, a return or a tail
// call), and undoing what they did on the way. It leaves `row` alone on failure.
bool scan_frame(const Architecture& architecture, const PartlyKnownFunction& function, Site site, Row& row);

}  // namespace dwell::unwind
