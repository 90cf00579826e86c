#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/descriptor.h"
#include "base/error.h"
#include "mach/macos/images.h"
#include "unwind/macho/symbols.h"

namespace fake {
namespace {

template <typename... Values>
std::string packed(const Values&... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

std::string fixed_name(std::string name) { return name.append(16 - name.size(), '\0'); }

std::string load_command(uint32_t kind, const std::string& body) {
  return packed(kind, static_cast<uint32_t>(8 + body.size())) + body;
}

std::string segment(const char* name, Word address, Word size, const std::string& section = "") {
  const uint32_t sections = section.empty() ? 0 : 1;
  return load_command(0x19, fixed_name(name) + packed(address, size, Word{0}, size, 5U, 5U, sections, 0U) + section);
}

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : bytes_(dwell::read_file(path)) {}

  const Elf64_Shdr& section(std::string_view name) const {
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(bytes_.data());
    const std::span all(reinterpret_cast<const Elf64_Shdr*>(&bytes_[header.e_shoff]), header.e_shnum);
    for (const Elf64_Shdr& entry : all) {
      if (&bytes_[all[header.e_shstrndx].sh_offset + entry.sh_name] == name) return entry;
    }
    dwell::fail("no {}", name);
  }

  template <typename T>
  std::span<const T> contents(std::string_view name) const {
    return {reinterpret_cast<const T*>(&bytes_[section(name).sh_offset]), section(name).sh_size / sizeof(T)};
  }

 private:
  std::string bytes_;
};

struct LinkEdit {
  std::string symbols;
  std::string names;
  std::string starts;
};

LinkEdit link_edit_for(const ElfFile& file) {
  LinkEdit parts;
  std::set<Word> functions;
  const char* names = file.contents<char>(".strtab").data();
  for (const Elf64_Sym& symbol : file.contents<Elf64_Sym>(".symtab")) {
    if (symbol.st_shndx == SHN_UNDEF) continue;
    parts.symbols +=
        packed(dwell::unwind::MachSymbol{static_cast<uint32_t>(parts.names.size()), 0xf, 1, 0, symbol.st_value});
    parts.names += "_" + std::string(names + symbol.st_name) + '\0';
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) functions.insert(symbol.st_value);
  }
  Word last = 0;
  for (const Word start : functions) {
    for (Word rest = start - last; rest != 0; rest >>= 7)
      parts.starts += static_cast<char>(rest < 0x80 ? rest : rest | 0x80);
    last = start;
  }
  return parts;
}

}  // namespace

Image load_in_disguise(const std::string& file, std::span<Word>& imports) {
  const std::string path = std::filesystem::absolute(file);
  void* const handle = dlopen(path.c_str(), RTLD_NOW);
  link_map* library = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0)
    dwell::fail("{}", dlerror());
  const Word base = library->l_addr;
  const ElfFile elf(path);
  imports = {&at<Word>(base + elf.section(".got").sh_addr), elf.section(".got").sh_size / sizeof(Word)};

  const auto [symbols, names, starts] = link_edit_for(elf);
  static const std::string link_edit = symbols + names + starts;
  const auto size_of = [](const std::string& part) { return static_cast<uint32_t>(part.size()); };
  const Elf64_Shdr& eh_frame = elf.section(".eh_frame");
  const Word text_size = eh_frame.sh_addr + eh_frame.sh_size;
  const std::string commands =
      segment("__TEXT", 0, text_size,
              fixed_name("__eh_frame") + fixed_name("__TEXT") +
                  packed(eh_frame.sh_addr, eh_frame.sh_size, std::array<uint32_t, 8>{})) +
      segment("__LINKEDIT", reinterpret_cast<Word>(link_edit.data()) - base, link_edit.size()) +
      load_command(0x2, packed(0U, size_of(symbols) / 16, size_of(symbols), size_of(names))) +
      load_command(0x26, packed(size_of(symbols) + size_of(names), size_of(starts))) +
      load_command(0x1b, std::string(&elf.contents<char>(".note.gnu.build-id")[16], 16));
  const std::string header = packed(0xfeedfacfU, 0x01000007U, 3U, 6U, 5U, size_of(commands), 0U, 0U) + commands;
  // It takes the place of the ELF headers, which have done their work.
  mprotect(&at<char>(base), header.size(), PROT_READ | PROT_WRITE);
  std::ranges::copy(header, &at<char>(base));
  return {base, text_size, path};
}

}  // namespace fake
