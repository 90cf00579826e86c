#pragma once

#include <array>
#include <cstdint>

namespace dwell::unwind {

// Registers go by their DWARF numbers.
inline constexpr unsigned kRegisterCount = 32;

namespace x86_64 {
enum Register : uint8_t {
  kRax,
  kRdx,
  kRcx,
  kRbx,
  kRsi,
  kRdi,
  kRbp,
  kRsp,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
  kRip
};
}

namespace arm64 {
enum Register : uint8_t { kFp = 29, kLr = 30, kSp = 31 };
}

enum class Cpu : uint8_t { kX86_64, kArm64 };

struct Architecture {
  Cpu cpu;
  uint8_t sp;
  uint8_t fp;
  uint8_t return_address;
  uint64_t address_mask;  // Clears pointer authentication bits.
};

inline constexpr Architecture kX86_64 = {Cpu::kX86_64, x86_64::kRsp, x86_64::kRbp, x86_64::kRip, ~uint64_t{0}};
inline constexpr Architecture kArm64 = {Cpu::kArm64, arm64::kSp, arm64::kFp, arm64::kLr, (uint64_t{1} << 48) - 1};

#if defined(__x86_64__)
inline constexpr Architecture kHost = kX86_64;
#else
inline constexpr Architecture kHost = kArm64;
#endif

// The state of an interrupted thread. A sampler sets as many registers as it can see; pc and sp at least.
class Registers {
 public:
  void set(unsigned number, uint64_t value) {
    values_[number] = value;
    known_ |= uint32_t{1} << number;
  }

  bool get(unsigned number, uint64_t& value) const {
    if (number >= kRegisterCount || (known_ >> number & 1) == 0) return false;
    value = values_[number];
    return true;
  }

  uint64_t pc = 0;

 private:
  std::array<uint64_t, kRegisterCount> values_;
  uint32_t known_ = 0;
};

}  // namespace dwell::unwind
