#include "record/extension.h"
#include "record/session.h"

namespace dwell {

std::unique_ptr<Extension> make_calls_extension(const SessionContext& context) {
  if (context.options.mode == "calls") fail("--mode calls is not built yet");
  return nullptr;
}

}  // namespace dwell
