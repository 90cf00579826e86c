#include "agent/linux/ocaml_runtime.h"

#include <pthread.h>

#include <array>
#include <cstring>

#include "agent/linux/symbol_finder.h"

namespace dwell::agent {
namespace {

struct WantedSymbol {
  const char* name;
  OCamlRuntime::Symbol OCamlRuntime::* member;
};

#define DWELL_WANT(name) WantedSymbol{#name, &OCamlRuntime::name},
constexpr std::array kWantedSymbols = {DWELL_OCAML_SYMBOLS(DWELL_WANT)};
#undef DWELL_WANT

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

OCamlRuntime::Symbol located(const link_map& file, const Elf64_Sym& symbol) {
  const bool is_per_thread = ELF64_ST_TYPE(symbol.st_info) == STT_TLS;
  return {(is_per_thread ? thread_data_offset(file) : file.l_addr) + symbol.st_value, symbol.st_size};
}

OCamlRuntime find_runtime() {
  OCamlRuntime runtime;
  if (find_exported("caml_leave_blocking_section_hook")) {
    for (const auto& [name, member] : kWantedSymbols) {
      if (const Definition found = find_exported(name)) runtime.*member = located(*found.file, *found.symbol);
    }
    return runtime;
  }
  const ProgramSymbols program;
  for (const Elf64_Sym& symbol : program.globals()) {
    const char* text = program.name_of(symbol);
    if (symbol.st_shndx == SHN_UNDEF || *text == '\0' || std::strncmp(text + 1, "aml_", 4) != 0) continue;
    for (const auto& [name, member] : kWantedSymbols) {
      if (std::strcmp(text, name) == 0) runtime.*member = located(*_r_debug.r_map, symbol);
    }
  }
  return runtime;
}

}  // namespace

const uint64_t* OCamlRuntime::domain_state() const {
  if (caml_state) return *reinterpret_cast<const uint64_t**>(pthread_self() + caml_state.address);
  return Caml_state ? Caml_state.as<const uint64_t*>() : nullptr;
}

OCamlFiber* OCamlRuntime::current_fiber() const {
  const uint64_t* state = has_domains() ? domain_state() : nullptr;
  if (state == nullptr) return nullptr;
  // It follows the minor heap's bounds. From 5.1, a pointer between those comes first.
  const bool has_trigger = state[2] <= state[4] && state[4] <= state[3];
  return reinterpret_cast<OCamlFiber*>(state[has_trigger ? 5 : 4]);
}

const OCamlRuntime& ocaml_runtime() {
  static const OCamlRuntime runtime = find_runtime();
  return runtime;
}

}  // namespace dwell::agent
