#pragma once

// What dwell knows of OCaml's runtime, in this process or in another.

#include <cstdint>
#include <span>

#define DWELL_OCAML_SYMBOLS(S)        \
  S(Caml_state)                       \
  S(caml_bytecode_interpreter)        \
  S(caml_c_call)                      \
  S(caml_code_size)                   \
  S(caml_domain_spawn)                \
  S(caml_exe_name)                    \
  S(caml_extern_sp)                   \
  S(caml_external_raise)              \
  S(caml_get_domain_state)            \
  S(caml_global_data)                 \
  S(caml_interprete)                  \
  S(caml_leave_blocking_section_hook) \
  S(caml_memprof_new_th_ctx)          \
  S(caml_memprof_sample_block)        \
  S(caml_memprof_start)               \
  S(caml_memprof_stop)                \
  S(caml_memprof_young_trigger)       \
  S(caml_params)                      \
  S(caml_prim_table)                  \
  S(caml_register_code_fragment)      \
  S(caml_register_global_root)        \
  S(caml_remove_global_root)          \
  S(caml_stack_high)                  \
  S(caml_stack_low)                   \
  S(caml_start_code)                  \
  S(caml_state)                       \
  S(caml_thread_code)

namespace dwell::unwind {

using OCamlValue = uint64_t;

constexpr OCamlValue ocaml_int(uint64_t number) { return number << 1 | 1; }
constexpr bool is_ocaml_int(OCamlValue value) { return value % 2 != 0; }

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

// The address of the running fiber, from the first words of OCaml 5's domain state.
inline uint64_t fiber_in(std::span<const uint64_t, 6> state) {
  // It follows the minor heap's bounds. From 5.1, a pointer between those comes first.
  const bool has_trigger = state[2] <= state[4] && state[4] <= state[3];
  return state[has_trigger ? 5 : 4];
}

// Where the parts of a loaded runtime are. A symbol that it lacks is false.
struct OCamlSymbols {
  struct Symbol {
    uint64_t address = 0;  // What it means for a thread-local one is up to whoever found it.
    uint64_t size = 0;

    explicit operator bool() const { return address != 0; }
    // Only for the runtime of this process.
    template <typename Type>
    Type& as() const {
      return *reinterpret_cast<Type*>(address);
    }
  };

#define DWELL_DECLARE(name) Symbol name;
  DWELL_OCAML_SYMBOLS(DWELL_DECLARE)
#undef DWELL_DECLARE

  // Calls `visit` with the name of each, as a C string, and the symbol.
  template <typename Visit>
  void for_each(const Visit& visit){
#define DWELL_VISIT(name) visit(#name, name);
      DWELL_OCAML_SYMBOLS(DWELL_VISIT)
#undef DWELL_VISIT
  }  // Null unless it is one of these. It is quick to refuse the other names of a symbol table.
  Symbol* named(const char* name);

  bool is_found() const { return static_cast<bool>(caml_leave_blocking_section_hook); }
  bool is_bytecode() const { return static_cast<bool>(caml_start_code); }
  bool has_domains() const { return static_cast<bool>(caml_state); }
  bool is_412_to_414() const { return static_cast<bool>(caml_memprof_new_th_ctx); }
  Symbol interpreter() const { return caml_bytecode_interpreter ? caml_bytecode_interpreter : caml_interprete; }
  // Where it keeps the pointer to its program's file name, or 0. In OCaml 5 that is the first of its parameters.
  template <typename Load>
  uint64_t file_name_slot(const Load& word_at) const {
    return caml_params ? word_at(caml_params.address) : caml_exe_name.address;
  }
};

}  // namespace dwell::unwind
