#pragma once

#include <memory>

#include "binary/binary.h"

namespace dwell {

std::unique_ptr<Binary> open_elf(const SharedBytes& file);

}  // namespace dwell
