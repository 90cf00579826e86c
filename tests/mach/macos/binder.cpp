#include "mach/macos/binder.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "unwind/macho/image.h"

// The layouts are those of <mach-o/fixup-chains.h>.

namespace fake {
namespace {

struct FixupsHeader {
  uint32_t version, starts, imports, names, import_count, import_format;
};

struct Import {
  uint32_t library : 8, is_weak : 1, name : 23;
};

struct [[gnu::packed]] SegmentStarts {
  uint32_t size;
  uint16_t page_size, pointer_format;
  uint64_t offset;
  uint32_t unused;
  uint16_t page_count;
};

// In the format DYLD_CHAINED_PTR_64.
void follow_chain(Word place, Word slide, const std::vector<Word>& targets) {
  for (Word next = 1; next != 0; place += 4 * next) {
    const Word link = at<Word>(place);
    next = link >> 51 & 0xfff;
    at<Word>(place) =
        link >> 63 != 0 ? targets.at(link & 0xffffff) + (link >> 24 & 0xff) : (link & 0xf'ffff'ffff) + slide;
  }
}

}  // namespace

void bind_image(const Image& image, const std::function<Word(const std::string& name)>& resolve) {
  const Word command = image.command(0x80000034);
  if (command == 0) return;
  // It lies in __LINKEDIT, as the symbols do.
  const auto parts = *dwell::unwind::MachImage::parse({&at<uint8_t>(image.header), image.size, image.header});
  const Word fixups = parts.symbols.address - at<uint32_t>(image.command(0x2) + 8) + at<uint32_t>(command + 8);
  const auto& header = at<FixupsHeader>(fixups);
  if (header.import_format != 1) dwell::fail("{} has imports of another format", image.path);

  std::vector<Word> targets;
  for (const Import& import : std::span(&at<Import>(fixups + header.imports), header.import_count)) {
    const std::string name = &at<char>(fixups + header.names + import.name + 1);
    targets.push_back(resolve(name));
    if (targets.back() == 0 && import.is_weak == 0) dwell::fail("{} needs {}", image.path, name);
  }
  const Word starts = fixups + header.starts;
  for (const uint32_t offset : std::span(&at<uint32_t>(starts + 4), at<uint32_t>(starts))) {
    if (offset == 0) continue;
    const auto& segment = at<SegmentStarts>(starts + offset);
    if (segment.pointer_format != 2) dwell::fail("{} has pointers of another format", image.path);
    for (Word page = 0; page < segment.page_count; ++page) {
      const auto first = at<uint16_t>(starts + offset + sizeof segment + 2 * page);
      if (first != 0xffff)
        follow_chain(image.header + segment.offset + page * segment.page_size + first, parts.slide, targets);
    }
  }
}

}  // namespace fake
