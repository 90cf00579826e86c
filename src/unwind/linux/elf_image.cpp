#include "unwind/linux/elf_image.h"

#include "unwind/cursor.h"
#include "unwind/eh_frame.h"
#include "unwind/registers.h"

namespace dwell::unwind {
namespace {

std::string_view as_text(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data), bytes.size}; }

}  // namespace

ElfImage ElfImage::loaded(std::span<const Elf64_Phdr> segments, uint64_t bias, uint64_t entry_point) {
  ElfImage image;
  image.segments_ = segments;
  image.bias_ = bias;
  image.entry_point_ = entry_point;
  return image;
}

ElfImage ElfImage::from_file(std::span<const uint8_t> file, uint64_t bias) {
  const Bytes bytes = {file.data(), file.size(), 0};
  const auto header = Cursor(bytes).read<Elf64_Ehdr>();
  const bool is_native = std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                         header.e_machine == (kHost.cpu == Cpu::kX86_64 ? EM_X86_64 : EM_AARCH64);
  const bool has_table =
      header.e_phoff % alignof(Elf64_Phdr) == 0 && bytes.contains(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  if (!is_native || !has_table) return {};
  ElfImage image = loaded({reinterpret_cast<const Elf64_Phdr*>(bytes.at(header.e_phoff)), header.e_phnum}, bias,
                          header.e_entry != 0 ? header.e_entry + bias : 0);
  image.file_ = file;
  return image;
}

const Elf64_Phdr* ElfImage::find_segment(uint32_t type) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == type) return &segment;
  }
  return nullptr;
}

Bytes ElfImage::contents(const Elf64_Phdr& segment) const {
  const uint64_t address = segment.p_vaddr + bias_;
  if (!file_.empty()) {
    const bool present = Bytes{file_.data(), file_.size(), 0}.contains(segment.p_offset, segment.p_filesz);
    return present ? Bytes{file_.data() + segment.p_offset, segment.p_filesz, address} : Bytes{};
  }
  for (const Elf64_Phdr& load : segments_) {
    if (load.p_type != PT_LOAD || (load.p_flags & PF_R) == 0) continue;
    if (Bytes{nullptr, load.p_filesz, load.p_vaddr}.contains(segment.p_vaddr, segment.p_filesz)) {
      return {reinterpret_cast<const uint8_t*>(address), segment.p_filesz, address};
    }
  }
  return {};
}

Bytes ElfImage::loaded_from(uint64_t address) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_LOAD) continue;
    if (const Bytes rest = contents(segment).from(address); rest.size != 0) return rest;
  }
  return {};
}

Code ElfImage::code_in(const Elf64_Phdr& segment) const {
  Code code = {.text = contents(segment), .entry_point = entry_point_, .keeps_frame_pointers = is_go()};
  if (const Elf64_Phdr* header = find_segment(PT_GNU_EH_FRAME)) {
    code.eh_frame_hdr = contents(*header);
    code.eh_frame = loaded_from(eh_frame_address(code.eh_frame_hdr));
  }
  return code;
}

bool ElfImage::is_go() const {
  constexpr uint32_t kGoBuildId = 4;
  return !note("Go", kGoBuildId).empty();
}

std::string_view ElfImage::note(std::string_view owner, uint32_t type) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_NOTE) continue;
    const uint64_t alignment = segment.p_align == 8 ? 8 : 4;
    for (Cursor cursor(contents(segment)); !cursor.at_end();) {
      const auto header = cursor.read<Elf64_Nhdr>();
      const std::string_view name = as_text(cursor.take(header.n_namesz));
      cursor.take(-cursor.address() % alignment);
      const std::string_view description = as_text(cursor.take(header.n_descsz));
      cursor.take(-cursor.address() % alignment);
      const bool owned = name.size() > owner.size() && name.starts_with(owner) && name[owner.size()] == '\0';
      if (owned && header.n_type == type) return description;
    }
  }
  return {};
}

}  // namespace dwell::unwind
