#include "agent/heap/tracker.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "agent/heap/ocaml_blocks.h"
#include "agent/heap/static_block.h"
#include "wire/heap_records.h"

// A native closure's code. It follows OCaml's convention, and has the runtime leave the OCaml stack for C's. The
// closure holds all that it needs, so the text suits the assemblers of both systems.
extern "C" [[gnu::visibility("hidden")]] void dwell_memprof_closure() asm("dwell_memprof_closure");

#if defined(__x86_64__)
asm(R"(
  .text
dwell_memprof_closure:
  mov 16(%rbx), %rdi
  mov %rax, %rsi
  mov 24(%rbx), %rax
  jmp *32(%rbx)
)");
#else
// The function goes in x8, or in x15 for OCaml 4.11.
asm(R"(
  .text
  .balign 4
dwell_memprof_closure:
  ldp x2, x8, [x1, 16]
  ldr x16, [x1, 32]
  mov x1, x0
  mov x0, x2
  mov x15, x8
  br x16
)");
#endif

namespace dwell::agent {
namespace {

constexpr size_t kEvents = 5;

struct TrackerBlocks {
  StaticBlock<1> rate;
  StaticBlock<kEvents> record;
  std::array<StaticBlock<5>, kEvents> closures;
};

// The runtime's `struct ext_table`.
struct PrimitiveTable {
  int32_t size;
  int32_t capacity;
  uint64_t* functions;
};

constinit std::array<TrackerBlocks, kMostTrackers> trackers = {};
constinit size_t tracker_count = 0;
constinit uint64_t closure_code = 0;
constinit std::array<int32_t, 7> closure_bytecode = {};

// `about` is the closure's own value: the tracker's gap, and the event in the low three bits.
OCamlValue on_closure_called(OCamlValue about, OCamlValue argument) {
  return on_memprof_event(static_cast<MemprofEvent>(about >> 1 & 7), about >> 4, argument);
}

// Bytecode reaches C only through the table of primitives, and a new entry would upset Dynlink's numbering. So the
// closures share the entry of Gc.Memprof.start, whose first argument is never an integer.
OCamlValue shared_primitive(OCamlValue first, OCamlValue second, OCamlValue third) {
  if (is_ocaml_int(first)) return on_closure_called(first, second);
  return ocaml_runtime().caml_memprof_start.as<decltype(shared_primitive)>()(first, second, third);
}

std::span<uint64_t> primitives() {
  const auto& table = ocaml_runtime().caml_prim_table.as<PrimitiveTable>();
  return {table.functions, static_cast<size_t>(table.size)};
}

size_t index_of_start_primitive() {
  return std::ranges::find(primitives(), ocaml_runtime().caml_memprof_start.address) - primitives().begin();
}

void prepare_bytecode(const OCamlRuntime& runtime) {
  enum Opcode : int32_t { kAcc0 = 0, kPush = 9, kEnvAcc2 = 22, kReturn = 40, kCCall2 = 94 };
  const size_t index = index_of_start_primitive();
  primitives()[index] = reinterpret_cast<uint64_t>(shared_primitive);
  closure_bytecode = {kAcc0, kPush, kEnvAcc2, kCCall2, static_cast<int32_t>(index), kReturn, 1};
  closure_code = reinterpret_cast<uint64_t>(closure_bytecode.data());
  if (runtime.caml_thread_code) {
    runtime.caml_thread_code.as<void(uint64_t, size_t)>()(closure_code, sizeof closure_bytecode);
  }
  // OCaml 5's collector takes any other pointer on the stack for a block.
  if (runtime.has_domains()) {
    constexpr int kNoDigest = 3;
    runtime.caml_register_code_fragment.as<int(uint64_t, uint64_t, int, void*)>()(
        closure_code, closure_code + sizeof closure_bytecode, kNoDigest, nullptr);
  }
}

}  // namespace

bool can_make_trackers() {
  const OCamlRuntime& runtime = ocaml_runtime();
  if (!runtime.is_bytecode()) return true;
  return runtime.caml_global_data.as<OCamlValue>() > ocaml_int(0) && index_of_start_primitive() < primitives().size();
}

void prepare_trackers() {
  const OCamlRuntime& runtime = ocaml_runtime();
  if (runtime.is_bytecode()) return prepare_bytecode(runtime);
  closure_code = reinterpret_cast<uint64_t>(dwell_memprof_closure);
}

Tracker make_tracker(uint32_t gap) {
  constexpr uint8_t kClosureTag = 247;
  constexpr uint8_t kFloatTag = 253;
  // An arity of one. From 4.12 the word also says where the closure's values start.
  const bool has_start = ocaml_runtime().is_412_to_414() || ocaml_runtime().has_domains();
  const OCamlValue arity = has_start ? uint64_t{1} << 56 | ocaml_int(2) : ocaml_int(1);

  TrackerBlocks& blocks = trackers[tracker_count++];
  std::array<OCamlValue, kEvents> closures;
  for (uint64_t event = 0; event < kEvents; ++event) {
    closures[event] = blocks.closures[event].fill(
        kClosureTag, {closure_code, arity, ocaml_int(gap << 3 | event), reinterpret_cast<uint64_t>(on_closure_called),
                      ocaml_runtime().caml_c_call.address});
  }
  const double samples_per_word = static_cast<double>(sizeof(OCamlValue)) / gap;
  return {blocks.rate.fill(kFloatTag, {std::bit_cast<uint64_t>(samples_per_word)}),
          ocaml_int(wire::OCamlFramesRecord::kMostFrames), blocks.record.fill(0, closures)};
}

}  // namespace dwell::agent
