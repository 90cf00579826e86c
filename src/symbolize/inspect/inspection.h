#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/output.h"

namespace dwell {

struct Instrumentation {
  std::string kind;
  std::string evidence;
};

struct OCamlBuild {
  std::string version;  // "4.13.1", "4.13", or "4.08 or 4.09": as exact as the file allows.
  std::string version_evidence;
  std::string backend;  // "native", "bytecode", "runtime" or "interface".
  bool flambda = false;
  size_t units = 0;
  size_t units_with_debug_info = 0;
  bool has_function_names = false;  // In its frametables or debug events.
  bool has_memprof_symbol = false;
};

enum class SymbolCoverage { kAbsent, kExported, kFull };

// Of the functions that make calls.
struct CodeSurvey {
  size_t functions = 0;
  size_t with_frame_pointer = 0;
  size_t with_unwind_table = 0;

  // Hand-written assembly and start-up code have neither, so "all" is four in five.
  bool has_frame_pointers() const { return functions != 0 && with_frame_pointer * 5 >= functions * 4; }
  bool has_unwind_tables() const { return with_unwind_table * 5 >= functions * 4; }
};

// How a file was built, found without running it.
struct Inspection {
  std::string path;
  std::string format;  // "elf", "mach-o", "archive", "ocaml-bytecode", or an OCaml file's extension.
  std::string kind;    // "executable", "shared library", "object", "static library" or "interface".
  std::vector<std::string> architectures;
  std::string build_id;
  std::vector<std::string> languages;  // The main one first.
  std::optional<OCamlBuild> ocaml;
  std::vector<Instrumentation> instrumentation;  // Only what a build option put there.
  SymbolCoverage symbols = SymbolCoverage::kAbsent;
  bool has_debug_info = false;
  std::string debug_file;
  std::optional<CodeSurvey> code;  // Nothing if there is no machine code.

  // Unless that kind is already listed.
  void add_instrumentation(std::string instrumentation_kind, std::string evidence);
  void add_language(const std::string& language);
  bool is_bytecode() const { return ocaml && ocaml->backend == "bytecode"; }
};

// Throws Error.
Inspection inspect_file(const std::string& path);

// What has_property() takes.
std::vector<std::string> property_names();
bool has_property(const Inspection& file, const std::string& name);

void print_inspection(const Inspection& file, Output& out);
void write_inspection_json(const Inspection& file, Output& out);

}  // namespace dwell
