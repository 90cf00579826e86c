#pragma once

#include "mach/macos/images.h"

namespace fake {

// Follows an image's chains of fixups. `resolve` gives the address for an import, or 0, which only a weak one may be.
void bind_image(const Image& image, const std::function<Word(const std::string& name)>& resolve);

}  // namespace fake
