#include "record/session.h"

namespace dwell {

int run_under_callgrind(const SessionContext& /*context*/) { fail("--mode instructions is not built yet"); }

}  // namespace dwell
