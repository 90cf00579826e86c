#include "record/extension.h"

namespace dwell {

std::unique_ptr<Extension> make_regions_extension(const SessionContext& /*context*/) { return nullptr; }

}  // namespace dwell
