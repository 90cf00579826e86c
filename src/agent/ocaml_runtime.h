#pragma once

#include "unwind/ocaml/runtime.h"

namespace dwell::agent {

using unwind::is_ocaml_int;
using unwind::ocaml_int;
using unwind::OCamlFiber;
using unwind::OCamlValue;

inline OCamlValue* fields_of(OCamlValue block) { return reinterpret_cast<OCamlValue*>(block); }

// The OCaml runtime that was loaded with the program. Its methods are safe in a signal handler.
struct OCamlRuntime : unwind::OCamlSymbols {
  // The words of the calling thread's Caml_state. Null before 4.10, and where there is none yet.
  // Each system defines this.
  const uint64_t* domain_state() const;

  // Null before OCaml 5.
  OCamlFiber* current_fiber() const {
    const uint64_t* state = has_domains() ? domain_state() : nullptr;
    if (state == nullptr) return nullptr;
    return reinterpret_cast<OCamlFiber*>(unwind::fiber_in(std::span<const uint64_t, 6>(state, 6)));
  }
};

// The first call looks for it, so make that one in a constructor. Each system defines this.
const OCamlRuntime& ocaml_runtime();

}  // namespace dwell::agent
