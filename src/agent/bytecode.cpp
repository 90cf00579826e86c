#include "agent/bytecode.h"

#include <array>
#include <atomic>

#include "agent/ocaml_runtime.h"
#include "agent/own_memory.h"

namespace dwell::agent {
namespace {

// Call it with the interpreter on the stack. Nothing until the program is loaded and the recorder has been told.
std::optional<unwind::LoadedBytecode> announced_bytecode() {
  const OCamlRuntime& runtime = ocaml_runtime();
  const unwind::Bytes code = {runtime.caml_start_code.as<const uint8_t*>(), runtime.caml_code_size.as<uint64_t>(),
                              runtime.caml_start_code.as<uint64_t>()};
  if (code.address == 0 || code.size == 0) return std::nullopt;
  constexpr int32_t kPushReturnAddress = 31;
  constexpr int32_t kStop = 143;
  std::array<int32_t, 3> sample = {kPushReturnAddress, 0, kStop};
  if (runtime.caml_thread_code) runtime.caml_thread_code.as<void(int32_t*, size_t)>()(sample.data(), sizeof sample);
  const unwind::LoadedBytecode program = {code, sample[0], sample[2], runtime.has_domains()};
  static constinit std::atomic<bool> is_announced = false;
  if (is_announced) return program;

  // -output-complete-exe puts it among the program's data.
  const bool is_embedded =
      runtime.interpreter().address < code.address && code.address < runtime.caml_start_code.address;
  const wire::MappingRecord record = {
      .start = code.address, .end = code.end(), .bias = code.address, .is_program = 1, .is_bytecode = 1};
  if (!announce_bytecode(record, is_embedded)) return std::nullopt;
  is_announced = true;
  return program;
}

}  // namespace

const char* bytecode_file_name() {
  const auto* name = reinterpret_cast<const char* const*>(
      ocaml_runtime().file_name_slot([](uint64_t address) { return *reinterpret_cast<const uint64_t*>(address); }));
  return name != nullptr ? *name : nullptr;
}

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
  unwind::InterpreterWalk walk = {walked, registers, target, ocaml_runtime()};
  if (!walk.has_interpreter()) return splicer_->splice(walk, std::nullopt);
  // Only now, as on macOS a thread's first look at it allocates.
  walk.domain_state = reinterpret_cast<uint64_t>(ocaml_runtime().domain_state());
  return splicer_->splice(walk, announced_bytecode());
}

}  // namespace dwell::agent
