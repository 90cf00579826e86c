#include "unwind/macho/image.h"

#include <algorithm>
#include <string_view>

#include "unwind/cursor.h"

// The layouts are those of <mach-o/loader.h>.

namespace dwell::unwind {
namespace {

struct MachHeader {
  uint32_t magic, cpu, cpu_subtype, file_type, command_count, commands_size, flags, reserved;
};

using FixedName = std::array<char, 16>;

struct MachSegment {
  FixedName name;
  uint64_t address, size, file_offset, file_size;
  uint32_t most_access, access, section_count, flags;
};

struct MachSection {
  FixedName name, segment;
  uint64_t address, size;
  std::array<uint32_t, 8> rest;
};

std::string_view text_of(const FixedName& name) { return {name.begin(), std::ranges::find(name, '\0')}; }

// Gathers linked addresses and file offsets, which finish() turns into addresses in memory.
class CommandParser {
 public:
  explicit CommandParser(MachImage& image) : image_(image) {}

  void add(uint32_t kind, Cursor body) {
    constexpr uint32_t kSymbolTable = 0x2, kThread = 0x5, kSegment = 0x19, kUuid = 0x1b, kFunctionStarts = 0x26;
    const auto range = [&](uint64_t unit) { return AddressRange{body.read<uint32_t>(), unit * body.read<uint32_t>()}; };
    if (kind == kSegment) add_segment(body);
    if (kind == kUuid) image_.uuid = body.read<decltype(image_.uuid)>();
    if (kind == kFunctionStarts) image_.function_starts = range(1);
    if (kind == kSymbolTable) {
      image_.symbols = range(16);
      image_.symbol_names = range(1);
    }
    if (kind == kThread) {
      // A flavour, a count, and the registers before the pc.
      body.take(8 + 8 * (image_.cpu == Cpu::kX86_64 ? 16 : 32));
      image_.loader_start = body.read<uint64_t>();
    }
  }

  void finish(uint64_t header_address) {
    image_.slide = header_address - image_.text.address;
    if (image_.loader_start != 0) image_.loader_start += image_.slide;
    for (AddressRange* range :
         {&image_.text, &image_.unwind_info, &image_.eh_frame, &image_.stubs, &image_.stub_helper}) {
      range->address += image_.slide;
    }
    for (AddressRange* range : {&image_.function_starts, &image_.symbols, &image_.symbol_names}) {
      range->address += image_.slide + link_edit_.address - link_edit_.file_offset;
    }
  }

 private:
  void add_segment(Cursor& body) {
    const auto segment = body.read<MachSegment>();
    if (text_of(segment.name) == "__TEXT") image_.text = {segment.address, segment.size};
    if (text_of(segment.name) == "__LINKEDIT") link_edit_ = segment;
    for (uint32_t index = 0; index < segment.section_count && !body.at_end(); ++index) {
      const auto section = body.read<MachSection>();
      const std::string_view name = text_of(section.name);
      const AddressRange range = {section.address, section.size};
      if (name == "__unwind_info") image_.unwind_info = range;
      if (name == "__eh_frame") image_.eh_frame = range;
      if (name == "__stub_helper") image_.stub_helper = range;
      if (name == "__gopclntab") image_.is_go = true;
      // The linker puts __stubs, __auth_stubs and __objc_stubs together.
      if (name.ends_with("_stubs") && range.size != 0) {
        if (image_.stubs.size == 0) image_.stubs = range;
        image_.stubs.size = range.end() - image_.stubs.address;
      }
    }
  }

  MachImage& image_;
  MachSegment link_edit_ = {};
};

constexpr uint32_t kMachX86 = 0x01000007, kMachArm64 = 0x0100000c;

}  // namespace

uint64_t MachImage::size_of_commands(const Bytes& header) {
  constexpr uint32_t kMagic = 0xfeedfacf, kLongestCommands = 1 << 24;
  const auto fields = Cursor(header).read<MachHeader>();
  const bool is_known = fields.magic == kMagic && (fields.cpu == kMachX86 || fields.cpu == kMachArm64);
  return is_known && fields.commands_size <= kLongestCommands ? kHeaderSize + fields.commands_size : 0;
}

std::optional<MachImage> MachImage::parse(const Bytes& commands) {
  if (size_of_commands(commands) == 0) return std::nullopt;
  constexpr uint32_t kProgram = 2, kLoader = 7, kInSharedCache = 0x80000000;
  Cursor cursor(commands);
  const auto header = cursor.read<MachHeader>();
  MachImage image = {.cpu = header.cpu == kMachX86 ? Cpu::kX86_64 : Cpu::kArm64,
                     .is_program = header.file_type == kProgram,
                     .is_in_shared_cache = (header.flags & kInSharedCache) != 0};
  CommandParser parser(image);
  for (uint32_t index = 0; index < header.command_count && cursor.ok(); ++index) {
    const auto kind = cursor.read<uint32_t>();
    parser.add(kind, Cursor(cursor.take(cursor.read<uint32_t>() - uint64_t{8})));
  }
  if (header.file_type != kLoader) image.loader_start = 0;
  parser.finish(commands.address);
  return cursor.ok() && image.text.size != 0 ? std::optional(image) : std::nullopt;
}

}  // namespace dwell::unwind
