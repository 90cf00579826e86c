#pragma once

#include <memory>
#include <optional>

#include "base/mapped_file.h"
#include "record/collector.h"
#include "record/linux/memory_map.h"
#include "record/linux/remote_memory.h"
#include "unwind/code.h"
#include "unwind/ocaml/runtime.h"

namespace dwell {

// An ELF file as another process has loaded it.
class LoadedFile {
 public:
  // `mappings` are the file's, from the one of its header on. Null if it is no ELF file.
  static std::unique_ptr<LoadedFile> open(const RemoteMemory& memory, std::span<const MemoryMapping> mappings);

  // Whether the process still has this file at this address.
  bool is_still_loaded(const RemoteMemory& memory) const;
  const unwind::Code* code_at(uint64_t address) const;
  Location locate(uint64_t address, Collector& collector);
  // Nothing unless this file holds it.
  const std::optional<unwind::OCamlSymbols>& bytecode_runtime() const { return bytecode_runtime_; }

 private:
  bool find_file(int tid, const MemoryMapping& first);
  void copy_from_memory(const RemoteMemory& memory, std::span<const MemoryMapping> mappings);
  std::string own_path() const;
  void read_tables();
  void find_bytecode_runtime(std::string_view file);

  uint64_t header_address_ = 0;
  std::array<uint8_t, 1024> header_ = {};
  uint64_t bias_ = 0;
  Module module_;
  ModuleId module_id_ = kNone;
  Descriptor file_;
  std::optional<MappedFile> contents_;
  std::vector<unwind::FdeIndexEntry> fde_index_;
  std::vector<unwind::Code> code_;
  std::optional<unwind::OCamlSymbols> bytecode_runtime_;
};

}  // namespace dwell
