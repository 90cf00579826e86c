#pragma once

#include "report/annotate/annotate.h"

namespace dwell {

// Prints the machine code of a function, and of each place where it was inlined and sampled, between its source lines.
// Throws Error if the profile has no addresses, or the file that ran is gone.
void print_instructions(Screen& screen, const Profile& profile, FunctionId function, const AnnotateOptions& options);

}  // namespace dwell
