#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "symbolize/inspect/inspection.h"
#include "symbolize/inspect/outlook.h"

namespace dwell {
namespace {

const char* coverage_name(SymbolCoverage symbols) {
  if (symbols == SymbolCoverage::kFull) return "full";
  return symbols == SymbolCoverage::kExported ? "exported" : "none";
}

std::string format_title(const std::string& format) {
  if (format == "elf") return "ELF";
  if (format == "mach-o") return "Mach-O";
  if (format == "ocaml-bytecode") return "OCaml bytecode";
  return format == "archive" ? "ar" : fmt::format("OCaml .{}", format);
}

void print_row(Output& out, std::string_view label, const std::string& text) {
  out.print("  {:<17}{}\n", label, printable(text));
}

void print_list(Output& out, std::string_view title, const std::vector<std::string>& items) {
  if (!items.empty()) out.print("\n{}\n", title);
  for (const std::string& item : items) out.print("  - {}\n", item);
}

void print_ocaml(const OCamlBuild& build, Output& out) {
  print_row(out, "OCaml",
            fmt::format("{} ({}{}), from {}", build.version, build.backend, build.flambda ? ", flambda" : "",
                        build.version_evidence));
  if (build.units != 0)
    print_row(out, "OCaml modules",
              fmt::format("{}, of which {} with debug information", build.units, build.units_with_debug_info));
}

std::string share_of_functions(bool holds, size_t count, const CodeSurvey& code) {
  if (code.functions == 0) return "not needed: no function makes a call";
  return fmt::format("{} ({} of {} calling functions checked)", holds ? "yes" : "no", count, code.functions);
}

void write_strings(JsonWriter& json, std::string_view name, const std::vector<std::string>& items) {
  json.key(name).begin_array();
  for (const std::string& item : items) json.value(valid_utf8(item));
  json.end_array();
}

void write_ocaml(const OCamlBuild& build, JsonWriter& json) {
  json.begin_object().field("version", build.version).field("version_evidence", valid_utf8(build.version_evidence));
  json.field("backend", build.backend).field("flambda", build.flambda);
  json.field("units", build.units).field("units_with_debug_info", build.units_with_debug_info).end_object();
}

}  // namespace

void print_inspection(const Inspection& file, Output& out) {
  out.print("{}: {} {}", printable(file.path), format_title(file.format), file.kind);
  if (!file.architectures.empty()) out.print(" for {}", fmt::join(file.architectures, " and "));
  out.write("\n");
  print_row(out, "Language", fmt::format("{}", fmt::join(file.languages, ", ")));
  if (file.ocaml) print_ocaml(*file.ocaml, out);
  if (file.instrumentation.empty()) print_row(out, "Instrumentation", "none");
  for (const Instrumentation& found : file.instrumentation) {
    print_row(out, &found == file.instrumentation.data() ? "Instrumentation" : "",
              fmt::format("{}: {}", found.kind, found.evidence));
  }
  if (!file.build_id.empty()) print_row(out, "Build ID", file.build_id);
  if (file.code)
    print_row(out, "Symbols",
              file.symbols == SymbolCoverage::kExported ? "exported only" : coverage_name(file.symbols));
  print_row(out, "Debug info",
            !file.has_debug_info      ? "no"
            : file.debug_file.empty() ? "yes"
                                      : fmt::format("yes, in {}", file.debug_file));
  if (const std::optional<CodeSurvey>& code = file.code) {
    print_row(out, "Unwind tables", share_of_functions(code->has_unwind_tables(), code->with_unwind_table, *code));
    print_row(out, "Frame pointers", share_of_functions(code->has_frame_pointers(), code->with_frame_pointer, *code));
  }
  const Outlook outlook = outlook_for(file);
  print_list(out, "dwell will show:", outlook.shows);
  print_list(out, "To see more:", outlook.advice);
}

void write_inspection_json(const Inspection& file, Output& out) {
  JsonWriter json(out);
  json.begin_object().field("path", valid_utf8(file.path)).field("format", file.format).field("kind", file.kind);
  write_strings(json, "architectures", file.architectures);
  json.field("build_id", file.build_id).field("language", file.languages[0]);
  write_strings(json, "languages", file.languages);
  json.key("ocaml");
  if (file.ocaml) {
    write_ocaml(*file.ocaml, json);
  } else {
    json.null();
  }
  json.key("instrumentation").begin_array();
  for (const Instrumentation& found : file.instrumentation) json.value(found.kind);
  json.end_array().key("evidence").begin_object();
  for (const Instrumentation& found : file.instrumentation) json.field(found.kind, valid_utf8(found.evidence));
  json.end_object().field("symbols", coverage_name(file.symbols));
  json.field("debug_info", file.has_debug_info).field("debug_file", valid_utf8(file.debug_file));
  json.field("unwind_tables", has_property(file, "unwind-tables"))
      .field("frame_pointers", has_property(file, "frame-pointers"));
  const Outlook outlook = outlook_for(file);
  write_strings(json, "shows", outlook.shows);
  write_strings(json, "advice", outlook.advice);
  json.end_object();
  out.write("\n");
}

}  // namespace dwell
