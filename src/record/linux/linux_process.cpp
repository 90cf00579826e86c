#include "record/linux/linux_process.h"

#include <filesystem>

#include "base/text.h"
#include "record/clock.h"

namespace dwell {
namespace {

// The mappings of the file that `mappings[index]` is part of.
std::vector<MemoryMapping> mappings_of_file(const std::vector<MemoryMapping>& mappings, size_t index) {
  const MemoryMapping& code = mappings[index];
  if (code.path == "[vdso]") return {code};
  const auto is_same_file = [&](size_t other) {
    return mappings[other].inode == code.inode && mappings[other].path == code.path;
  };
  size_t first = index;
  // A small file from lld maps its first page several times over.
  while (first > 0 && code.inode != 0 &&
         (mappings[first].offset != 0 || !is_same_file(first) ||
          (is_same_file(first - 1) && mappings[first - 1].offset == 0))) {
    --first;
  }
  std::vector<MemoryMapping> own;
  for (size_t other = first; code.inode != 0 && other < mappings.size(); ++other) {
    if (is_same_file(other)) {
      own.push_back(mappings[other]);
    } else if (other > index) {
      break;
    }
  }
  return own;
}

}  // namespace

LinuxProcess::LinuxProcess(int pid) : pid_(pid) {
  memory_.read_through(pid);
  read_regions();
  // Now, while no thread is kept waiting.
  for (auto& [end, region] : regions_by_end_) is_current(region);
}

void LinuxProcess::begin_walk(int tid) {
  memory_.read_through(tid);
  replaced_regions_.clear();
  ++walk_;
}

void LinuxProcess::read_regions() {
  read_in_walk_ = walk_;
  read_ns_ = now_ns();
  const std::vector<MemoryMapping> mappings = read_memory_map(memory_.tid());
  if (mappings.empty()) return;
  if (const std::string program = program_path_of(memory_.tid()); !program.empty()) name_ = base_name(program);
  replaced_regions_ = std::exchange(regions_by_end_, {});
  for (size_t index = 0; index < mappings.size(); ++index) {
    if (!mappings[index].executable) continue;
    Region region = {mappings[index].start, mappings_of_file(mappings, index)};
    const auto old = replaced_regions_.find(mappings[index].end);
    if (old != replaced_regions_.end() && old->second.file && !region.mappings.empty() &&
        old->second.mappings.front().inode == region.mappings.front().inode &&
        old->second.file->is_still_loaded(memory_)) {
      region.file = old->second.file;
    }
    regions_by_end_[mappings[index].end] = std::move(region);
  }
}

LinuxProcess::Region* LinuxProcess::region_at(uint64_t address) {
  const auto found = regions_by_end_.upper_bound(address);
  return found != regions_by_end_.end() && found->second.start <= address ? &found->second : nullptr;
}

bool LinuxProcess::is_current(Region& region) {
  if (region.checked_in_walk == walk_) return true;
  if (region.file && !region.file->is_still_loaded(memory_)) return false;
  if (!region.file && !region.mappings.empty()) {
    // The map may be out of date by now.
    if (read_in_walk_ != walk_) return false;
    region.file = LoadedFile::open(memory_, region.mappings);
    if (!region.file) region.mappings.clear();
    if (region.file && region.file->bytecode_runtime()) bytecode_runtime_file_ = region.file;
  }
  // A JIT's memory has no header to check.
  if (!region.file && now_ns() - read_ns_ > 200 * kMillisecond) return false;
  region.checked_in_walk = walk_;
  return true;
}

const unwind::Code* LinuxProcess::find(uint64_t address) {
  Region* region = region_at(address);
  if (region == nullptr || !is_current(*region)) {
    if (read_in_walk_ == walk_) return nullptr;
    read_regions();
    region = region_at(address);
    if (region == nullptr || !is_current(*region)) return nullptr;
  }
  return region->file ? region->file->code_at(address) : nullptr;
}

Location LinuxProcess::locate(uint64_t address, Collector& collector) {
  const Region* region = region_at(address);
  if (region != nullptr && region->file) return region->file->locate(address, collector);
  return {.module = collector.jit_module(pid_), .address = address};
}

std::optional<unwind::OCamlSymbols> LinuxProcess::bytecode_runtime() const {
  const std::shared_ptr<const LoadedFile> file = bytecode_runtime_file_.lock();
  return file ? file->bytecode_runtime() : std::nullopt;
}

ProcessPaths LinuxProcess::paths() const {
  const std::string proc = fmt::format("/proc/{}/", memory_.tid());
  std::error_code gone;
  return {program_path_of(memory_.tid()), std::filesystem::read_symlink(proc + "cwd", gone), proc + "root"};
}

}  // namespace dwell
