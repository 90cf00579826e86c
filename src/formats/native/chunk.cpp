#include "formats/native/chunk.h"

#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cstring>

#include "base/byte_reader.h"
#include "base/error.h"
#include "formats/limits.h"

namespace dwell::native {
namespace {

constexpr size_t kMaxChunkSize = 256 * kMebibyte;
constexpr int kCompressionLevel = 5;

struct ChunkHeader {
  uint32_t packed_size;
  uint32_t unpacked_size;
  uint32_t checksum;
};

uint32_t checksum_of(const ChunkHeader& header, std::string_view packed) {
  const uLong of_sizes = crc32(0, reinterpret_cast<const Bytef*>(&header), offsetof(ChunkHeader, checksum));
  return crc32(of_sizes, reinterpret_cast<const Bytef*>(packed.data()), packed.size());
}

}  // namespace

std::string file_header() {
  const auto version = std::bit_cast<std::array<char, sizeof kVersion>>(kVersion);
  return std::string(kMagic).append(version.begin(), version.end());
}

std::string pack_chunk(std::string_view message) {
  if (message.size() > kMaxChunkSize) fail("a name is over {} MiB long, which is the limit", kMaxChunkSize / kMebibyte);
  std::string chunk(sizeof(ChunkHeader) + ZSTD_compressBound(message.size()), '\0');
  char* packed = chunk.data() + sizeof(ChunkHeader);
  const size_t size =
      ZSTD_compress(packed, chunk.size() - sizeof(ChunkHeader), message.data(), message.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) fail("cannot compress the profile: {}", ZSTD_getErrorName(size));
  ChunkHeader header = {static_cast<uint32_t>(size), static_cast<uint32_t>(message.size()), 0};
  header.checksum = checksum_of(header, {packed, size});
  std::memcpy(chunk.data(), &header, sizeof header);
  chunk.resize(sizeof header + size);
  return chunk;
}

ChunkReader::ChunkReader(Input& input) : input_(input), offset_(kMagic.size() + sizeof kVersion) {
  const std::string_view header = input.take(offset_);
  if (header.size() < offset_) fail("it ends inside its header");
  const auto version = ByteReader(header.substr(kMagic.size())).read<uint32_t>();
  if (version == 0) fail("its header is damaged");
  if (version > kVersion) {
    fail("it is in format version {}, and this dwell reads up to version {}; upgrade dwell", version, kVersion);
  }
}

bool ChunkReader::next(std::string& message) {
  const std::string_view header_bytes = input_.take(sizeof(ChunkHeader));
  if (header_bytes.size() < sizeof(ChunkHeader)) return false;
  const auto header = ByteReader(header_bytes).read<ChunkHeader>();
  found_damage_ = header.unpacked_size > kMaxChunkSize || header.packed_size > ZSTD_compressBound(header.unpacked_size);
  if (found_damage_) return false;

  const std::string_view packed = input_.take(header.packed_size);
  if (packed.size() < header.packed_size) return false;
  found_damage_ = checksum_of(header, packed) != header.checksum;
  if (found_damage_) return false;

  unpacked_size_ += header.unpacked_size;
  if (unpacked_size_ > kMaxStreamedSize) fail("it holds over {} GiB, which is the limit", kMaxStreamedSize / kGibibyte);
  message.resize(header.unpacked_size);
  found_damage_ = ZSTD_decompress(message.data(), message.size(), packed.data(), packed.size()) != message.size();
  if (!found_damage_) offset_ += sizeof header + packed.size();
  return !found_damage_;
}

}  // namespace dwell::native
