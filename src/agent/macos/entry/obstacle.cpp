#include "agent/macos/entry/obstacle.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "agent/macos/signing_flags.h"

// The layouts are those of <mach-o/fat.h>, <mach-o/loader.h> and the kernel's cs_blobs.h.

namespace dwell::agent {
namespace {

class ProgramFile {
 public:
  explicit ProgramFile(const char* path) : fd_(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}
  ProgramFile(const ProgramFile&) = delete;
  ProgramFile& operator=(const ProgramFile&) = delete;
  ~ProgramFile() {
    if (fd_ >= 0) close(fd_);
  }

  // Whatever cannot be read is zero.
  template <typename T>
  T read(uint64_t offset) const {
    T value = {};
    return pread(fd_, &value, sizeof value, offset) >= 0 ? value : T{};
  }
  uint32_t little(uint64_t offset) const { return read<uint32_t>(offset); }
  uint32_t big(uint64_t offset) const { return __builtin_bswap32(little(offset)); }

  bool is_setuid() const {
    struct stat status = {};
    return fstat(fd_, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)) != 0;
  }

 private:
  int fd_;
};

uint32_t cpu_type_of(unwind::Cpu cpu) { return cpu == unwind::Cpu::kX86_64 ? 0x01000007 : 0x0100000c; }

bool is_arm64e(uint32_t type, uint32_t subtype) {
  return type == cpu_type_of(unwind::Cpu::kArm64) && (subtype & 0xffffff) == 2;
}

bool is_protected_by(const ProgramFile& file, uint64_t signature) {
  constexpr uint32_t kMostBlobs = 64, kCodeDirectorySlot = 0;
  for (uint32_t index = 0; index < file.big(signature + 8) && index < kMostBlobs; ++index) {
    const uint64_t entry = signature + 12 + 8 * index;
    if (file.big(entry) != kCodeDirectorySlot) continue;
    const uint64_t directory = signature + file.big(entry + 4);
    const bool is_part_of_system = file.read<uint8_t>(directory + 38) != 0;
    return is_part_of_system || (file.big(directory + 12) & kProtectingFlags) != 0;
  }
  return false;
}

Obstacle obstacle_in_slice(const ProgramFile& file, uint64_t start, unwind::Cpu cpu) {
  constexpr uint32_t kMagic = 0xfeedfacf, kCodeSignature = 0x1d, kMostCommands = 4096;
  const auto [magic, type, subtype, kind, count] = file.read<std::array<uint32_t, 5>>(start);
  if (magic != kMagic || count > kMostCommands) return Obstacle::kUnknownFile;
  uint64_t command = start + 32;
  for (uint32_t index = 0; index < count; ++index) {
    const auto [name, size, data] = file.read<std::array<uint32_t, 3>>(command);
    if (name == kCodeSignature && is_protected_by(file, start + data)) return Obstacle::kProtected;
    command += size;
  }
  return type == cpu_type_of(cpu) && !is_arm64e(type, subtype) ? Obstacle::kNone : Obstacle::kOtherProcessor;
}

Obstacle obstacle_in_binary(const ProgramFile& file, unwind::Cpu cpu) {
  constexpr uint32_t kUniversalMagic = 0xcafebabe, kMostSlices = 16;
  if (file.is_setuid()) return Obstacle::kProtected;
  if (file.big(0) != kUniversalMagic || file.big(4) > kMostSlices) return obstacle_in_slice(file, 0, cpu);
  // The kernel may choose any slice for this processor, so all of them must do.
  Obstacle found = Obstacle::kOtherProcessor;
  for (uint32_t index = 0; index < file.big(4); ++index) {
    const uint64_t entry = 8 + 20 * index;
    if (file.big(entry) != cpu_type_of(cpu)) continue;
    found = obstacle_in_slice(file, file.big(entry + 8), cpu);
    if (found != Obstacle::kNone) break;
  }
  return found;
}

}  // namespace

Obstacle obstacle_in(const char* path, unwind::Cpu cpu) {
  const ProgramFile file(path);
  auto line = file.read<std::array<char, 512>>(0);
  if (line[0] != '#' || line[1] != '!') return obstacle_in_binary(file, cpu);
  line.back() = '\0';
  char* interpreter = &line[2] + std::strspn(&line[2], " \t");
  interpreter[std::strcspn(interpreter, " \t\n")] = '\0';
  return obstacle_in_binary(ProgramFile(interpreter), cpu);
}

}  // namespace dwell::agent
