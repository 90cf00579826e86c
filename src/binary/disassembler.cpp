#include "binary/disassembler.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace dwell {
namespace {

const llvm::Target& target_for(const std::string& triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64Disassembler();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) fail("cannot disassemble {}: {}", triple, error);
  return *target;
}

// LLVM sets the parts of an instruction off with tabs.
std::string with_aligned_operands(llvm::StringRef printed) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(printed, words);
  if (words.size() < 2) return printed.trim().str();
  return fmt::format("{:<7} {}", words.front().str(), llvm::join(words.begin() + 1, words.end(), " "));
}

}  // namespace

std::vector<Instruction> disassemble(Architecture architecture, std::string_view code, uint64_t address) {
  if (architecture == Architecture::kOther) fail("only x86-64 and arm64 code can be disassembled");
  const bool is_arm = architecture == Architecture::kArm64;
  const std::string triple = is_arm ? "aarch64" : "x86_64";
  const llvm::Target& target = target_for(triple);
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target.createMCRegInfo(triple));
  const std::unique_ptr<llvm::MCAsmInfo> syntax(target.createMCAsmInfo(*registers, triple, llvm::MCTargetOptions()));
  const std::unique_ptr<llvm::MCSubtargetInfo> cpu(target.createMCSubtargetInfo(triple, "", is_arm ? "+all" : ""));
  const std::unique_ptr<llvm::MCInstrInfo> opcodes(target.createMCInstrInfo());
  llvm::MCContext context(llvm::Triple(triple), syntax.get(), registers.get(), cpu.get());
  const std::unique_ptr<llvm::MCDisassembler> decoder(target.createMCDisassembler(*cpu, context));
  const std::unique_ptr<llvm::MCInstrAnalysis> analysis(target.createMCInstrAnalysis(opcodes.get()));
  const std::unique_ptr<llvm::MCInstPrinter> printer(
      target.createMCInstPrinter(llvm::Triple(triple), 0, *syntax, *opcodes, *registers));
  printer->setPrintImmHex(true);
  printer->setPrintBranchImmAsAddress(true);

  std::vector<Instruction> instructions;
  for (llvm::ArrayRef<uint8_t> rest = llvm::arrayRefFromStringRef(code); !rest.empty();) {
    llvm::MCInst decoded;
    uint64_t size = 0;
    const bool is_valid =
        decoder->getInstruction(decoded, size, rest, address, llvm::nulls()) != llvm::MCDisassembler::Fail;
    size = std::clamp<uint64_t>(size, 1, rest.size());
    Instruction instruction = {{address, address + size}, "(bad)"};
    if (is_valid) {
      std::string printed;
      llvm::raw_string_ostream stream(printed);
      // x86-64 counts a branch from the end of the instruction.
      printer->printInst(&decoded, is_arm ? address : address + size, "", *cpu, stream);
      instruction.text = with_aligned_operands(printed);
      uint64_t destination = 0;
      const bool transfers = analysis->isCall(decoded) || analysis->isBranch(decoded);
      if (transfers && analysis->evaluateBranch(decoded, address, size, destination)) instruction.target = destination;
    }
    instructions.push_back(std::move(instruction));
    address += size;
    rest = rest.drop_front(size);
  }
  return instructions;
}

}  // namespace dwell
