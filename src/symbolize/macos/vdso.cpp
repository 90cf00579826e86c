#include "symbolize/vdso.h"

namespace dwell {

std::string_view own_vdso() { return {}; }

}  // namespace dwell
