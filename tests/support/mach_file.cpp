#include "support/mach_file.h"

#include "base/byte_reader.h"

namespace dwell::test {

std::string map_mach_file(std::string_view file) {
  constexpr uint32_t kSegment = 0x19;
  std::string memory;
  uint64_t first_address = 0;
  ByteReader reader(file);
  reader.seek(16);
  auto count = reader.read<uint32_t>();
  for (reader.seek(32); count > 0; --count) {
    const auto kind = reader.read<uint32_t>();
    ByteReader body(reader.bytes(reader.read<uint32_t>() - 8));
    if (kind != kSegment || body.bytes(16).starts_with("__PAGEZERO")) continue;
    const auto [address, size, offset, file_size] = body.read<std::array<uint64_t, 4>>();
    if (memory.empty()) first_address = address;
    memory.resize((address - first_address + size + 0x3fff) & ~uint64_t{0x3fff});
    memory.replace(address - first_address, file_size, file.substr(offset, file_size));
  }
  return memory;
}

}  // namespace dwell::test
