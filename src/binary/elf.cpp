#include "binary/elf.h"

#include <llvm/Object/ELF.h>

#include <algorithm>
#include <mutex>

#include "base/byte_reader.h"
#include "base/text.h"
#include "binary/llvm_errors.h"
#include "binary/plt.h"
#include "binary/string_table.h"

namespace dwell {
namespace {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELF64LEFile;
using ElfTypes = llvm::object::ELF64LE;

ElfFile parse_elf_header(std::string_view bytes) {
  ElfFile file = or_fail(ElfFile::create(bytes));
  if (file.getHeader().getFileClass() != elf::ELFCLASS64 || file.getHeader().getDataEncoding() != elf::ELFDATA2LSB) {
    fail("it is a 32-bit or big-endian ELF file, and dwell reads only 64-bit, little-endian ones");
  }
  return file;
}

class ElfBinary final : public Binary {
 public:
  explicit ElfBinary(const SharedBytes& file)
      : Binary(BinaryFormat::kElf, file), file_(parse_elf_header(file.bytes)), headers_(or_fail(file_.sections())) {
    if (file_.getHeader().e_machine == elf::EM_X86_64) architecture_ = Architecture::kX86_64;
    if (file_.getHeader().e_machine == elf::EM_AARCH64) architecture_ = Architecture::kArm64;
    read_sections();
    read_segments();
    kind_ = find_kind();
  }

  uint64_t pointer_at(uint64_t address) const override {
    // GNU ld also stores a relocation's value in place, and lld does not.
    if (const uint64_t stored = stored_word(address)) return stored;
    std::call_once(pointers_read_, [&] { read_relative_pointers(); });
    const auto found = std::ranges::lower_bound(relative_pointers_, std::pair(address, uint64_t{0}));
    return found != relative_pointers_.end() && found->first == address ? found->second : 0;
  }

  std::vector<Symbol> symbols() const override {
    std::vector<Symbol> symbols;
    for (const ElfTypes::Shdr& header : headers_) {
      if (header.sh_type == elf::SHT_SYMTAB || header.sh_type == elf::SHT_DYNSYM) read_symbols(header, symbols);
    }
    return symbols;
  }

  bool is_stripped() const override { return section("symtab") == nullptr; }

  std::vector<Stub> stubs() const override {
    const bool is_x86 = architecture_ == Architecture::kX86_64;
    const uint32_t chosen_at_run_time = is_x86 ? +elf::R_X86_64_IRELATIVE : +elf::R_AARCH64_IRELATIVE;
    const uint32_t jump_slot = is_x86 ? +elf::R_X86_64_JUMP_SLOT : +elf::R_AARCH64_JUMP_SLOT;
    const uint32_t shared_slot = is_x86 ? +elf::R_X86_64_GLOB_DAT : +elf::R_AARCH64_GLOB_DAT;
    SlotTargets slots;
    for (const ElfTypes::Shdr& header : headers_) {
      if (!is_loader_relocations(header)) continue;
      const ElfTypes::Shdr& table = linked_section(header);
      const auto targets = table.sh_type == elf::SHT_DYNSYM ? or_empty(file_.symbols(&table)) : ElfTypes::SymRange();
      const std::string_view names = bytes_of(linked_section(table));
      for (const ElfTypes::Rela& relocation : or_empty(file_.relas(header))) {
        const uint32_t type = relocation.getType(false);
        const uint32_t target = relocation.getSymbol(false);
        if (type == chosen_at_run_time) {
          slots[relocation.r_offset].resolver = relocation.r_addend;
        } else if ((type == jump_slot || type == shared_slot) && target < targets.size()) {
          slots[relocation.r_offset].target = string_at(names, targets[target].st_name);
        }
      }
    }
    return find_plt_stubs(*this, slots);
  }

  std::vector<std::string_view> needed_libraries() const override {
    std::vector<std::string_view> libraries;
    for (const uint64_t name : dynamic_values(elf::DT_NEEDED)) {
      libraries.push_back(string_at(section_bytes("dynstr"), name));
    }
    return libraries;
  }

 private:
  std::string_view file_part(uint64_t offset, uint64_t size) const {
    return offset > contents_.bytes.size() ? std::string_view() : contents_.bytes.substr(offset, size);
  }

  std::string_view bytes_of(const ElfTypes::Shdr& header) const {
    return header.sh_type == elf::SHT_NOBITS ? std::string_view() : file_part(header.sh_offset, header.sh_size);
  }

  const ElfTypes::Shdr& linked_section(const ElfTypes::Shdr& header) const {
    return headers_[header.sh_link < headers_.size() ? header.sh_link : 0U];
  }

  static bool is_loader_relocations(const ElfTypes::Shdr& header) {
    return header.sh_type == elf::SHT_RELA && (header.sh_flags & elf::SHF_ALLOC) != 0;
  }

  void read_sections() {
    const std::string_view names = or_empty(file_.getSectionStringTable(headers_));
    for (const ElfTypes::Shdr& header : headers_) {
      Section section{.name = string_at(names, header.sh_name), .bytes = bytes_of(header)};
      if (section.name.starts_with('.')) section.name.remove_prefix(1);
      if ((header.sh_flags & elf::SHF_ALLOC) != 0) section.range = {header.sh_addr, header.sh_addr + header.sh_size};
      section.is_code = (header.sh_flags & elf::SHF_EXECINSTR) != 0;
      section.is_compressed = (header.sh_flags & elf::SHF_COMPRESSED) != 0;
      sections_.push_back(section);
      if (header.sh_type == elf::SHT_NOTE && section.bytes.size() == header.sh_size)
        read_build_id(header, header.sh_addralign);
    }
  }

  void read_segments() {
    for (const ElfTypes::Phdr& header : or_fail(file_.program_headers())) {
      const std::string_view bytes = file_part(header.p_offset, header.p_filesz);
      if (header.p_type == elf::PT_DYNAMIC) dynamic_table_ = bytes;
      if (header.p_type == elf::PT_NOTE && bytes.size() == header.p_filesz && build_id_.empty())
        read_build_id(header, header.p_align);
      if (header.p_type == elf::PT_GNU_EH_FRAME && headers_.empty()) {
        sections_.push_back({"eh_frame_hdr", {header.p_vaddr, header.p_vaddr + header.p_memsz}, bytes});
      }
      if (header.p_type != elf::PT_LOAD) continue;
      if (segments_.empty()) image_base_ = header.p_vaddr - header.p_offset;
      const bool is_code = (header.p_flags & elf::PF_X) != 0;
      segments_.push_back({header.p_vaddr, header.p_offset, bytes, (header.p_flags & elf::PF_W) != 0});
      if (is_code && headers_.empty()) {
        sections_.push_back({"text", {header.p_vaddr, header.p_vaddr + header.p_memsz}, bytes, true});
      }
    }
  }

  // The notes must lie inside the file: LLVM's own check of that can overflow.
  template <typename Header>
  void read_build_id(const Header& header, uint64_t alignment) {
    llvm::Error error = llvm::Error::success();
    for (const ElfTypes::Note note : file_.notes(header, error)) {
      if (note.getType() == elf::NT_GNU_BUILD_ID && note.getName() == elf::ELF_NOTE_GNU) {
        build_id_ = to_hex(note.getDescAsStringRef(std::max<uint64_t>(alignment, 4)));
      }
    }
    llvm::consumeError(std::move(error));
  }

  BinaryKind find_kind() const {
    if (file_.getHeader().e_type == elf::ET_REL) return BinaryKind::kObject;
    if (file_.getHeader().e_type == elf::ET_EXEC) return BinaryKind::kExecutable;
    if (file_.getHeader().e_type != elf::ET_DYN) return BinaryKind::kOther;
    return dynamic_values(elf::DT_DEBUG).empty() ? BinaryKind::kLibrary : BinaryKind::kExecutable;
  }

  // LLVM's reader of this table does not check that it lies inside the file.
  std::vector<uint64_t> dynamic_values(int64_t tag) const {
    std::vector<uint64_t> values;
    for (ByteReader table(dynamic_table_); table.remaining() >= sizeof(elf::Elf64_Dyn);) {
      const auto entry = table.read<elf::Elf64_Dyn>();
      if (entry.d_tag == elf::DT_NULL) break;
      if (entry.d_tag == tag) values.push_back(entry.d_un.d_val);
    }
    return values;
  }

  void read_symbols(const ElfTypes::Shdr& table, std::vector<Symbol>& symbols) const {
    const ElfTypes::SymRange entries = or_empty(file_.symbols(&table));
    const std::string_view names = bytes_of(linked_section(table));
    symbols.reserve(symbols.size() + entries.size());
    std::string_view source_file;
    for (const ElfTypes::Sym& entry : entries) {
      const std::string_view name = string_at(names, entry.st_name);
      if (entry.getType() == elf::STT_FILE) source_file = name;
      if (name.empty() || entry.getType() == elf::STT_FILE || entry.getType() == elf::STT_SECTION) continue;
      Symbol symbol{name.substr(0, name.find('@', 1)), entry.st_value, entry.st_size, {}, kind_of(entry)};
      symbol.section = entry.st_shndx;
      if (entry.getBinding() == elf::STB_WEAK) symbol.binding = Binding::kWeak;
      if (entry.getBinding() == elf::STB_LOCAL) {
        symbol.binding = Binding::kLocal;
        if (entry.getVisibility() == elf::STV_DEFAULT) symbol.source_file = source_file;
      }
      symbols.push_back(symbol);
    }
  }

  SymbolKind kind_of(const ElfTypes::Sym& entry) const {
    if (entry.isUndefined()) return SymbolKind::kImport;
    if (entry.getType() == elf::STT_FUNC || entry.getType() == elf::STT_GNU_IFUNC) return SymbolKind::kCode;
    const bool in_code = entry.st_shndx < headers_.size() && sections_[entry.st_shndx].is_code;
    return in_code && entry.getType() == elf::STT_NOTYPE ? SymbolKind::kCode : SymbolKind::kData;
  }

  void read_relative_pointers() const {
    const uint32_t relative = file_.getRelativeRelocationType();
    for (const ElfTypes::Shdr& header : headers_) {
      if (!is_loader_relocations(header)) continue;
      for (const ElfTypes::Rela& relocation : or_empty(file_.relas(header))) {
        if (relocation.getType(false) == relative)
          relative_pointers_.emplace_back(relocation.r_offset, relocation.r_addend);
      }
    }
    if (!std::ranges::is_sorted(relative_pointers_)) std::ranges::sort(relative_pointers_);
  }

  ElfFile file_;
  ElfTypes::ShdrRange headers_;
  std::string_view dynamic_table_;
  mutable std::once_flag pointers_read_;
  mutable std::vector<std::pair<uint64_t, uint64_t>> relative_pointers_;
};

}  // namespace

std::unique_ptr<Binary> open_elf(const SharedBytes& file) { return std::make_unique<ElfBinary>(file); }

}  // namespace dwell
