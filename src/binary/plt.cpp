#include "binary/plt.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace dwell {
namespace {

constexpr uint64_t kStubSize = 16;

void add_stub(const SlotTargets& slots, uint64_t slot, AddressRange range, std::vector<Stub>& stubs) {
  const auto target = slots.find(slot);
  if (target == slots.end()) return;
  if (!stubs.empty() && stubs.back().range.contains(range.start)) stubs.back().range.end = range.start;
  stubs.push_back({range, target->second.target, target->second.resolver});
}

// Each stub holds `jmp *slot(%rip)`, and is 16 bytes long or, if it holds nothing else, 8.
void find_x86_stubs(const Section& section, const SlotTargets& slots, std::vector<Stub>& stubs) {
  constexpr std::string_view kJump = "\xff\x25";
  const std::string_view code = section.bytes;
  for (size_t at = code.find(kJump); at != std::string_view::npos && at + 6 <= code.size();
       at = code.find(kJump, at + 1)) {
    const uint64_t slot = section.range.start + at + 6 + ByteReader(code.substr(at + 2)).read<int32_t>();
    const uint64_t start = section.range.start + (at % 8 <= 1 ? at / 8 * 8 : at / kStubSize * kStubSize);
    add_stub(slots, slot, {start, std::min(start + kStubSize, section.range.end)}, stubs);
  }
}

// Each stub starts with `adrp x16, page; ldr x17, [x16, offset]`, after `bti c` if it has one.
void find_arm64_stubs(const Section& section, const SlotTargets& slots, std::vector<Stub>& stubs) {
  constexpr uint32_t kLandingPad = 0xd503245f;
  const auto word = [&](size_t at) { return ByteReader(section.bytes.substr(at)).read<uint32_t>(); };
  for (size_t at = 0; at + 8 <= section.bytes.size(); at += 4) {
    const uint32_t adrp = word(at);
    const uint32_t load = word(at + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    const uint64_t address = section.range.start + at;
    const uint32_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    const int64_t distance = int64_t{static_cast<int32_t>(pages << 11)} * 2;
    const uint64_t slot = (address & ~uint64_t{0xfff}) + distance + (load >> 10 & 0xfff) * 8;
    const uint64_t start = at >= 4 && word(at - 4) == kLandingPad ? address - 4 : address;
    add_stub(slots, slot, {start, std::min(start + kStubSize + 8, section.range.end)}, stubs);
  }
}

}  // namespace

bool is_stub_section(const Section& section) {
  return section.is_code &&
         (section.name.starts_with("plt") || section.name == "iplt" || section.name.ends_with("stubs"));
}

std::vector<Stub> find_plt_stubs(const Binary& binary, const SlotTargets& slots) {
  std::vector<Stub> stubs;
  for (const Section& section : binary.sections()) {
    if (!is_stub_section(section)) continue;
    if (binary.architecture() == Architecture::kX86_64) find_x86_stubs(section, slots, stubs);
    if (binary.architecture() == Architecture::kArm64) find_arm64_stubs(section, slots, stubs);
  }
  std::ranges::sort(stubs, {}, [](const Stub& stub) { return stub.range.start; });
  return stubs;
}

}  // namespace dwell
