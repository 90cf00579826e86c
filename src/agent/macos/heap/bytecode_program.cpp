#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "agent/bytecode.h"
#include "agent/heap/host.h"
#include "agent/macos/heap/process.h"
#include "agent/ocaml_runtime.h"

namespace dwell::agent {

bool runs_bytecode() { return ocaml_runtime().is_bytecode() && ocaml_runtime().interpreter().size != 0; }

// A program's first blocks are all sampled, so this comes before it can change its folder.
bool announce_bytecode(wire::MappingRecord record, bool is_embedded) {
  const char* name = is_embedded ? nullptr : bytecode_file_name();
  std::array<char, PATH_MAX> path = {};
  struct stat file = {};
  if (realpath(name != nullptr ? name : program_path(), path.data()) != nullptr) stat(path.data(), &file);
  record.process = host::process_serial();
  record.file_size = file.st_size;
  record.modified_ns = file.st_mtimespec.tv_sec * 1'000'000'000 + file.st_mtimespec.tv_nsec;
  return wire::send(host::ring(), record, path.data()) != 0;
}

}  // namespace dwell::agent
