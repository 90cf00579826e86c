#pragma once

// Each target gives arbitrary bytes to one of dwell's parsers, and uses what comes out. Error means that the bytes were
// refused. Any other exception is a finding, as is a crash, a sanitizer's report, a hang or a great use of memory.

#include <span>
#include <string>
#include <string_view>

namespace dwell::fuzz {

struct Trial {
  std::string_view bytes;
  // Put the input to every use, though that costs many times more than parsing it.
  bool is_thorough = true;
};

struct Target {
  std::string_view name;
  void (*run)(const Trial&);
  bool has_offsets = false;  // Its inputs mean nothing once their bytes have moved.
};

std::span<const Target> all_targets();

// Makes FOLDER/NAME/ for each target, with inputs that it accepts. Throws Error.
void make_seeds(const std::string& folder);

}  // namespace dwell::fuzz
