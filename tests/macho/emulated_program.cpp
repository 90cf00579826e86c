#include "macho/emulated_program.h"

#include "base/error.h"
#include "support/mach_file.h"

namespace dwell::test {
namespace {

constexpr uint64_t kStackAddress = 0x7000'0000'0000;

unwind::Bytes bytes_at(const std::string& memory, uint64_t address) {
  return {reinterpret_cast<const uint8_t*>(memory.data()), memory.size(), address};
}

void check_unicorn(uc_err error) {
  if (error != UC_ERR_OK) fail("Unicorn: {}", uc_strerror(error));
}

// Unicorn's numbers for the registers, in DWARF's order, and then for the pc.
std::vector<int> unicorn_registers(unwind::Cpu cpu) {
  if (cpu == unwind::Cpu::kX86_64) {
    return {UC_X86_REG_RAX, UC_X86_REG_RDX, UC_X86_REG_RCX, UC_X86_REG_RBX, UC_X86_REG_RSI, UC_X86_REG_RDI,
            UC_X86_REG_RBP, UC_X86_REG_RSP, UC_X86_REG_R8,  UC_X86_REG_R9,  UC_X86_REG_R10, UC_X86_REG_R11,
            UC_X86_REG_R12, UC_X86_REG_R13, UC_X86_REG_R14, UC_X86_REG_R15, UC_X86_REG_RIP};
  }
  std::vector<int> numbers;
  for (int number = UC_ARM64_REG_X0; number <= UC_ARM64_REG_X28; ++number) numbers.push_back(number);
  numbers.insert(numbers.end(), {UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_SP, UC_ARM64_REG_PC});
  return numbers;
}

}  // namespace

EmulatedProgram::EmulatedProgram(std::string_view file) : image_(map_mach_file(file)), stack_(1 << 20, '\xa5') {
  const unwind::Bytes memory = bytes_at(image_, kLoadAddress);
  const unwind::MachImage image = unwind::MachImage::parse(memory).value();
  const auto part = [&](unwind::AddressRange range) {
    return range.size != 0 ? unwind::Bytes{memory.at(range.address), range.size, range.address} : unwind::Bytes{};
  };
  file_ = std::make_unique<unwind::MachCode>(image, part(image.text), part(image.function_starts), 1);

  // In the fixtures, any word of data that looks like a linked address is one.
  for (uint64_t offset = image.text.size; offset < image_.size(); offset += 8) {
    auto& word = *reinterpret_cast<uint64_t*>(&image_[offset]);
    if (memory.contains(word + image.slide)) word += image.slide;
  }

  const bool is_x86 = image.cpu == unwind::Cpu::kX86_64;
  if (!is_x86) architecture_ = unwind::kAppleArm64;
  check_unicorn(uc_open(is_x86 ? UC_ARCH_X86 : UC_ARCH_ARM64, is_x86 ? UC_MODE_64 : UC_MODE_ARM, &engine_));
  check_unicorn(uc_mem_map_ptr(engine_, kLoadAddress, image_.size(), UC_PROT_ALL, image_.data()));
  check_unicorn(uc_mem_map_ptr(engine_, kStackAddress, stack_.size(), UC_PROT_READ | UC_PROT_WRITE, stack_.data()));
  const std::vector<int> numbers = unicorn_registers(image.cpu);
  for (size_t index = 0; index < numbers.size(); ++index) {
    const uint64_t value = index == architecture_.sp ? kStackAddress + stack_.size() - 256 : 0x5eed'0000 + index;
    check_unicorn(uc_reg_write(engine_, numbers[index], &value));
  }
}

EmulatedProgram::~EmulatedProgram() { uc_close(engine_); }

bool EmulatedProgram::run(uint64_t entry, const std::function<void()>& visit) {
  visit_ = visit;
  const uc_cb_hookcode_t on_code = [](uc_engine*, uint64_t address, uint32_t size, void* self) {
    static_cast<EmulatedProgram*>(self)->before_instruction(address, size);
  };
  uc_hook hook = 0;
  check_unicorn(uc_hook_add(engine_, &hook, UC_HOOK_CODE, reinterpret_cast<void*>(on_code), this, 1, 0));
  constexpr size_t kMostInstructions = 200'000;
  const uc_err error = uc_emu_start(engine_, entry, 0, 0, kMostInstructions);
  return error == UC_ERR_EXCEPTION || error == UC_ERR_INSN_INVALID;
}

// This is apart from the unwinder's decoders on purpose.
bool EmulatedProgram::is_call(uint64_t address) const {
  const uint8_t* bytes = bytes_at(image_, kLoadAddress).at(address);
  if (architecture_.cpu == unwind::Cpu::kArm64) return bytes[3] >> 2 == 0x25 || (bytes[3] == 0xd6 && bytes[2] == 0x3f);
  if (bytes[0] >> 4 == 4) ++bytes;
  return bytes[0] == 0xe8 || (bytes[0] == 0xff && (bytes[1] >> 3 & 7) == 2);
}

void EmulatedProgram::before_instruction(uint64_t address, uint32_t size) {
  const unwind::Registers now = registers();
  uint64_t sp = 0;
  now.get(architecture_.sp, sp);
  if (starting_call_) {
    calls_.push_back(*std::exchange(starting_call_, std::nullopt));
  } else if (!calls_.empty() && calls_.back().return_address == address && calls_.back().sp == sp) {
    calls_.pop_back();
  }
  visit_();
  if (is_call(address)) starting_call_ = {address + size, sp, now};
}

unwind::Registers EmulatedProgram::registers() const {
  const std::vector<int> numbers = unicorn_registers(architecture_.cpu);
  unwind::Registers registers = {};
  for (size_t index = 0; index < numbers.size(); ++index) {
    uc_reg_read(engine_, numbers[index], &registers.pc);
    if (index + 1 < numbers.size()) registers.set(index, registers.pc);
  }
  return registers;
}

const unwind::Code* EmulatedProgram::find(uint64_t address) {
  return file_->code().text.contains(address) ? &file_->code() : nullptr;
}

unwind::Bytes EmulatedProgram::bytes_around(uint64_t address) {
  return address >= kStackAddress ? bytes_at(stack_, kStackAddress) : bytes_at(image_, kLoadAddress);
}

}  // namespace dwell::test
