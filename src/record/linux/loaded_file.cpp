#include "record/linux/loaded_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/text.h"
#include "record/clock.h"
#include "unwind/eh_frame.h"
#include "unwind/identity.h"
#include "unwind/linux/elf_image.h"
#include "unwind/linux/elf_symbols.h"

namespace dwell {
namespace {

using unwind::ElfImage;

// A static program has no header to lead to its .eh_frame.
unwind::Bytes eh_frame_section(std::string_view file, uint64_t bias) try {
  ByteReader reader(file);
  const auto header = reader.read<Elf64_Ehdr>();
  const auto section_at = [&](uint64_t index) {
    reader.seek(header.e_shoff + index * sizeof(Elf64_Shdr));
    return reader.read<Elf64_Shdr>();
  };
  const uint64_t names = section_at(header.e_shstrndx).sh_offset;
  for (unsigned index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = section_at(index);
    reader.seek(names + section.sh_name);
    if (reader.c_string() != ".eh_frame") continue;
    reader.seek(section.sh_offset);
    return {reinterpret_cast<const uint8_t*>(reader.bytes(section.sh_size).data()), section.sh_size,
            section.sh_addr + bias};
  }
  return {};
} catch (const Error&) {
  return {};
}

}  // namespace

std::unique_ptr<LoadedFile> LoadedFile::open(const RemoteMemory& memory, std::span<const MemoryMapping> mappings) {
  const MemoryMapping& first = mappings.front();
  auto file = std::make_unique<LoadedFile>();
  file->header_address_ = first.start;
  memory.copy(first.start, file->header_);
  const Elf64_Phdr* first_segment = ElfImage::from_file(file->header_, 0).find_segment(PT_LOAD);
  if (first_segment == nullptr) return nullptr;
  file->bias_ = first.start - (first_segment->p_vaddr - first_segment->p_offset);
  file->module_ = {.path = first.path, .is_program = first.path == program_path_of(memory.tid())};
  if (!file->find_file(memory.tid(), first)) file->copy_from_memory(memory, mappings);
  try {
    file->read_tables();
  } catch (const Error&) {
    return nullptr;
  }
  return file;
}

// The file may have been deleted or replaced, or lie in another mount namespace.
bool LoadedFile::find_file(int tid, const MemoryMapping& first) {
  if (!first.path.starts_with('/')) return false;
  for (const std::string& name :
       {"root" + first.path, fmt::format("map_files/{:x}-{:x}", first.start, first.end), std::string("exe")}) {
    file_ = Descriptor(::open(fmt::format("/proc/{}/{}", tid, name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    decltype(header_) header = {};
    struct stat status = {};
    if (pread(file_.get(), header.data(), header.size(), 0) < 0 || header != header_) continue;
    // Overlay file systems show other inode numbers, so a build ID in the header is taken as proof too.
    fstat(file_.get(), &status);
    if (status.st_ino != first.inode && ElfImage::from_file(header, 0).build_id().empty()) continue;
    module_.file_size = status.st_size;
    module_.modified_ns = nanoseconds(status.st_mtim);
    return true;
  }
  return false;
}

// Memory holds the unwind tables and the exported symbols, at least.
void LoadedFile::copy_from_memory(const RemoteMemory& memory, std::span<const MemoryMapping> mappings) {
  file_ = Descriptor(memfd_create("dwell", MFD_CLOEXEC));
  for (const MemoryMapping& mapping : mappings) {
    std::vector<uint8_t> bytes(mapping.end - mapping.start);
    if (pwrite(file_.get(), bytes.data(), memory.copy(mapping.start, bytes), mapping.offset) < 0) return;
  }
}

std::string LoadedFile::own_path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

void LoadedFile::read_tables() {
  const std::string_view bytes = contents_.emplace(own_path()).bytes();
  const ElfImage image = ElfImage::from_file({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}, bias_);
  module_.build_id = to_hex(image.build_id());

  const unwind::Bytes unindexed =
      image.find_segment(PT_GNU_EH_FRAME) == nullptr ? eh_frame_section(bytes, bias_) : unwind::Bytes{};
  for (uint64_t entry = unindexed.address; entry != 0; entry = unwind::next_entry(unindexed, entry)) {
    if (unwind::Fde fde; unwind::parse_fde(unindexed, entry, fde) && fde.end > fde.start)
      fde_index_.push_back({fde.start, entry});
  }
  std::ranges::sort(fde_index_, {}, &unwind::FdeIndexEntry::function);

  const size_t hash =
      std::hash<std::string>()(fmt::format("{} {} {} {}", module_.path, module_.build_id, module_.modified_ns, bias_));
  for (const Elf64_Phdr& segment : image.segments()) {
    if (!ElfImage::is_code(segment)) continue;
    unwind::Code& code = code_.emplace_back(image.code_in(segment));
    code.identity = unwind::identity_from(hash);
    code.fde_index = fde_index_;
    if (!fde_index_.empty()) code.eh_frame = unindexed;
  }
  find_bytecode_runtime(bytes);
}

// A runtime exports its symbols for the libraries that it may load, unless it is a static program. Their names are
// searched first, which is many times quicker than a visit to each.
void LoadedFile::find_bytecode_runtime(std::string_view file) {
  for (const uint32_t type : {SHT_DYNSYM, SHT_SYMTAB}) {
    const unwind::ElfSymbols table(file, type);
    constexpr std::string_view kMark = "caml_start_code";
    if (type == SHT_SYMTAB && !module_.is_program) return;
    if (memmem(table.names().data(), table.names().size(), kMark.data(), kMark.size()) == nullptr) continue;
    unwind::OCamlSymbols runtime;
    table.match(runtime,
                [&](auto& symbol, const Elf64_Sym& entry) { symbol = {entry.st_value + bias_, entry.st_size}; });
    if (!runtime.is_bytecode()) continue;
    bytecode_runtime_ = runtime;
    return;
  }
}

bool LoadedFile::is_still_loaded(const RemoteMemory& memory) const {
  decltype(header_) header = {};
  memory.copy(header_address_, header);
  return header == header_;
}

const unwind::Code* LoadedFile::code_at(uint64_t address) const {
  const auto found = std::ranges::find_if(code_, [&](const unwind::Code& code) { return code.text.contains(address); });
  return found != code_.end() ? &*found : nullptr;
}

Location LoadedFile::locate(uint64_t address, Collector& collector) {
  if (module_id_ == kNone) module_id_ = collector.add_module(module_, module_.path.starts_with('/') ? own_path() : "");
  return {.module = module_id_, .address = address - bias_};
}

}  // namespace dwell
