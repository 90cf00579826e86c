#pragma once

#include "record/session.h"

namespace dwell {

// run_session() for --mode alloc, in which the inserted library takes the samples and needs no task port.
int run_heap_session(const SessionContext& context);

}  // namespace dwell
