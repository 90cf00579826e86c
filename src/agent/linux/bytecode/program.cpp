#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include "agent/bytecode.h"
#include "agent/linux/kernel.h"
#include "agent/linux/process.h"
#include "agent/linux/symbol_finder.h"
#include "agent/ocaml_runtime.h"

namespace dwell::agent {
namespace {

// As it was at the start, before the program could change its folder.
struct ProgramFile {
  std::array<char, PATH_MAX> path;
  size_t path_size;
  uint64_t size;
  int64_t modified_ns;
  bool has_trailer;
};

constinit bool has_interpreter = false;
constinit ProgramFile own_file = {};
constinit ProgramFile bytecode_file = {};
constinit std::atomic<bool> is_path_searched = false;

// A bytecode file ends with this, and three digits.
bool has_trailer(long fd, int64_t size) {
  constexpr std::string_view kMagic = "Caml1999X";
  std::array<char, kMagic.size()> text = {};
  kernel(SYS_pread64, fd, text.data(), text.size(), size - kMagic.size() - 3);
  return std::ranges::equal(text, kMagic);
}

void examine(const char* path, ProgramFile& file) {
  struct stat status = {};
  // Opening a pipe or a device could have effects.
  if (kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0) != 0 || !S_ISREG(status.st_mode)) return;
  const long fd = kernel(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  std::array<char, 40> link = {};
  std::to_chars(stpcpy(link.data(), "/proc/self/fd/"), &link.back(), fd);
  file.path_size = std::max(0L, kernel(SYS_readlinkat, AT_FDCWD, link.data(), file.path.data(), file.path.size()));
  file.size = status.st_size;
  file.modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  file.has_trailer = has_trailer(fd, status.st_size);
  kernel(SYS_close, fd);
}

void look_on_path() {
  const char* name = bytecode_file_name();
  if (name != nullptr && !is_path_searched.exchange(true)) examine(name, bytecode_file);
}

// Spares other programs the search of their symbol table.
bool may_run_bytecode() {
  return DynamicSection(*_r_debug.r_map).names().find("sigsetjmp") != std::string_view::npos ||
         find_exported("caml_start_code");
}

[[gnu::constructor(102)]] void find_interpreter(int count, char** arguments) {
  if (!process.is_recording() || !may_run_bytecode() || !ocaml_runtime().is_bytecode()) return;
  examine("/proc/self/exe", own_file);
  bytecode_file = own_file;
  for (int index = 0; index < count && !bytecode_file.has_trailer; ++index) examine(arguments[index], bytecode_file);
  has_interpreter = ocaml_runtime().interpreter().size != 0;
}

}  // namespace

bool runs_bytecode() { return has_interpreter; }

bool announce_bytecode(wire::MappingRecord record, bool is_embedded) {
  if (!is_embedded && !bytecode_file.has_trailer) look_on_path();
  const ProgramFile& file = is_embedded || !bytecode_file.has_trailer ? own_file : bytecode_file;
  record.process = process.serial;
  record.file_size = file.size;
  record.modified_ns = file.modified_ns;
  return wire::send(*process.ring, record, {file.path.data(), file.path_size}) != 0;
}

}  // namespace dwell::agent
