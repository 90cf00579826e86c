#include <cstring>
#include <memory>

#include "base/byte_reader.h"
#include "fuzz/targets/parts.h"
#include "unwind/cursor.h"
#include "unwind/linux/elf_image.h"
#include "unwind/linux/elf_symbols.h"
#include "unwind/macho/mach_code.h"
#include "unwind/macho/symbols.h"
#include "unwind/unwinder.h"

namespace dwell::fuzz {
namespace {

using unwind::Architecture;
using unwind::Bytes;
using unwind::Code;

constexpr uint64_t kLoadedAt = uint64_t{1} << 32;

Bytes loaded(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), kLoadedAt};
}

// A thread whose stack is full of pointers to its code and to itself, so that walks go some way.
class StoppedThread final : public unwind::CodeMap, public unwind::Memory {
 public:
  explicit StoppedThread(const Code& code) : code_(code) {
    // The cache of rules is too large to clear each time.
    static uint32_t last_identity = 0;
    code_.identity = ++last_identity | 1U << 31;
    for (size_t slot = 0; slot < stack_.size(); ++slot) {
      stack_[slot] = slot % 3 == 0 ? kStack + 8 * (slot + 6) : code_address(slot * 29);
    }
  }

  void walk_from_all_over(const Architecture& architecture, const Trial& trial) {
    static const auto rules = std::make_unique<unwind::RuleCache>();
    std::array<unwind::Frame, 8> frames;
    unwind::Unwinder unwinder({architecture, *this, *this}, *rules, frames);
    const uint64_t first = trial.is_thorough ? 0 : std::hash<std::string_view>()(trial.bytes) / 16 % kStops;
    for (uint64_t stop = first; stop < first + (trial.is_thorough ? kStops : 6); ++stop) {
      unwind::Registers registers;
      registers.pc = code_address(stop % kStops * (1 + code_.text.size / kStops));
      // A sleeping thread shows only its stack pointer.
      for (unsigned number = 0; number < unwind::kRegisterCount && stop % 5 != 0; ++number) {
        registers.set(number, stack_[number + 1]);
      }
      registers.set(architecture.sp, kStack + 8 * (stop % 3));
      unwinder.walk(registers);
    }
  }

  const Code* find(uint64_t address) override { return code_.text.contains(address) ? &code_ : nullptr; }

 private:
  static constexpr uint64_t kStack = 0x7000'0000'0000;
  static constexpr uint64_t kStops = 128;

  uint64_t code_address(uint64_t number) const {
    return code_.text.address + number % std::max<uint64_t>(code_.text.size, 1);
  }

  Bytes bytes_around(uint64_t address) override {
    if (code_.text.contains(address)) return code_.text;
    return {reinterpret_cast<const uint8_t*>(stack_.data()), sizeof stack_, kStack};
  }

  Code code_;
  std::array<uint64_t, 256> stack_ = {};
};

}  // namespace

void try_cfi(const Trial& trial) {
  // An ElfImage must be for this machine, though the unwinder knows both.
  auto header = ByteReader(trial.bytes).read<Elf64_Ehdr>();
  const Architecture& architecture = header.e_machine == EM_AARCH64 ? unwind::kArm64 : unwind::kX86_64;
  header.e_machine = unwind::kHost.cpu == unwind::Cpu::kArm64 ? EM_AARCH64 : EM_X86_64;
  std::vector<uint8_t> file(trial.bytes.begin(), trial.bytes.end());
  std::memcpy(file.data(), &header, sizeof header);

  const auto image = unwind::ElfImage::from_file(file, kLoadedAt);
  const auto segment = std::ranges::find_if(image.segments(), unwind::ElfImage::is_code);
  if (segment == image.segments().end()) fail("it has no code");
  image.build_id();
  unwind::OCamlSymbols runtime;
  unwind::ElfSymbols({reinterpret_cast<const char*>(file.data()), file.size()}, SHT_DYNSYM)
      .match(runtime, [](auto& wanted, const Elf64_Sym& entry) { wanted.address = entry.st_value; });
  const Code code = image.code_in(*segment);
  StoppedThread(code).walk_from_all_over(architecture, trial);
  if (code.eh_frame.size == 0) fail("it has no tables");
}

void try_compact_unwind(const Trial& trial) {
  const Bytes file = loaded(trial.bytes);
  const std::optional<unwind::MachImage> image = unwind::MachImage::parse(file);
  if (!image) fail("it is no Mach-O file");
  const auto part = [&](unwind::AddressRange range) {
    return unwind::Cursor(file.from(range.address)).take(range.size);
  };
  const unwind::MachCode code(*image, part(image->text), part(image->function_starts), 0);
  unwind::ocaml_symbols_in(part(image->symbols), part(image->symbol_names), image->slide);

  // Most of the segment is headers and padding.
  Code instructions = code.code();
  const uint64_t end = std::min(image->unwind_info.address, image->text.end());
  uint64_t start = end;
  for (int step = 0; step < 64 && code.function_around(start - 1).size != 0; ++step) {
    start = code.function_around(start - 1).address;
  }
  if (start != end) instructions.text = code.part({start, end - start});
  StoppedThread(instructions)
      .walk_from_all_over(image->cpu == unwind::Cpu::kArm64 ? unwind::kAppleArm64 : unwind::kX86_64, trial);
  if (code.part(image->unwind_info).size == 0) fail("it has no tables");
}

// As code without tables, and as a function whose tables say only that it has a frame.
void try_instructions(const Trial& trial) {
  constexpr std::array<uint8_t, 7> kX86Frame = {0x0c, 7, 32, 0x90, 1, 0x86, 2};
  constexpr std::array<uint8_t, 7> kArm64Frame = {0x0c, 31, 32, 0x9e, 1, 0x9d, 2};
  const Code code = {.text = loaded(trial.bytes)};
  for (const Architecture& architecture : {unwind::kX86_64, unwind::kArm64}) {
    StoppedThread(code).walk_from_all_over(architecture, trial);
    const auto& frame = architecture.cpu == unwind::Cpu::kX86_64 ? kX86Frame : kArm64Frame;
    const unwind::Fde fde = {code.text.address, code.text.end(), {frame.data(), frame.size()}, {}, 1, -8};
    for (uint64_t address = fde.start; address < fde.end; address += 1 + code.text.size / 16) {
      unwind::Row row;
      unwind::table_row(architecture, code, fde, {address, address % 3 != 0}, row);
    }
  }
}

}  // namespace dwell::fuzz
