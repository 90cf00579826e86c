#include "agent/linux/loaded_code.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <utility>

#include "agent/linux/kernel.h"
#include "agent/linux/own_memory.h"
#include "agent/linux/process.h"
#include "unwind/identity.h"
#include "unwind/linux/elf_image.h"

namespace dwell::agent {
namespace {

using unwind::Code;
using unwind::ElfImage;

// Any beyond these are found as if they came from dlopen.
constinit std::array<Code, 1024> permanent = {};
constinit size_t permanent_count = 0;
constinit const link_map* last_permanent = nullptr;

const Code* find_permanent(uint64_t address) {
  const std::span sorted(permanent.data(), permanent_count);
  const auto after = std::ranges::upper_bound(sorted, address, {}, [](const Code& code) { return code.text.address; });
  return after != sorted.begin() && std::prev(after)->text.contains(address) ? &*std::prev(after) : nullptr;
}

// `name` is the loader's, which is empty for the program itself.
bool announce(const ElfImage& image, const Code& code, uint64_t bias, const char* name, uint32_t thread) {
  wire::MappingRecord record = {process.serial, thread, code.text.address, code.text.end(), bias};
  record.is_program = *name == '\0';
  const std::string_view build_id = image.build_id();
  record.build_id_size = std::min(build_id.size(), record.build_id.size());
  std::copy_n(build_id.data(), record.build_id_size, record.build_id.data());
  if (bias == getauxval(AT_SYSINFO_EHDR)) return wire::send(*process.ring, record, "[vdso]") != 0;

  std::array<char, PATH_MAX> path;
  size_t length = 0;
  if (record.is_program) {
    name = "/proc/self/exe";
    length = std::max(0L, kernel(SYS_readlinkat, AT_FDCWD, name, path.data(), path.size()));
  } else {
    if (*name != '/') length = std::max(0L, kernel(SYS_getcwd, path.data(), path.size()));
    if (length != 0) path[length - 1] = '/';
    for (const char* letter = name; *letter != '\0' && length < path.size(); ++letter) path[length++] = *letter;
  }
  struct stat file = {};
  kernel(SYS_newfstatat, AT_FDCWD, name, &file, 0);
  record.file_size = file.st_size;
  record.modified_ns = file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec;
  return wire::send(*process.ring, record, {path.data(), length}) != 0;
}

int add_permanent(dl_phdr_info* file, size_t /*size*/, void* /*data*/) {
  uint64_t entry_point = permanent_count == 0 ? getauxval(AT_ENTRY) : 0;
  if (file->dlpi_addr != 0 && file->dlpi_addr == getauxval(AT_BASE)) {
    entry_point = file->dlpi_addr + reinterpret_cast<const Elf64_Ehdr*>(file->dlpi_addr)->e_entry;
  }
  const ElfImage image = ElfImage::loaded({file->dlpi_phdr, file->dlpi_phnum}, file->dlpi_addr, entry_point);
  for (const Elf64_Phdr& segment : image.segments()) {
    if (!ElfImage::is_code(segment)) continue;
    const Code code = image.code_in(segment);
    if (!add_permanent_code(code)) return 1;
    announce(image, code, file->dlpi_addr, file->dlpi_name, 0);
  }
  last_permanent = last_permanent == nullptr ? _r_debug.r_map : last_permanent->l_next;
  return 0;
}

// A library's first bytes, which hold its program headers and build ID, and then its name.
class Fingerprint {
 public:
  Fingerprint(uint64_t base, const char* name) {
    const std::array<iovec, 2> sources = {
        {{reinterpret_cast<void*>(base), kHeaderSize}, {const_cast<char*>(name), bytes_.size() - kHeaderSize}}};
    size_ = copy_unsteady(sources, bytes_);
  }

  std::span<const uint8_t> header() const { return {bytes_.data(), std::min(size_, kHeaderSize)}; }

  uint32_t identity() const {
    uint64_t hash = 0;
    const auto mix = [&](uint64_t word) { hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29); };
    for (size_t index = 0; index + 8 <= header().size(); index += 8) {
      uint64_t word = 0;
      std::memcpy(&word, &bytes_[index], sizeof word);
      mix(word);
    }
    for (size_t index = kHeaderSize; index < size_ && bytes_[index] != 0; ++index) mix(bytes_[index]);
    return hash;
  }

 private:
  static constexpr size_t kHeaderSize = 1024;
  alignas(8) std::array<uint8_t, kHeaderSize + 256> bytes_;
  size_t size_;
};

uint32_t identity_of(const Fingerprint& fingerprint, uint64_t base) {
  return unwind::identity_from(fingerprint.identity() ^ base >> 11);
}

}  // namespace

bool add_permanent_code(const Code& code) {
  if (permanent_count == permanent.size()) return false;
  size_t index = permanent_count++;
  for (; index > 0 && permanent[index - 1].text.address > code.text.address; --index)
    permanent[index] = permanent[index - 1];
  permanent[index] = code;
  return true;
}

void announce_permanent_code() { dl_iterate_phdr(add_permanent, nullptr); }

void announce_library(const dl_phdr_info& file) {
  const ElfImage image = ElfImage::loaded({file.dlpi_phdr, file.dlpi_phnum}, file.dlpi_addr, 0);
  for (const Elf64_Phdr& segment : image.segments()) {
    if (ElfImage::is_code(segment)) announce(image, image.code_in(segment), file.dlpi_addr, file.dlpi_name, 0);
  }
}

void LoadedCode::reset(uint32_t thread) {
  thread_ = thread;
  announced_ = false;
}

void LoadedCode::begin_walk() {
  ++walk_;
  if (!std::exchange(announced_, true)) libraries_ = {};
}

void LoadedCode::withdraw(Library& library) {
  const unwind::Bytes text = std::exchange(library.code, {}).text;
  if (text.size == 0) return;
  announced_ &= wire::send(*process.ring, wire::MappingRecord{process.serial, thread_, text.address, text.end()}) != 0;
}

const Code* LoadedCode::find(uint64_t address) {
  if (const Code* code = find_permanent(address)) return code;
  for (Library& library : libraries_) {
    if (!library.code.text.contains(address)) continue;
    if (std::exchange(library.checked_in_walk, walk_) == walk_) return &library.code;
    const Listed& listed = library.listed;
    if (identity_of({listed.base, listed.name}, listed.base) == library.code.identity) return &library.code;
    withdraw(library);
  }
  return discover(address);
}

void LoadedCode::read_loader_list() {
  listed_count_ = 0;
  link_map entry = *last_permanent;
  while (entry.l_next != nullptr && listed_count_ < listed_.size()) {
    const iovec source = {entry.l_next, sizeof entry};
    if (copy_unsteady({&source, 1}, {reinterpret_cast<uint8_t*>(&entry), sizeof entry}) != sizeof entry) return;
    listed_[listed_count_++] = {entry.l_addr, entry.l_name, 0};
  }
}

const Code* LoadedCode::discover(uint64_t address) {
  if (std::exchange(listed_in_walk_, walk_) != walk_) read_loader_list();
  Listed* nearest = nullptr;
  for (Listed& listed : std::span(listed_.data(), listed_count_)) {
    if (listed.base <= address && (nearest == nullptr || listed.base >= nearest->base)) nearest = &listed;
  }
  if (nearest == nullptr || (nearest->end_of_code != 0 && address >= nearest->end_of_code)) return nullptr;

  const Fingerprint fingerprint(nearest->base, nearest->name);
  const std::span<const Elf64_Phdr> segments = ElfImage::from_file(fingerprint.header(), nearest->base).segments();
  nearest->end_of_code = nearest->base;
  for (const Elf64_Phdr& segment : segments) {
    if (!ElfImage::is_code(segment)) continue;
    const unwind::Bytes range = {nullptr, segment.p_filesz, nearest->base + segment.p_vaddr};
    nearest->end_of_code = range.end();
    if (!range.contains(address)) continue;

    const ElfImage image = ElfImage::loaded(segments, nearest->base, 0);
    for (Library& library : libraries_) {
      if (library.code.text.address < range.end() && range.address < library.code.text.end()) withdraw(library);
    }
    Library& library = libraries_[discovered_++ % libraries_.size()];
    library = {image.code_in(segment), *nearest, walk_};
    library.code.identity = identity_of(fingerprint, nearest->base);
    announced_ &= announce(image, library.code, nearest->base, nearest->name, thread_);
    nearest->end_of_code = 0;
    return &library.code;
  }
  return nullptr;
}

}  // namespace dwell::agent
