#include "binary/macho.h"

#include <llvm/Object/MachO.h>

#include <algorithm>

#include "base/text.h"
#include "binary/llvm_errors.h"
#include "binary/string_table.h"

namespace dwell {
namespace {

namespace macho = llvm::MachO;
using llvm::object::MachOObjectFile;

class MachOBinary final : public Binary {
 public:
  explicit MachOBinary(const SharedBytes& file)
      : Binary(BinaryFormat::kMachO, file),
        file_(or_fail(MachOObjectFile::create(llvm::MemoryBufferRef(file.bytes, ""), true, true))) {
    const macho::mach_header_64& header = file_->getHeader64();
    if (header.cputype == macho::CPU_TYPE_X86_64) architecture_ = Architecture::kX86_64;
    if (header.cputype == macho::CPU_TYPE_ARM64) architecture_ = Architecture::kArm64;
    if (header.filetype == macho::MH_EXECUTE) kind_ = BinaryKind::kExecutable;
    if (header.filetype == macho::MH_OBJECT) kind_ = BinaryKind::kObject;
    if (header.filetype == macho::MH_DYLIB || header.filetype == macho::MH_BUNDLE) kind_ = BinaryKind::kLibrary;
    build_id_ = to_hex(llvm::toStringRef(file_->getUuid()));
    for (const auto& command : file_->load_commands()) {
      if (command.C.cmd == macho::LC_SEGMENT_64) read_segment(command);
    }
    const auto chains = or_empty(file_->getChainedFixupsSegments()).second;
    if (!chains.empty()) chain_format_ = chains.front().Header.pointer_format;
  }

  uint64_t pointer_at(uint64_t address) const override {
    const uint64_t word = stored_word(address);
    if (chain_format_ == 0 || word == 0) return word;
    // A link in a chain of fixups: the top bit marks an import, and otherwise the low 36 are the target.
    if (word >> 63 != 0) return 0;
    const uint64_t target = word & ((uint64_t{1} << 36) - 1);
    return chain_format_ == macho::DYLD_CHAINED_PTR_64 ? target : image_base_ + target;
  }

  std::vector<Symbol> symbols() const override {
    std::vector<Symbol> symbols;
    for (const llvm::object::SymbolRef& reference : file_->symbols()) {
      const macho::nlist_64 entry = file_->getSymbol64TableEntry(reference.getRawDataRefImpl());
      const int type = entry.n_type & macho::N_TYPE;
      if ((entry.n_type & macho::N_STAB) != 0 || (type != macho::N_SECT && type != macho::N_UNDF)) continue;
      Symbol symbol{.name = name_of(reference), .address = entry.n_value, .kind = SymbolKind::kImport};
      if (type == macho::N_SECT) {
        const size_t index = entry.n_sect - 1U;
        const bool is_code =
            index < sections_.size() && sections_[index].is_code && sections_[index].range.contains(entry.n_value);
        symbol.kind = is_code ? SymbolKind::kCode : SymbolKind::kData;
        symbol.section = index;
      } else if ((entry.n_desc & macho::N_WEAK_REF) != 0) {
        symbol.binding = Binding::kWeak;
      }
      if ((entry.n_type & macho::N_EXT) == 0) symbol.binding = Binding::kLocal;
      if (!symbol.name.empty()) symbols.push_back(symbol);
    }
    return symbols;
  }

  // Stripping leaves at most one local symbol, a note from Apple's tool.
  bool is_stripped() const override {
    return kind_ != BinaryKind::kObject && file_->getDysymtabLoadCommand().nlocalsym <= 1 &&
           file_->getDysymtabLoadCommand().nextdefsym < function_starts().size();
  }

  std::vector<Stub> stubs() const override {
    const macho::dysymtab_command table = file_->getDysymtabLoadCommand();
    std::vector<Stub> stubs;
    for (const macho::section_64& section : stub_sections_) {
      const uint64_t size = section.reserved2;
      for (uint64_t i = 0; size != 0 && i < section.size / size && section.reserved1 + i < table.nindirectsyms; ++i) {
        const uint32_t target = file_->getIndirectSymbolTableEntry(table, section.reserved1 + i);
        if (target >= file_->getSymtabLoadCommand().nsyms) continue;
        const uint64_t start = section.addr + i * size;
        stubs.push_back({{start, start + size}, name_of(*file_->getSymbolByIndex(target))});
      }
    }
    return stubs;
  }

  std::vector<std::string_view> needed_libraries() const override {
    std::vector<std::string_view> libraries;
    for (const auto& command : file_->load_commands()) {
      if (command.C.cmd != macho::LC_LOAD_DYLIB) continue;
      // LLVM has checked that the name ends inside the command.
      libraries.emplace_back(command.Ptr + file_->getDylibIDLoadCommand(command).dylib.name);
    }
    return libraries;
  }

  std::vector<uint64_t> function_starts() const override {
    std::vector<uint64_t> starts;
    for (const uint64_t offset : file_->getFunctionStarts()) starts.push_back(image_base_ + offset);
    return starts;
  }

  std::vector<DebugObject> debug_map() const override {
    std::vector<DebugObject> objects;
    for (const llvm::object::SymbolRef& reference : file_->symbols()) {
      const macho::nlist_64 entry = file_->getSymbol64TableEntry(reference.getRawDataRefImpl());
      if (entry.n_type == macho::N_OSO) objects.push_back({raw_name_of(reference), entry.n_value});
      if (entry.n_type != macho::N_FUN || objects.empty()) continue;
      // A function is two entries: its name and address, then no name and its size.
      std::vector<Symbol>& functions = objects.back().functions;
      if (const std::string_view name = name_of(reference); !name.empty()) {
        functions.push_back({name, entry.n_value});
      } else if (!functions.empty()) {
        functions.back().size = entry.n_value;
      }
    }
    return objects;
  }

 private:
  // LLVM would read a name that has no end past the end of the file.
  std::string_view raw_name_of(const llvm::object::SymbolRef& symbol) const {
    const uint32_t offset = file_->getSymbol64TableEntry(symbol.getRawDataRefImpl()).n_strx;
    return offset == 0 ? "" : string_at(file_->getStringTableData(), offset);
  }

  std::string_view name_of(const llvm::object::SymbolRef& symbol) const {
    std::string_view name = raw_name_of(symbol);
    if (name.starts_with('_')) name.remove_prefix(1);
    return name;
  }

  std::string_view part(uint64_t offset, uint64_t size) const { return file_->getData().substr(offset, size); }

  void read_segment(const MachOObjectFile::LoadCommandInfo& command) {
    const macho::segment_command_64 segment = file_->getSegment64LoadCommand(command);
    if (std::string_view(segment.segname, 7) == std::string_view("__TEXT\0", 7)) image_base_ = segment.vmaddr;
    segments_.push_back({segment.vmaddr, segment.fileoff, part(segment.fileoff, segment.filesize),
                         (segment.initprot & macho::VM_PROT_WRITE) != 0});
    for (uint32_t i = 0; i < segment.nsects; ++i) {
      const macho::section_64 header = file_->getSection64(command, i);
      // The name is the header's first field; this view of it outlives the copy.
      std::string_view name(command.Ptr + sizeof segment + i * sizeof header, sizeof header.sectname);
      name = name.substr(0, name.find('\0'));
      if (name.starts_with("__")) name.remove_prefix(2);
      if (name == "debug_str_offs") name = "debug_str_offsets";
      Section section{name, {header.addr, header.addr + header.size}};
      // Sections of zeros, and a dSYM's copies of the program's, have no place in the file.
      if (header.offset != 0) section.bytes = part(header.offset, header.size);
      section.is_code = (header.flags & (macho::S_ATTR_PURE_INSTRUCTIONS | macho::S_ATTR_SOME_INSTRUCTIONS)) != 0;
      sections_.push_back(section);
      if ((header.flags & macho::SECTION_TYPE) == macho::S_SYMBOL_STUBS) stub_sections_.push_back(header);
    }
  }

  std::unique_ptr<MachOObjectFile> file_;
  std::vector<macho::section_64> stub_sections_;
  uint16_t chain_format_ = 0;
};

}  // namespace

std::unique_ptr<Binary> open_macho(const SharedBytes& file) { return std::make_unique<MachOBinary>(file); }

}  // namespace dwell
