#include "mach/macos/images.h"

#include <sys/mman.h>

#include <array>
#include <filesystem>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "support/mach_file.h"
#include "unwind/macho/image.h"
#include "unwind/macho/symbols.h"

namespace fake {
namespace {

std::vector<Word> commands_of(Word header) {
  std::vector<Word> commands(at<uint32_t>(header + 16));
  Word next = header + 32;
  for (Word& command : commands) command = std::exchange(next, next + at<uint32_t>(next + 4));
  return commands;
}

dwell::unwind::MachImage parsed(Word header) {
  return *dwell::unwind::MachImage::parse({&at<uint8_t>(header), 1 << 16, header});
}

// lld makes neither a loader nor a shared cache, so their marks are added here.
Image map_cached(const std::string& file, Word address, const std::string& path) {
  Image image = map_image(file, address);
  image.path = path;
  at<uint32_t>(image.header + 12) = 6;
  at<uint32_t>(image.header + 24) |= 0x80000000;
  return image;
}

void mark_as_loader(const Image& image) {
  constexpr uint32_t kSize = 184;
  const Word header = image.header;
  const Word linked_entry = image.symbol("dyld_start") - parsed(header).slide;
  const Word command = header + 32 + std::exchange(at<uint32_t>(header + 20), at<uint32_t>(header + 20) + kSize);
  at<uint32_t>(header + 12) = 7;
  ++at<uint32_t>(header + 16);
  at<std::array<uint32_t, 4>>(command) = {5, kSize, 4, 42};
  at<Word>(command + 16 + 16 * 8) = linked_entry;
}

}  // namespace

Word Image::command(unsigned kind) const {
  for (const Word command : commands_of(header)) {
    if (at<uint32_t>(command) == kind) return command;
  }
  return 0;
}

std::span<char> Image::section(std::string_view name) const {
  for (const Word command : commands_of(header)) {
    for (uint32_t index = 0; at<uint32_t>(command) == 0x19 && index < at<uint32_t>(command + 64); ++index) {
      const Word entry = command + 72 + 80 * index;
      if (name != std::string_view(&at<char>(entry), strnlen(&at<char>(entry), 16))) continue;
      return {&at<char>(at<Word>(entry + 32) + parsed(header).slide), at<Word>(entry + 40)};
    }
  }
  return {};
}

Word Image::symbol(const std::string& name) const {
  const dwell::unwind::MachImage image = parsed(header);
  const auto* symbols = &at<dwell::unwind::MachSymbol>(image.symbols.address);
  for (const auto& symbol : std::span(symbols, image.symbols.size / sizeof *symbols)) {
    const std::string_view text = &at<char>(image.symbol_names.address + symbol.name_offset);
    if (symbol.is_defined() && symbol.is_exported() && text.substr(1) == name) return symbol.address + image.slide;
  }
  return 0;
}

char* map_pages(Word address, Word size) {
  void* pages = mmap(&at<char>(address), size, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (pages == MAP_FAILED) dwell::fail_errno("cannot map {:#x}", address);
  return static_cast<char*>(pages);
}

Image map_image(const std::string& file, Word address) {
  const std::string memory = dwell::test::map_mach_file(dwell::read_file(file));
  memory.copy(map_pages(address, memory.size()), memory.size());
  return {address, memory.size(), std::filesystem::absolute(file).lexically_normal()};
}

std::vector<Image> map_shared_cache() {
  std::vector<Image> cache;
  for (const auto& [file, path] : {std::pair("system", "/usr/lib/dyld"),
                                   {"system", "/usr/lib/libSystem.B.dylib"},
                                   {"libmalloc", "/usr/lib/system/libsystem_malloc.dylib"},
                                   {"operators", "/usr/lib/libc++abi.dylib"}}) {
    if (std::filesystem::exists(file)) cache.push_back(map_cached(file, 0x1'8000'0000 + (cache.size() << 24), path));
  }
  if (!cache.empty()) mark_as_loader(cache.front());
  return cache;
}

}  // namespace fake
