#include "agent/ocaml_runtime.h"

#include <pthread.h>

#include <cstring>

#include "agent/linux/symbol_finder.h"

namespace dwell::agent {
namespace {

// A file that was loaded at start has its thread-local data at the same distance from every thread's descriptor.
uint64_t thread_data_offset(const link_map& file) {
  struct Search {
    const char* name;
    uint64_t offset;
  } search = {file.l_name, 0};
  const auto visit = [](dl_phdr_info* candidate, size_t /*size*/, void* raw) {
    Search& wanted = *static_cast<Search*>(raw);
    wanted.offset = reinterpret_cast<uint64_t>(candidate->dlpi_tls_data) - pthread_self();
    return std::strcmp(candidate->dlpi_name, wanted.name) == 0 ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.offset;
}

// A thread-local symbol's address counts from pthread_self().
OCamlRuntime::Symbol located(const link_map& file, const Elf64_Sym& symbol) {
  const bool is_per_thread = ELF64_ST_TYPE(symbol.st_info) == STT_TLS;
  return {(is_per_thread ? thread_data_offset(file) : file.l_addr) + symbol.st_value, symbol.st_size};
}

OCamlRuntime find_runtime() {
  OCamlRuntime runtime;
  if (find_exported("caml_leave_blocking_section_hook")) {
    runtime.for_each([](const char* name, OCamlRuntime::Symbol& symbol) {
      if (const Definition found = find_exported(name)) symbol = located(*found.file, *found.symbol);
    });
    return runtime;
  }
  ProgramSymbols().match(
      runtime, [](OCamlRuntime::Symbol& symbol, const Elf64_Sym& entry) { symbol = located(*_r_debug.r_map, entry); });
  return runtime;
}

}  // namespace

const uint64_t* OCamlRuntime::domain_state() const {
  if (caml_state) return *reinterpret_cast<const uint64_t**>(pthread_self() + caml_state.address);
  return Caml_state ? Caml_state.as<const uint64_t*>() : nullptr;
}

const OCamlRuntime& ocaml_runtime() {
  static const OCamlRuntime runtime = find_runtime();
  return runtime;
}

}  // namespace dwell::agent
