#pragma once

#include <memory>

#include "binary/binary.h"

namespace dwell {

std::unique_ptr<Binary> open_macho(const SharedBytes& file);

}  // namespace dwell
