#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "record/collector.h"
#include "unwind/ocaml/runtime.h"
#include "unwind/ocaml/stack_scan.h"

namespace dwell {

// What leads dwell to the files that a process has opened. Any may be empty.
struct ProcessPaths {
  std::string program;
  std::string folder;
  std::string root;  // Goes before one of the process's own paths, to reach it from dwell.
};

// The OCaml bytecode program that another process has loaded.
class RemoteBytecode {
 public:
  // Call it with the interpreter on the stack. Nothing if the program's file cannot be found, which it notes.
  const std::optional<unwind::LoadedBytecode>& current(const unwind::OCamlSymbols& runtime, unwind::Memory& memory,
                                                       const std::function<ProcessPaths()>& paths,
                                                       Collector& collector);
  // Nothing unless the address is in the program.
  std::optional<Location> locate(uint64_t address) const;
  void forget() { *this = {}; }

 private:
  void load(const unwind::OCamlSymbols& runtime, unwind::Memory& memory, const ProcessPaths& paths,
            Collector& collector);

  uint64_t start_ = 0;
  uint64_t size_ = 0;
  std::vector<uint64_t> code_;
  std::optional<unwind::LoadedBytecode> program_;
  ModuleId module_ = kNone;
};

}  // namespace dwell
