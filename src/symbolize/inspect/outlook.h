#pragma once

#include <string>
#include <vector>

#include "symbolize/inspect/inspection.h"

namespace dwell {

// What a profile of the file will have, and what would make it better.
struct Outlook {
  std::vector<std::string> shows;
  std::vector<std::string> advice;
};

Outlook outlook_for(const Inspection& file);

}  // namespace dwell
