#include "symbolize/inspect/outlook.h"

#include <fmt/core.h>

#include <map>

namespace dwell {
namespace {

void foresee_bytecode(const OCamlBuild& build, const Inspection& file, Outlook& outlook) {
  if (build.units_with_debug_info == 0) {
    outlook.shows.emplace_back("OCaml modules, with each function as an offset");
    const bool is_embedded = file.code && !file.has_debug_info;
    outlook.advice.push_back(fmt::format("For function names and lines, compile and link with ocamlc -g{}.",
                                         is_embedded ? ", and with -custom, not -output-complete-exe" : ""));
  } else {
    outlook.shows.emplace_back(build.has_function_names ? "OCaml function names and lines"
                                                        : "OCaml functions by module and line");
  }
  outlook.shows.emplace_back("whole stacks, with the C frames around them");
  outlook.advice.emplace_back(
      "Bytecode spends its time differently from native code: profile the build that you ship.");
}

void foresee_names(const Inspection& file, bool is_ocaml, Outlook& outlook) {
  if (file.symbols == SymbolCoverage::kFull) {
    outlook.shows.emplace_back("function names");
    return;
  }
  if (is_ocaml && file.symbols == SymbolCoverage::kExported) {
    outlook.shows.emplace_back("OCaml function names, and those of exported C functions");
  } else if (is_ocaml && file.ocaml->has_function_names) {
    outlook.shows.emplace_back("the names of OCaml functions that call or allocate; other functions as offsets");
  } else {
    outlook.shows.emplace_back(file.symbols == SymbolCoverage::kExported
                                   ? "the names of exported functions; the others as offsets"
                                   : "functions as offsets, without names");
  }
  outlook.advice.emplace_back("For every name, do not strip the file, or install its debug symbols.");
}

void foresee_lines(const Inspection& file, bool is_ocaml, Outlook& outlook) {
  if (!is_ocaml && file.has_debug_info) {
    outlook.shows.emplace_back("lines and inlined calls");
    return;
  }
  if (!is_ocaml) {
    const bool is_rust = file.languages[0] == "Rust";
    outlook.advice.push_back(fmt::format("For lines and inlined calls, build with {}; it does not slow the code.",
                                         is_rust ? "debug = \"line-tables-only\" in the Cargo profile" : "-g"));
    return;
  }
  const OCamlBuild& build = *file.ocaml;
  if (build.units_with_debug_info != 0) {
    outlook.shows.emplace_back(file.has_debug_info
                                   ? "lines and inlined calls, in modules compiled with -g"
                                   : "the lines of calls, and inlined calls, in modules compiled with -g");
  }
  if (build.units_with_debug_info < build.units) {
    outlook.advice.emplace_back("For lines and inlined calls in every module, compile each with ocamlopt -g.");
  }
}

void foresee_stacks(const CodeSurvey& code, Outlook& outlook) {
  if (code.has_unwind_tables() || code.has_frame_pointers()) {
    outlook.shows.push_back(
        fmt::format("whole stacks, from its {}", code.has_unwind_tables() ? "unwind tables" : "frame pointers"));
  } else {
    outlook.shows.emplace_back("the running function, but often not its callers");
    outlook.advice.emplace_back(
        "For whole stacks, compile with -fasynchronous-unwind-tables; it does not slow the code.");
  }
}

void foresee_heap(const OCamlBuild& build, Outlook& outlook) {
  const bool has_memprof = (build.version >= "4.11" && build.version < "5") || build.version >= "5.3";
  if (has_memprof && build.has_memprof_symbol) {
    outlook.shows.emplace_back("allocations in the OCaml heap, with --mode alloc");
  } else {
    outlook.advice.emplace_back(
        has_memprof ? "For allocations in the OCaml heap, keep the file's symbols."
                    : "For allocations in the OCaml heap, build with OCaml 4.11 to 4.14, or 5.3 or later.");
  }
}

void advise_on_instrumentation(const Inspection& file, Outlook& outlook) {
  static const std::map<std::string_view, std::string_view> kOptions = {
      {"gprof", "-pg (ocamlopt: -p)"},
      {"ocamlprof", "ocamlcp or ocamloptp"},
      {"landmarks", "the landmarks preprocessor"},
      {"afl", "afl instrumentation"},
      {"spacetime", "Spacetime"},
      {"coverage", "coverage"},
      {"instrument-functions", "-finstrument-functions"},
      {"sancov", "-fsanitize-coverage"}};
  for (const Instrumentation& found : file.instrumentation) {
    const auto option = kOptions.find(found.kind);
    // The other kinds are no-ops until a tool patches them.
    if (option == kOptions.end() && !found.kind.ends_with("san")) continue;
    outlook.advice.push_back(fmt::format("Build without {}: dwell does not need it, and it distorts times.",
                                         option != kOptions.end() ? option->second : found.kind));
  }
}

}  // namespace

Outlook outlook_for(const Inspection& file) {
  Outlook outlook;
  const bool is_ocaml = file.ocaml && file.ocaml->backend == "native";
  if (file.is_bytecode()) {
    foresee_bytecode(*file.ocaml, file, outlook);
  } else if (file.code) {
    foresee_names(file, is_ocaml, outlook);
    foresee_lines(file, is_ocaml, outlook);
    foresee_stacks(*file.code, outlook);
    if (is_ocaml && file.kind == "executable") foresee_heap(*file.ocaml, outlook);
  }
  advise_on_instrumentation(file, outlook);
  return outlook;
}

}  // namespace dwell
