#pragma once

#include "unwind/eh_frame.h"
#include "unwind/find_row.h"

namespace dwell::unwind {

// Takes the place of .eh_frame in find_row().
class RowSource {
 public:
  virtual bool find_row(const Architecture& architecture, Site site, Row& row) const = 0;

 protected:
  ~RowSource() = default;
};

// The two halves of find_row(): for a site that has an entry in .eh_frame, and for one that has none.
bool table_row(const Architecture& architecture, const Code& code, const Fde& fde, Site site, Row& row);
Row guess_row(const Architecture& architecture, const Code* code, Site site);

}  // namespace dwell::unwind
