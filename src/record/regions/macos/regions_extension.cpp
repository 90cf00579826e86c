#include "record/extension.h"

namespace dwell {

// No agent runs inside the program here, so its marks find nothing to call.
std::unique_ptr<Extension> make_regions_extension(const SessionContext& /*context*/) { return nullptr; }

}  // namespace dwell
