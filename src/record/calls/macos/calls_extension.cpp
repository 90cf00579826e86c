#include "record/extension.h"
#include "record/session.h"

namespace dwell {

std::unique_ptr<Extension> make_calls_extension(const SessionContext& context) {
  if (context.options.mode == "calls") fail("--mode calls works only on x86-64 Linux");
  return nullptr;
}

}  // namespace dwell
