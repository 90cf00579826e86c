#pragma once

// The native file's framing: a header, then compressed chunks with a checksum each.

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/input.h"

namespace dwell::native {

inline constexpr std::string_view kMagic =
    "\x89"
    "dwell\r\n";
inline constexpr uint32_t kVersion = 1;

std::string file_header();
std::string pack_chunk(std::string_view message);

class ChunkReader {
 public:
  // Throws Error unless the header is whole and of a known version.
  explicit ChunkReader(Input& input);

  // False at the end of the file, and at a chunk that is cut short or damaged.
  bool next(std::string& message);
  bool found_damage() const { return found_damage_; }
  uint64_t unpacked_size() const { return unpacked_size_; }
  // Where the last whole chunk ends.
  uint64_t offset() const { return offset_; }

 private:
  Input& input_;
  uint64_t offset_ = 0;
  uint64_t unpacked_size_ = 0;
  bool found_damage_ = false;
};

}  // namespace dwell::native
