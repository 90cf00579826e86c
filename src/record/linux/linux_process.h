#pragma once

#include <map>

#include "record/linux/loaded_file.h"
#include "record/outside/target.h"

namespace dwell {

// Nothing tells an outsider of an exec or a dlclose, so each walk checks that the files it meets are still there, and
// reads the memory map again if one is not.
class LinuxProcess final : public TargetProcess, private unwind::CodeMap {
 public:
  explicit LinuxProcess(int pid);

  void begin_walk(int tid);

  int pid() const override { return pid_; }
  const std::string& name() const override { return name_; }
  unwind::Target unwind_target() override { return {unwind::kHost, *this, memory_}; }
  Location locate(uint64_t address, Collector& collector) override;
  std::optional<unwind::OCamlSymbols> bytecode_runtime() const override;
  ProcessPaths paths() const override;

 private:
  struct Region {
    uint64_t start;
    // Of its file, from the header on. Empty for code that is in none.
    std::vector<MemoryMapping> mappings;
    std::shared_ptr<LoadedFile> file;
    uint64_t checked_in_walk = 0;
  };

  const unwind::Code* find(uint64_t address) override;
  Region* region_at(uint64_t address);
  bool is_current(Region& region);
  void read_regions();

  int pid_;
  std::string name_;
  RemoteMemory memory_;
  std::map<uint64_t, Region> regions_by_end_;
  // Those replaced during this walk, whose tables the unwinder may still be reading.
  std::map<uint64_t, Region> replaced_regions_;
  std::weak_ptr<const LoadedFile> bytecode_runtime_file_;
  uint64_t walk_ = 1;
  uint64_t read_in_walk_ = 0;
  int64_t read_ns_ = 0;
};

}  // namespace dwell
