#pragma once

#include <cstdint>

namespace dwell::agent {

// The program's dwell_pause() and dwell_resume(), which hold for all its threads.
void pause_recording(bool paused);

// What a clock that stands still during pauses shows at this reading of CLOCK_MONOTONIC.
int64_t unpaused_time(int64_t monotonic_ns);

// For a mode that counts outside the samples. Calls to it never overlap.
inline void (*on_pause)(bool paused) = nullptr;

}  // namespace dwell::agent
