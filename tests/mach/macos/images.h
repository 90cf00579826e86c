#pragma once

// Mach-O images in this process's memory.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "mach/macos/kernel.h"

namespace fake {

template <typename T>
T& at(Word address) {
  return *reinterpret_cast<T*>(address);
}

struct Image {
  Word header = 0;
  Word size = 0;
  std::string path;

  // The address of its first load command of this kind, or 0.
  Word command(unsigned kind) const;
  // Its bytes, or none.
  std::span<char> section(std::string_view name) const;
  // 0 unless it exports that.
  Word symbol(const std::string& name) const;
};

char* map_pages(Word address, Word size);
Image map_image(const std::string& file, Word address);

// The shared cache, at the same addresses in every process: dyld, and then those of the system's libraries whose
// files are in the current folder. Nothing is bound yet.
std::vector<Image> map_shared_cache();

// Loads an ELF library and gives it a Mach-O header, so that a real OCaml runtime can be one of the images. `imports`
// is set to its table of imported addresses.
Image load_in_disguise(const std::string& file, std::span<Word>& imports);

}  // namespace fake
