#include "symbolize/inspect/instrumentation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "binary/direct_calls.h"
#include "symbolize/inspect/find_text.h"

namespace dwell {
namespace {

struct Mark {
  const char* kind;
  std::string_view name;
  bool is_prefix = false;
};

// Functions that only instrumented code calls. To define one proves nothing: libc has mcount.
constexpr std::array<Mark, 18> kHooks = {{
    {"gprof", "mcount"},
    {"gprof", "_mcount"},
    {"gprof", "__fentry__"},
    {"gprof", "__monstartup"},
    {"gprof", "moninit"},
    {"instrument-functions", "__cyg_profile_func_enter"},
    {"asan", "__asan_version_mismatch_check", true},
    {"tsan", "__tsan_init"},
    {"tsan", "__tsan_func_entry"},
    {"msan", "__msan_init"},
    {"hwasan", "__hwasan_init"},
    {"ubsan", "__ubsan_handle_", true},
    {"coverage", "__gcov_init"},
    {"coverage", "llvm_gcov_init"},
    {"sancov", "__sanitizer_cov_trace_pc"},
    {"sancov", "__sanitizer_cov_trace_pc_guard_init"},
    {"sancov", "__sanitizer_cov_8bit_counters_init"},
    {"afl", "caml_setup_afl"},
}};

constexpr std::array<Mark, 4> kSectionMarks = {{
    {"coverage", "llvm_prf_cnts"},
    {"coverage", "llvm_covmap"},
    {"xray", "xray_instr_map"},
    {"patchable-entries", "patchable_function_entries"},
}};

const Mark* hook_named(std::string_view name) {
  const auto hook = std::ranges::find_if(
      kHooks, [&](const Mark& mark) { return mark.is_prefix ? name.starts_with(mark.name) : name == mark.name; });
  return hook == kHooks.end() ? nullptr : &*hook;
}

// glibc's mcount for x86-64, which starts by saving the argument registers; 0 if it is not there.
uint64_t search_for_mcount(const Binary& binary) {
  const Section* text = binary.section("text");
  const size_t at = text == nullptr ? std::string_view::npos
                                    : find_text(text->bytes, "\x48\x83\xec\x38\x48\x89\x04\x24\x48\x89\x4c\x24\x08");
  if (at == std::string_view::npos) return 0;
  const bool has_landing_pad = text->bytes.substr(0, at).ends_with("\xf3\x0f\x1e\xfa");
  return text->range.start + at - (has_landing_pad ? 4 : 0);
}

void find_hooks(const Binary& binary, const std::vector<Symbol>& symbols, Inspection& file) {
  std::map<uint64_t, std::pair<const Mark*, std::string_view>> defined;
  for (const Symbol& symbol : symbols) {
    const Mark* hook = hook_named(symbol.name);
    if (hook == nullptr) continue;
    // A weak reference only asks whether the hook is there.
    if (symbol.kind == SymbolKind::kImport && symbol.binding != Binding::kWeak) {
      file.add_instrumentation(hook->kind, fmt::format("it calls {}", symbol.name));
    }
    if (symbol.kind == SymbolKind::kCode) defined.try_emplace(symbol.address, hook, symbol.name);
  }
  if (binary.kind() == BinaryKind::kObject) return;
  if (const uint64_t mcount = binary.is_stripped() ? search_for_mcount(binary) : 0)
    defined.try_emplace(mcount, &kHooks[0], kHooks[0].name);
  for (const Section& section : binary.sections()) {
    if (!section.is_code || defined.empty()) continue;
    any_call(binary.architecture(), section.bytes, section.range.start, [&](uint64_t target) {
      if (const auto hook = defined.extract(target)) {
        file.add_instrumentation(hook.mapped().first->kind, fmt::format("it calls {}", hook.mapped().second));
      }
      return defined.empty();
    });
  }
}

// In a stripped program, gcov leaves only the name of one of its settings, and the path of a file to write.
void find_stripped_gcov(std::string_view bytes, Inspection& file) {
  if (!holds_text(bytes, "GCOV_PREFIX_STRIP")) return;
  constexpr std::string_view kEnd(".gcda\0", 6);
  for (size_t end = bytes.find(kEnd); end != std::string_view::npos; end = bytes.find(kEnd, end + 1)) {
    const size_t start = bytes.rfind('\0', end) + 1;
    if (bytes[start] == '/' && end - start < 4096)
      file.add_instrumentation("coverage", fmt::format("it writes {}.gcda", bytes.substr(start, end - start)));
  }
}

bool is_same_but_for_case(std::string_view first, std::string_view second) {
  return std::ranges::equal(first, second,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

// As "ledger.ml:12".
bool is_source_place(std::string_view text) {
  return text.substr(0, text.find_last_not_of("0123456789") + 1).ends_with(".ml:");
}

}  // namespace

void find_native_instrumentation(const Binary& binary, const std::vector<Symbol>& symbols, Inspection& file) {
  find_hooks(binary, symbols, file);
  for (const Section& section : binary.sections()) {
    for (const Mark& mark : kSectionMarks) {
      if (section.name.ends_with(mark.name) && section.range.start != section.range.end) {
        file.add_instrumentation(mark.kind, fmt::format("it has the section {}", section.name));
      }
    }
  }
  for (const Symbol& symbol : symbols) {
    if (symbol.name == "__afl_area_ptr" && symbol.binding != Binding::kWeak)
      file.add_instrumentation("afl", "it has __afl_area_ptr");
    if (symbol.name.starts_with("caml") && symbol.name.ends_with("__spacetime_shapes"))
      file.add_instrumentation("spacetime", fmt::format("it has {}", symbol.name));
  }
  if (binary.kind() == BinaryKind::kObject) return;
  if (binary.is_stripped()) find_stripped_gcov(binary.contents().bytes, file);
  // The bytecode interpreter always has it.
  if (file.ocaml && file.ocaml->backend == "native" &&
      holds_text(binary.contents().bytes, "afl-fuzz: could not fork")) {
    file.add_instrumentation("afl", "it holds OCaml's fork server for afl-fuzz");
  }
}

void find_linked_instrumentation(std::string_view program, const std::vector<std::string_view>& units,
                                 Inspection& file) {
  struct Library {
    const char* kind;
    std::string_view unit;
    std::string_view variable;
    std::string_view other_text;
  };
  static constexpr std::array<Library, 3> kLibraries = {
      {{"ocamlprof", "Profiling", "OCAMLPROF_DUMP", "ocamlprof.dump"},
       {"landmarks", "Landmark", "OCAML_LANDMARKS", "Landmark"},
       {"coverage", "Bisect__Runtime", "BISECT_FILE", "Bisect runtime"}}};
  for (const Library& library : kLibraries) {
    const bool may_be_linked = units.empty() || std::ranges::count(units, library.unit) != 0;
    if (may_be_linked && holds_text(program, library.variable) && holds_text(program, library.other_text)) {
      file.add_instrumentation(library.kind,
                               fmt::format("it holds the module {}, which reads {}", library.unit, library.variable));
    }
  }
}

void find_unit_instrumentation(const OCamlUnit& unit, Inspection& file) {
  const auto uses = [&](std::string_view module) { return std::ranges::count(unit.references, module) != 0; };
  const auto has_literal = [&](auto matches) { return std::ranges::any_of(unit.literals, matches); };
  // ocamlcp registers a module's counters under its name and the letters given to -P.
  if (uses("Profiling") && has_literal([&](std::string_view text) { return is_same_but_for_case(text, unit.name); }) &&
      has_literal([](std::string_view text) {
        return !text.empty() && text.size() <= 6 && text.find_first_not_of("afilmt") == std::string_view::npos;
      })) {
    file.add_instrumentation("ocamlprof", fmt::format("{} registers counters with Profiling", unit.name));
  }
  if (uses("Landmark") && has_literal(is_source_place)) {
    file.add_instrumentation("landmarks", fmt::format("{} registers its lines with Landmark", unit.name));
  }
}

}  // namespace dwell
