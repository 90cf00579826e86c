#pragma once

#include <functional>

namespace dwell {

// Runs `work`, which reads a file that may be damaged. LLVM ends the process on some bad input, and a mapped file
// that shrinks raises a signal: both become Error here, though what `work` held is leaked. Each thread needs its own.
void guarded(const std::function<void()>& work);

}  // namespace dwell
