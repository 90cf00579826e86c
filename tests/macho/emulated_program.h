#pragma once

#include <unicorn/unicorn.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "unwind/macho/mach_code.h"
#include "unwind/unwinder.h"

namespace dwell::test {

// A Mach-O program under Unicorn, loaded away from its linked address, with a record of the calls that are under way.
class EmulatedProgram final : public unwind::CodeMap, public unwind::Memory {
 public:
  static constexpr uint64_t kLoadAddress = 0x10234'0000;

  struct Call {
    uint64_t return_address;
    uint64_t sp;                  // After the return.
    unwind::Registers registers;  // At the call.
  };

  explicit EmulatedProgram(std::string_view file);
  ~EmulatedProgram();

  // Calls `visit` before each instruction from `entry` on, until a trap. Returns whether it ended by one.
  bool run(uint64_t entry, const std::function<void()>& visit);

  const unwind::Architecture& architecture() const { return architecture_; }
  const unwind::MachCode& file() const { return *file_; }
  unwind::Registers registers() const;
  // Outermost first.
  const std::vector<Call>& calls() const { return calls_; }

  const unwind::Code* find(uint64_t address) override;

 private:
  unwind::Bytes bytes_around(uint64_t address) override;
  void before_instruction(uint64_t address, uint32_t size);
  bool is_call(uint64_t address) const;

  std::string image_;
  std::string stack_;
  unwind::Architecture architecture_ = unwind::kX86_64;
  std::unique_ptr<unwind::MachCode> file_;
  uc_engine* engine_ = nullptr;
  std::function<void()> visit_;
  std::vector<Call> calls_;
  std::optional<Call> starting_call_;
};

}  // namespace dwell::test
