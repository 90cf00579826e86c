#pragma once

#include <vector>

#include "binary/binary.h"
#include "symbolize/inspect/inspection.h"

namespace dwell {

// Adds the binary's functions to `survey`. Of a large one, it takes 20,000, evenly spread.
void survey_code(const Binary& binary, const std::vector<Symbol>& symbols, CodeSurvey& survey);

}  // namespace dwell
