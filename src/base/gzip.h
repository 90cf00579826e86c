#pragma once

// Whoever includes this links zlib.

#include <zlib.h>

#include <string>
#include <string_view>

#include "base/error.h"

namespace dwell {

// Throws Error for more than 2 GiB.
inline std::string gzip(std::string_view bytes, int level = Z_DEFAULT_COMPRESSION) {
  if (bytes.size() > 1U << 31) fail("cannot compress {} bytes; the limit is 2 GiB", bytes.size());
  constexpr int kGzipWindow = MAX_WBITS + 16;
  z_stream stream = {};
  if (deflateInit2(&stream, level, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  // With room for the bound, one call always finishes.
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace dwell
