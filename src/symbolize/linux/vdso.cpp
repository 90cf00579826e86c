#include "symbolize/vdso.h"

#include <elf.h>
#include <sys/auxv.h>

namespace dwell {

std::string_view own_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  // The section headers come last.
  return {reinterpret_cast<const char*>(header), header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

}  // namespace dwell
