#include "agent/heap/memprof.h"

#include <algorithm>
#include <utility>

#include "agent/heap/detour.h"
#include "agent/heap/host.h"
#include "agent/heap/pace.h"
#include "agent/heap/tracker.h"

namespace dwell::agent {
namespace {

constexpr uint32_t kNarrowestGap = 512;
constexpr uint32_t kGapStep = 4;
// Where it cannot change later: in 4.11, and once there is a second domain.
constexpr uint32_t kSteadyGap = 32 * 1024;
constexpr OCamlValue kUnit = ocaml_int(0);

using StartFunction = OCamlValue(OCamlValue rate, OCamlValue depth, OCamlValue tracker);
using StopFunction = OCamlValue(OCamlValue unit);

// The runtime's lock guards all of this while there is one domain. After that, only `is_taken` changes.
struct Memprof {
  void (*runtimes_hook)() = nullptr;
  Detour start;
  Detour stop;
  Detour spawn;
  uint32_t gap = 0;  // 0 until it has started.
  bool is_adjustable = false;
  std::atomic<bool> is_taken = false;
  uint8_t* started_flag = nullptr;  // OCaml 4's.
  OCamlValue profile = kUnit;       // OCaml 5's.
};

constinit Memprof memprof;

// Keeps a value up to date through collections.
class Root {
 public:
  explicit Root(OCamlValue& value) : value_(value) {
    ocaml_runtime().caml_register_global_root.as<void(OCamlValue*)>()(&value_);
  }
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;
  ~Root() { ocaml_runtime().caml_remove_global_root.as<void(OCamlValue*)>()(&value_); }

 private:
  OCamlValue& value_;
};

// The bytes matter where stacks are so deep that few samples are kept.
uint32_t wanted_gap(uint64_t bytes_so_far) {
  const uint32_t for_bytes = std::min(bytes_so_far / 8192, kLongRunGap);
  return std::max({kNarrowestGap, for_bytes, gap_after(host::ring().samples.load())});
}

void call_stop() { ocaml_runtime().caml_memprof_stop.as<StopFunction>()(kUnit); }

void call_start(uint32_t gap) {
  // The runtime's random numbers are the same in every run, so the gap must not be.
  memprof.gap = gap + Random(host::read_clock(CLOCK_MONOTONIC)).next() % (gap / 8);
  const Tracker tracker = make_tracker(memprof.gap);
  memprof.profile = ocaml_runtime().caml_memprof_start.as<StartFunction>()(tracker.rate, tracker.depth, tracker.record);
}

// Stopping OCaml 4's Memprof forgets the blocks that it tracks, but starting it again does not, if it believes that it
// is stopped. That flag has no symbol: it is the one among its neighbours that stopping clears.
// Clang narrows it to one byte.
uint8_t* find_started_flag() {
  std::array<int32_t, 1536> before;
  const uint64_t neighbour = ocaml_runtime().caml_memprof_young_trigger.address;
  auto* const words = reinterpret_cast<int32_t*>(neighbour - sizeof before / 2);
  call_start(kSteadyGap);
  const size_t size =
      host::copy_from(reinterpret_cast<uint64_t>(words), {reinterpret_cast<uint8_t*>(before.data()), sizeof before});
  call_stop();
  int32_t* flag = nullptr;
  for (size_t index = 0; index < size / sizeof(int32_t); ++index) {
    if (before[index] == 1 && words[index] == 0 && std::exchange(flag, &words[index]) != nullptr) return nullptr;
  }
  return reinterpret_cast<uint8_t*>(flag);
}

template <typename Calls>
void without_detours(const Calls& calls) {
  memprof.start.lift();
  memprof.stop.lift();
  calls();
  memprof.start.lay_again();
  memprof.stop.lay_again();
}

void restart(uint32_t gap) {
  without_detours([gap] {
    if (memprof.started_flag != nullptr) {
      *memprof.started_flag = 0;
      return call_start(gap);
    }
    // The old profile goes on tracking its blocks. With its status put back, it also reports those that are pending.
    OCamlValue old_profile = memprof.profile;
    const Root root(old_profile);
    const OCamlValue sampling = fields_of(old_profile)[0];
    call_stop();
    call_start(gap);
    fields_of(old_profile)[0] = sampling;
  });
}

// The runtime first calls this as the standard library opens its channels.
void on_leaving_blocking_section() {
  const OCamlRuntime& runtime = ocaml_runtime();
  memprof.runtimes_hook();
  if (!can_make_trackers()) return;
  // The threads library later replaces the hook without calling the old one.
  runtime.caml_leave_blocking_section_hook.as<void (*)()>() = memprof.runtimes_hook;
  if (memprof.is_taken) return;
  prepare_trackers();
  without_detours([&] {
    if (runtime.is_412_to_414()) memprof.started_flag = find_started_flag();
    memprof.is_adjustable = runtime.has_domains() || memprof.started_flag != nullptr;
    call_start(memprof.is_adjustable ? wanted_gap(0) : kSteadyGap);
  });
  if (runtime.has_domains()) runtime.caml_register_global_root.as<void(OCamlValue*)>()(&memprof.profile);
}

// There is one Memprof, and a second start raises an exception.
void give_memprof_to_program() {
  if (memprof.is_taken.exchange(true)) return;
  memprof.is_adjustable = false;
  memprof.start.lift();
  memprof.stop.lift();
  if (memprof.gap != 0) call_stop();
  wire::send(host::ring(), wire::MemprofTakenRecord{host::process_serial()});
}

OCamlValue on_programs_start(OCamlValue rate, OCamlValue depth, OCamlValue tracker) {
  {
    const Root rate_root(rate);
    const Root tracker_root(tracker);
    give_memprof_to_program();
  }
  return ocaml_runtime().caml_memprof_start.as<StartFunction>()(rate, depth, tracker);
}

OCamlValue on_programs_stop(OCamlValue unit) {
  give_memprof_to_program();
  return ocaml_runtime().caml_memprof_stop.as<StopFunction>()(unit);
}

// Domains inherit their profile, and one cannot restart it for another.
OCamlValue on_first_spawn(OCamlValue body, OCamlValue ending) {
  memprof.spawn.lift();
  if (std::exchange(memprof.is_adjustable, false) && memprof.gap < kSteadyGap) {
    const Root body_root(body);
    const Root ending_root(ending);
    restart(kSteadyGap);
  }
  return ocaml_runtime().caml_domain_spawn.as<OCamlValue(OCamlValue, OCamlValue)>()(body, ending);
}

}  // namespace

wire::OCamlHeap prepare_memprof() {
  const OCamlRuntime& runtime = ocaml_runtime();
  if (!runtime.is_found()) return wire::OCamlHeap::kNotFound;
  // From 5.0 to 5.2 the functions are there, but only raise an exception.
  const bool is_complete = runtime.caml_memprof_start && runtime.caml_memprof_stop &&
                           runtime.caml_register_global_root && runtime.caml_remove_global_root;
  if (!is_complete || (runtime.has_domains() && !runtime.caml_memprof_sample_block)) return wire::OCamlHeap::kNoMemprof;

  if (!memprof.start.lay(runtime.caml_memprof_start.address, reinterpret_cast<void*>(on_programs_start))) {
    return wire::OCamlHeap::kCodeIsProtected;
  }
  memprof.stop.lay(runtime.caml_memprof_stop.address, reinterpret_cast<void*>(on_programs_stop));
  if (runtime.caml_domain_spawn) {
    memprof.spawn.lay(runtime.caml_domain_spawn.address, reinterpret_cast<void*>(on_first_spawn));
  }
  memprof.runtimes_hook =
      std::exchange(runtime.caml_leave_blocking_section_hook.as<void (*)()>(), on_leaving_blocking_section);
  return wire::OCamlHeap::kSampled;
}

void adjust_memprof_gap(uint64_t bytes_so_far) {
  if (!memprof.is_adjustable) return;
  if (const uint32_t gap = wanted_gap(bytes_so_far); gap >= kGapStep * memprof.gap) restart(gap);
}

}  // namespace dwell::agent
