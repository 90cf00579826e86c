#include "agent/linux/counting/patched_code.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <span>

#include "agent/linux/counting/counters.h"
#include "agent/linux/kernel.h"
#include "agent/linux/thread_blocks.h"
#include "unwind/linux/elf_image.h"

namespace dwell::agent {
namespace {

using wire::Origin;
using wire::Patch;

constexpr uint64_t kPageBytes = 4096;

struct Plan {
  Plan() = default;
  explicit Plan(const char* next) {
    const auto take = [&]<typename T>(std::span<const T>& table, size_t count) {
      table = {reinterpret_cast<const T*>(next), count};
      next += table.size_bytes();
    };
    std::span<const wire::PlanHeader> header;
    take(header, 1);
    take(patches, header[0].patches);
    take(stub_origins, header[0].stub_origins);
    take(jump_origins, header[0].jump_origins);
    take(fixups, header[0].fixups);
    take(stubs, header[0].stub_bytes);
  }

  std::span<const Patch> patches;
  std::span<const Origin> stub_origins;
  std::span<const Origin> jump_origins;
  std::span<const uint32_t> fixups;
  std::span<const char> stubs;
};

// A handler may be reading the plan at any time, so it stays mapped, and serves again if its file comes back.
struct PatchedFile {
  std::atomic<bool> is_loaded = false;
  uint64_t plan_offset = 0;
  Plan plan;
  uint64_t bias = 0;
  uint64_t stubs = 0;

  bool has_stub_at(uint64_t pc) const { return pc - stubs < plan.stubs.size(); }
  auto origin_after(uint64_t pc) const {
    return std::ranges::upper_bound(plan.stub_origins, pc - stubs, {}, &Origin::at);
  }
};

constinit std::array<PatchedFile, 256> patched_files = {};
constinit std::atomic<size_t> patched_count = 0;

std::span<PatchedFile> files_so_far() { return std::span(patched_files).first(patched_count); }

PatchedFile* file_for_plan(int recorders_descriptor, const wire::PlanAnswer& answer) {
  for (PatchedFile& file : files_so_far()) {
    if (!file.is_loaded && file.plan_offset == answer.offset) return &file;
  }
  if (patched_count == patched_files.size()) return nullptr;
  const long fd = open_recorders_file(recorders_descriptor, O_RDONLY);
  const long address = kernel(SYS_mmap, nullptr, answer.size, PROT_READ, MAP_SHARED, fd, answer.offset);
  kernel(SYS_close, fd);
  if (address < 0) return nullptr;
  PatchedFile& file = patched_files[patched_count++];
  file.plan_offset = answer.offset;
  file.plan = Plan(reinterpret_cast<const char*>(address));
  return &file;
}

bool map_exactly(uint64_t address, uint64_t size) {
  const long mapped =
      kernel(SYS_mmap, address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  // Before Linux 4.17 the address is only a hint.
  if (mapped >= 0 && static_cast<uint64_t>(mapped) != address) kernel(SYS_munmap, mapped, size);
  return static_cast<uint64_t>(mapped) == address;
}

// Memory from which 32 bits reach all of the file: just below it, or else as far above as leaves the heap most room.
uint64_t map_near(const dl_phdr_info& file, uint64_t size) {
  constexpr uint64_t kReach = (uint64_t{1} << 31) - kPageBytes;
  constexpr uint64_t kStep = uint64_t{1} << 20;
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (const Elf64_Phdr& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    low = std::min(low, (file.dlpi_addr + segment.p_vaddr) & -kPageBytes);
    high = std::max(high, file.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  size = (size + kPageBytes - 1) & -kPageBytes;
  for (uint64_t end = low; end > size + kStep && high - (end - size) < kReach; end -= kStep) {
    if (map_exactly(end - size, size)) return end - size;
  }
  for (uint64_t end = low + kReach; end > high + size; end -= kStep) {
    if (map_exactly(end - size, size)) return end - size;
  }
  return 0;
}

// The code stays executable throughout, as it may be the C library's or the loader's.
int protect_code(const dl_phdr_info& file, int extra) {
  for (const Elf64_Phdr& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (!unwind::ElfImage::is_code(segment)) continue;
    const int usual = PROT_READ | PROT_EXEC | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0);
    if (const int error = protect(file.dlpi_addr + segment.p_vaddr, segment.p_memsz, usual | extra)) return error;
  }
  return 0;
}

// These call nothing, not even memcpy(), which may be half patched.
using UnalignedWord [[gnu::aligned(1), gnu::may_alias]] = uint32_t;

void write_patches(const PatchedFile& file) {
  for (const Patch& patch : file.plan.patches) {
    const uint64_t address = file.bias + patch.address;
    if (patch.kind == Patch::kByte) {
      *reinterpret_cast<volatile uint8_t*>(address) = patch.value;
    } else {
      *reinterpret_cast<volatile UnalignedWord*>(address) = patch.value + (file.stubs - file.bias);
    }
  }
}

void write_stubs(const PatchedFile& file) {
  char* const stubs = reinterpret_cast<char*>(file.stubs);
  std::ranges::copy(file.plan.stubs, stubs);
  *reinterpret_cast<void (**)()>(stubs) = dwell_find_edge;
  for (const uint32_t offset : file.plan.fixups) {
    *reinterpret_cast<UnalignedWord*>(stubs + offset) -= file.stubs - file.bias;
  }
}

}  // namespace

int protect(uint64_t address, uint64_t size, int protection) {
  return -kernel(SYS_mprotect, address & -kPageBytes, size + address % kPageBytes, protection);
}

int apply_plan(const dl_phdr_info& file, int recorders_descriptor, const wire::PlanAnswer& answer) {
  PatchedFile* patched = file_for_plan(recorders_descriptor, answer);
  if (patched == nullptr) return ENOMEM;
  patched->bias = file.dlpi_addr;
  patched->stubs = map_near(file, patched->plan.stubs.size());
  if (patched->stubs == 0) return ENOMEM;
  write_stubs(*patched);
  if (const int error = protect(patched->stubs, patched->plan.stubs.size(), PROT_READ | PROT_EXEC)) return error;
  if (const int error = protect_code(file, PROT_WRITE)) return error;
  patched->is_loaded = true;
  write_patches(*patched);
  protect_code(file, 0);
  return 0;
}

void forget_patches(uint64_t bias) {
  for (PatchedFile& file : files_so_far()) {
    if (file.bias == bias && file.is_loaded.exchange(false)) kernel(SYS_munmap, file.stubs, file.plan.stubs.size());
  }
}

std::optional<CodeOrigin> origin_of(uint64_t pc) {
  for (const PatchedFile& file : files_so_far()) {
    if (!file.is_loaded) continue;
    if (file.has_stub_at(pc)) {
      const Origin& origin = *std::prev(file.origin_after(pc));
      return {{file.bias + origin.address, origin.kind}};
    }
    const auto jump = std::ranges::lower_bound(file.plan.jump_origins, pc - file.bias, {}, &Origin::at);
    if (jump != file.plan.jump_origins.end() && jump->at == pc - file.bias) {
      return {{file.bias + jump->address, jump->kind}};
    }
  }
  return std::nullopt;
}

uint64_t moved_after(uint64_t pc, uint64_t address) {
  for (const PatchedFile& file : files_so_far()) {
    if (!file.is_loaded || !file.has_stub_at(pc)) continue;
    for (auto next = file.origin_after(pc); next != file.plan.stub_origins.end(); ++next) {
      if (next->kind == Origin::kCounting) break;
      if (file.bias + next->address == address) return file.stubs + next->at;
    }
  }
  return address;
}

}  // namespace dwell::agent
