#include "agent/linux/bytecode/splicer.h"

#include "agent/linux/bytecode/program.h"
#include "agent/linux/reserved_memory.h"
#include "agent/ocaml_runtime.h"

namespace dwell::agent {

bool BytecodeSplicer::make_splicer() {
  // It takes only address space until a stack is that deep.
  struct Storage {
    std::array<uint64_t, unwind::kMostFrames> scratch;
    std::array<unwind::Frame, unwind::kMostFrames> frames;
  };
  auto* storage = reinterpret_cast<Storage*>(reserve_memory(sizeof(Storage)));
  if (storage == nullptr) return false;
  splicer_.emplace(storage->scratch, storage->frames);
  return true;
}

unwind::Stack BytecodeSplicer::splice(const unwind::Stack& walked, const unwind::Registers& registers,
                                      const unwind::Target& target) {
  if (!runs_bytecode() || (!splicer_ && !make_splicer())) return walked;
  const OCamlRuntime& runtime = ocaml_runtime();
  const unwind::InterpreterWalk walk = {walked, registers, target, runtime,
                                        reinterpret_cast<uint64_t>(runtime.domain_state())};
  return splicer_->splice(walk, walk.has_interpreter() ? announced_bytecode() : std::nullopt);
}

}  // namespace dwell::agent
