#pragma once

#include <cstdint>

#define DWELL_OCAML_SYMBOLS(S)        \
  S(Caml_state)                       \
  S(caml_bytecode_interpreter)        \
  S(caml_c_call)                      \
  S(caml_code_size)                   \
  S(caml_domain_spawn)                \
  S(caml_extern_sp)                   \
  S(caml_global_data)                 \
  S(caml_interprete)                  \
  S(caml_leave_blocking_section_hook) \
  S(caml_memprof_new_th_ctx)          \
  S(caml_memprof_sample_block)        \
  S(caml_memprof_start)               \
  S(caml_memprof_stop)                \
  S(caml_memprof_young_trigger)       \
  S(caml_prim_table)                  \
  S(caml_register_code_fragment)      \
  S(caml_register_global_root)        \
  S(caml_remove_global_root)          \
  S(caml_stack_high)                  \
  S(caml_stack_low)                   \
  S(caml_start_code)                  \
  S(caml_state)                       \
  S(caml_thread_code)

namespace dwell::agent {

using OCamlValue = uint64_t;

constexpr OCamlValue ocaml_int(uint64_t number) { return number << 1 | 1; }
constexpr bool is_ocaml_int(OCamlValue value) { return value % 2 != 0; }
inline OCamlValue* fields_of(OCamlValue block) { return reinterpret_cast<OCamlValue*>(block); }

// OCaml 5's `struct stack_info`, which the stack itself follows.
struct OCamlFiber {
  struct Handler {
    OCamlValue on_value, on_exception, on_effect;
    OCamlFiber* parent;
  };

  uint64_t sp;
  uint64_t exception_handler;
  Handler* handler;  // It lies at the stack's high end.
};

// The OCaml runtime that was loaded with the program. A symbol that it lacks is false.
struct OCamlRuntime {
  struct Symbol {
    uint64_t address = 0;  // A thread-local one's counts from pthread_self().
    uint64_t size = 0;

    explicit operator bool() const { return address != 0; }
    template <typename Type>
    Type& as() const {
      return *reinterpret_cast<Type*>(address);
    }
  };

#define DWELL_DECLARE(name) Symbol name;
  DWELL_OCAML_SYMBOLS(DWELL_DECLARE)
#undef DWELL_DECLARE

  bool is_found() const { return static_cast<bool>(caml_leave_blocking_section_hook); }
  bool is_bytecode() const { return static_cast<bool>(caml_start_code); }
  bool has_domains() const { return static_cast<bool>(caml_state); }
  bool is_412_to_414() const { return static_cast<bool>(caml_memprof_new_th_ctx); }

  // These are safe in a signal handler.
  // The words of the calling thread's Caml_state. Null before 4.10, and where there is none yet.
  const uint64_t* domain_state() const;
  // Null before OCaml 5.
  OCamlFiber* current_fiber() const;
};

// The first call looks for it, in the exported symbols and then in the program's file. Make it in a constructor.
const OCamlRuntime& ocaml_runtime();

}  // namespace dwell::agent
