#include "binary/binary.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/mapped_file.h"
#include "binary/elf.h"
#include "binary/macho.h"

namespace dwell {
namespace {

#ifdef __aarch64__
constexpr Architecture kThisMachine = Architecture::kArm64;
#else
constexpr Architecture kThisMachine = Architecture::kX86_64;
#endif

constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kMachOMagic = "\xcf\xfa\xed\xfe";
constexpr std::string_view kMachO32Magic = "\xce\xfa\xed\xfe";
constexpr std::string_view kUniversalMagic = "\xca\xfe\xba\xbe";
constexpr std::string_view kUniversal64Magic = "\xca\xfe\xba\xbf";

// A Java class has the same magic, and then a version above 44.
constexpr uint32_t kMostSlices = 32;

uint32_t slice_count(std::string_view bytes) {
  if (bytes.size() < 8 || !(bytes.starts_with(kUniversalMagic) || bytes.starts_with(kUniversal64Magic))) return 0;
  const auto count = ByteReader(bytes.substr(4)).read_big_endian<uint32_t>();
  return count <= kMostSlices ? count : 0;
}

std::unique_ptr<Binary> open_slice(const SharedBytes& slice) {
  if (slice.bytes.starts_with(kElfMagic)) return open_elf(slice);
  if (slice.bytes.starts_with(kMachOMagic)) return open_macho(slice);
  if (slice.bytes.starts_with(kMachO32Magic)) fail("it is a 32-bit Mach-O file, and dwell reads only 64-bit ones");
  fail("it is not an ELF or Mach-O file");
}

}  // namespace

SharedBytes SharedBytes::map(const std::string& path) {
  const auto file = std::make_shared<MappedFile>(path);
  return {file->bytes(), file};
}

SharedBytes SharedBytes::hold(std::string bytes) {
  const auto held = std::make_shared<std::string>(std::move(bytes));
  return {*held, held};
}

const Section* Binary::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view Binary::section_bytes(std::string_view name) const {
  const Section* found = section(name);
  return found != nullptr ? found->bytes : std::string_view();
}

const Section* Binary::code_section_at(uint64_t address) const {
  for (const Section& candidate : sections_) {
    if (candidate.is_code && candidate.range.contains(address)) return &candidate;
  }
  return nullptr;
}

std::string_view Binary::bytes_at(uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address - segment.address < segment.bytes.size()) return segment.bytes.substr(address - segment.address);
  }
  return {};
}

std::optional<uint64_t> Binary::address_of_offset(uint64_t file_offset) const {
  for (const Segment& segment : segments_) {
    const uint64_t inside = file_offset - segment.file_offset;
    if (inside < segment.bytes.size()) return segment.address + inside;
  }
  return std::nullopt;
}

uint64_t Binary::stored_word(uint64_t address) const {
  const std::string_view bytes = bytes_at(address);
  return bytes.size() < sizeof(uint64_t) ? 0 : ByteReader(bytes).read<uint64_t>();
}

bool looks_like_binary(std::string_view bytes) {
  return bytes.starts_with(kElfMagic) || bytes.starts_with(kMachOMagic) || bytes.starts_with(kMachO32Magic) ||
         slice_count(bytes) != 0;
}

std::vector<SharedBytes> slices_of(const SharedBytes& file) {
  const uint32_t count = slice_count(file.bytes);
  if (count == 0) return {file};
  const bool is_wide = file.bytes.starts_with(kUniversal64Magic);
  ByteReader table(file.bytes.substr(8));
  const auto field = [&] { return is_wide ? table.read_big_endian<uint64_t>() : table.read_big_endian<uint32_t>(); };
  std::vector<SharedBytes> slices;
  for (uint32_t i = 0; i < count; ++i) {
    table.bytes(8);  // The processor's type, which the slice repeats.
    ByteReader reader(file.bytes);
    reader.seek(field());
    const std::string_view slice = reader.bytes(field());
    field();  // Alignment.
    if (!slice.starts_with(kMachO32Magic) && !slice.starts_with("\xfe\xed\xfa")) slices.push_back(file.part(slice));
  }
  if (slices.empty()) fail("it has no slice for x86-64 or arm64");
  return slices;
}

std::unique_ptr<Binary> open_binary(const SharedBytes& file, std::string_view build_id, Architecture architecture) {
  if (architecture == Architecture::kOther) architecture = kThisMachine;
  std::unique_ptr<Binary> best;
  for (const SharedBytes& slice : slices_of(file)) {
    std::unique_ptr<Binary> binary = open_slice(slice);
    if (!build_id.empty() && binary->build_id() == build_id) return binary;
    if (!best || (binary->architecture() == architecture && best->architecture() != architecture)) {
      best = std::move(binary);
    }
  }
  return best;
}

std::string_view architecture_name(Architecture architecture) {
  if (architecture == Architecture::kX86_64) return "x86-64";
  return architecture == Architecture::kArm64 ? "arm64" : "other";
}

}  // namespace dwell
