#include "binary/compression.h"

#include <libdeflate.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Error.h>
#include <lzma.h>

#include "base/byte_reader.h"

namespace dwell {
namespace {

constexpr uint64_t kLargestSection = uint64_t{16} << 30;
constexpr uint64_t kLargestMiniDebugInfo = 256 << 20;

// The memory is not cleared, so a false size costs nothing.
std::shared_ptr<uint8_t[]> room_for(uint64_t size) { return std::shared_ptr<uint8_t[]>(new uint8_t[size]); }

// libdeflate is about three times as fast as zlib, and nearly every profile unpacks the C library's sections.
bool inflate_into(std::string_view packed, uint8_t* room, size_t& size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  return inflater && libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), room, size, &size) ==
                         LIBDEFLATE_SUCCESS;
}

SharedBytes unpacked(bool is_zstd, std::string_view packed, size_t size) {
  if (size > kLargestSection) fail("a section unpacks to {} bytes, over the limit of 16 GiB", size);
  // At best, deflate gives 258 bytes for two bits, and zstd 128 KiB for four bytes.
  if (size > packed.size() * (is_zstd ? 32768 : 1032)) fail("a compressed section is damaged");
  const std::shared_ptr<uint8_t[]> room = room_for(size);
  const bool is_whole = is_zstd ? !llvm::errorToBool(llvm::compression::zstd::decompress(
                                      llvm::arrayRefFromStringRef(packed), room.get(), size))
                                : inflate_into(packed, room.get(), size);
  if (!is_whole) fail("a compressed section is damaged");
  return {{reinterpret_cast<const char*>(room.get()), size}, room};
}

}  // namespace

SharedBytes debug_section(const Binary& binary, std::string_view name) {
  if (const Section* section = binary.section(name)) {
    if (!section->is_compressed) return binary.contents().part(section->bytes);
    ByteReader reader(section->bytes);
    const auto header = reader.read<llvm::ELF::Elf64_Chdr>();
    return unpacked(header.ch_type == llvm::ELF::ELFCOMPRESS_ZSTD, reader.bytes(reader.remaining()), header.ch_size);
  }
  // The older GNU form, which Go writes on macOS.
  ByteReader reader(binary.section_bytes(std::string("z").append(name)));
  if (reader.at_end() || reader.bytes(4) != "ZLIB") return {};
  const auto size = reader.read_big_endian<uint64_t>();
  return unpacked(false, reader.bytes(reader.remaining()), size);
}

bool has_dwarf(const Binary& binary) {
  return !binary.section_bytes("debug_info").empty() || !binary.section_bytes("zdebug_info").empty();
}

SharedBytes unpack_xz(std::string_view packed) {
  const std::shared_ptr<uint8_t[]> room = room_for(kLargestMiniDebugInfo);
  uint64_t memory_limit = kLargestMiniDebugInfo;
  size_t read = 0;
  size_t written = 0;
  if (lzma_stream_buffer_decode(&memory_limit, 0, nullptr, reinterpret_cast<const uint8_t*>(packed.data()), &read,
                                packed.size(), room.get(), &written, kLargestMiniDebugInfo) != LZMA_OK) {
    fail("its MiniDebugInfo is damaged, or over the limit of 256 MiB");
  }
  return {{reinterpret_cast<const char*>(room.get()), written}, room};
}

}  // namespace dwell
