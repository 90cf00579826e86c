#include "record/extension.h"
#include "record/session.h"

namespace dwell {

std::unique_ptr<Extension> make_heap_extension(const SessionContext& context) {
  if (context.options.mode == "alloc") fail("--mode alloc is not built yet");
  return nullptr;
}

}  // namespace dwell
