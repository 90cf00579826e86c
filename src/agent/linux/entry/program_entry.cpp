#include "agent/linux/entry/program_entry.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "agent/linux/kernel.h"
#include "unwind/linux/elf_image.h"

namespace dwell::agent {
namespace {

using wire::Entry;

bool gains_privileges(const char* path, const struct stat& file) {
  const long user = kernel(SYS_geteuid);
  const bool changes_user = (file.st_mode & S_ISUID) != 0 && file.st_uid != user;
  const bool changes_group = (file.st_mode & S_ISGID) != 0 && file.st_gid != kernel(SYS_getegid);
  const bool has_capabilities = user != 0 && kernel(SYS_getxattr, path, "security.capability", nullptr, 0) > 0;
  return changes_user || changes_group || has_capabilities || user != kernel(SYS_getuid);
}

const char* interpreter_of(const unwind::ElfImage& image) {
  const Elf64_Phdr* segment = image.find_segment(PT_INTERP);
  const unwind::Bytes name = segment != nullptr ? image.contents(*segment) : unwind::Bytes{};
  return name.size != 0 && name.data[name.size - 1] == 0 ? reinterpret_cast<const char*>(name.data) : nullptr;
}

// The agent is linked against this process's C library. Another loader, such as musl's, would fail on it.
bool is_own_loader(const char* path) {
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM));
  const char* own_path = interpreter_of(unwind::ElfImage::loaded(segments, _r_debug.r_map->l_addr, 0));
  struct stat theirs = {};
  struct stat own = {};
  return path != nullptr && kernel(SYS_newfstatat, AT_FDCWD, path, &theirs, 0) == 0 &&
         kernel(SYS_newfstatat, AT_FDCWD, own_path, &own, 0) == 0 && theirs.st_dev == own.st_dev &&
         theirs.st_ino == own.st_ino;
}

}  // namespace

std::optional<Entry> entry_for(const char* path) {
  constexpr int kMostInterpreters = 5;
  // Small, for a child of vfork on a thread with little stack. Go's notes end the first page.
  alignas(8) std::array<uint8_t, 4096 + 1> start;
  auto* const text = reinterpret_cast<char*>(start.data());
  for (int depth = 0; depth < kMostInterpreters; ++depth) {
    struct stat file = {};
    if (kernel(SYS_newfstatat, AT_FDCWD, path, &file, 0) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
    const bool privileged = gains_privileges(path, file);
    const long fd = kernel(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return privileged ? Entry::kPrivileged : Entry::kOutside;
    const size_t size = std::max(0L, kernel(SYS_read, fd, text, start.size() - 1));
    kernel(SYS_close, fd);
    text[size] = '\0';

    if (std::strncmp(text, "#!", 2) == 0) {
      char* interpreter = text + 2 + std::strspn(text + 2, " \t");
      interpreter[std::strcspn(interpreter, " \t\n")] = '\0';
      path = interpreter;
      continue;
    }
    if (privileged) return Entry::kPrivileged;
    if (std::strncmp(text, ELFMAG, SELFMAG) != 0) {
      path = "/bin/sh";  // Which is what runs a file of no known format.
      continue;
    }
    // Go takes over every signal without asking the C library.
    const auto image = unwind::ElfImage::from_file({start.data(), size}, 0);
    return is_own_loader(interpreter_of(image)) && !image.is_go() ? Entry::kAgent : Entry::kOutside;
  }
  return std::nullopt;
}

}  // namespace dwell::agent
