#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "record/collector.h"
#include "record/macos/task_memory.h"
#include "unwind/macho/mach_code.h"
#include "unwind/ocaml/runtime.h"

namespace dwell {

// A program or library, as read from a task.
class LoadedImage {
 public:
  LoadedImage(const TaskMemory& memory, const unwind::MachImage& image, std::string path);

  const unwind::MachImage& image() const { return code_.image(); }
  const unwind::Code& code() const { return code_.code(); }
  // Nothing unless this image holds it.
  const std::optional<unwind::OCamlSymbols>& bytecode_runtime() const { return bytecode_runtime_; }

  // The system's libraries have no files to be named from later, so their locations come with a function.
  Location locate(uint64_t address, const TaskMemory& memory, Collector& collector);

 private:
  std::string symbol_at(uint64_t address, const TaskMemory& memory);

  std::string path_;
  xnu::Block text_;
  unwind::MachCode code_;
  std::optional<unwind::OCamlSymbols> bytecode_runtime_;
  ModuleId module_ = kNone;
  std::optional<std::unordered_map<uint64_t, uint32_t>> name_offsets_;  // By linked address.
  std::unordered_map<uint64_t, FunctionId> functions_;
};

// The libraries of the shared cache, which lie at one address in every task, by that address.
using SharedImages = std::map<uint64_t, std::shared_ptr<LoadedImage>>;

}  // namespace dwell
