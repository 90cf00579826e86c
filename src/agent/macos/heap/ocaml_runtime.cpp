#include "agent/ocaml_runtime.h"

#include "agent/macos/heap/own_images.h"
#include "agent/own_memory.h"
#include "unwind/macho/symbols.h"

namespace dwell::agent {
namespace {

OCamlRuntime find_runtime() {
  for (size_t index = 0; const unwind::MachTables* tables = tables_of_launch_image(index); ++index) {
    const unwind::MachImage& image = tables->image();
    OCamlRuntime runtime = {unwind::ocaml_symbols_in(own_bytes(image.symbols.address, image.symbols.end()),
                                                     own_bytes(image.symbol_names.address, image.symbol_names.end()),
                                                     image.slide)};
    if (!runtime.is_found()) continue;
    for (OCamlRuntime::Symbol* loop : {&runtime.caml_interprete, &runtime.caml_bytecode_interpreter}) {
      loop->size = tables->function_around(loop->address).size;
    }
    return runtime;
  }
  return {};
}

}  // namespace

const uint64_t* OCamlRuntime::domain_state() const {
  // OCaml 5 has this function on macOS, where another image cannot well reach its thread-local variable.
  if (caml_get_domain_state) return caml_get_domain_state.as<const uint64_t*()>()();
  return Caml_state ? Caml_state.as<const uint64_t*>() : nullptr;
}

const OCamlRuntime& ocaml_runtime() {
  static const OCamlRuntime runtime = find_runtime();
  return runtime;
}

}  // namespace dwell::agent
