#pragma once

// What the rest of this folder needs of a system. None of it calls malloc or changes errno.

#include <ctime>
#include <optional>
#include <span>

#include "agent/heap/reporting.h"
#include "unwind/registers.h"
#include "wire/ring.h"

namespace dwell::agent::host {

bool is_recording();
// These two are for a process that has been recording.
wire::Ring& ring();
uint32_t process_serial();
// Sleeps for a millisecond, unless the recorder has gone.
bool pause_for_recorder();

// These are about the calling thread. Null, 0 and nothing mean that the agent does not know it.
ReportingThread* reporting_thread();
uint32_t thread_serial();
size_t depth_of_last_stack();
// False if the record was lost, which has been counted.
std::optional<bool> send_with_stack(const wire::AllocationRecord& record, const unwind::Registers& registers);

int64_t read_clock(clockid_t clock);
// From memory that may not be mapped. Returns how many bytes it could copy.
size_t copy_from(uint64_t address, std::span<uint8_t> destination);
// Writes into a loaded file's code, which other threads may go on running. False if the system refuses.
bool overwrite(uint64_t address, const void* bytes, size_t size);

}  // namespace dwell::agent::host
