#include "symbolize/inspect/inspection.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/file_stamp.h"
#include "binary/archive.h"
#include "binary/bytecode.h"
#include "binary/guard.h"
#include "binary/ocaml_objects.h"
#include "symbolize/inspect/instrumentation.h"
#include "symbolize/inspect/native_file.h"
#include "symbolize/inspect/ocaml_version.h"

namespace dwell {
namespace {

constexpr std::string_view kOCamlMagic = "Caml1999";
constexpr size_t kOCamlMagicSize = 12;

void add_once(std::vector<std::string>& list, std::string_view item) {
  if (std::ranges::count(list, item) == 0) list.emplace_back(item);
}

const char* kind_name(BinaryKind kind) {
  if (kind == BinaryKind::kExecutable) return "executable";
  if (kind == BinaryKind::kLibrary) return "shared library";
  return kind == BinaryKind::kObject ? "object" : "other";
}

void inspect_archive(const SharedBytes& archive, const std::string& path, Inspection& file) {
  file.format = "archive";
  file.kind = "static library";
  for (const ArchiveMember& member : archive_members(archive, path)) {
    if (!looks_like_binary(member.contents.bytes)) continue;
    const std::unique_ptr<Binary> object = open_binary(member.contents);
    add_once(file.architectures, architecture_name(object->architecture()));
    inspect_binary(*object, file);
  }
}

void inspect_machine_code(const SharedBytes& contents, const std::string& path, Inspection& file) {
  const std::vector<SharedBytes> slices = slices_of(contents);
  if (looks_like_archive(slices[0].bytes)) {
    for (const SharedBytes& slice : slices) inspect_archive(slice, path, file);
    return;
  }
  // The slices of a universal file are built alike, so one speaks for all.
  const std::unique_ptr<Binary> binary = open_binary(contents);
  for (const SharedBytes& slice : slices)
    add_once(file.architectures, architecture_name(open_binary(slice)->architecture()));
  file.format = binary->format() == BinaryFormat::kElf ? "elf" : "mach-o";
  file.kind = kind_name(binary->kind());
  file.build_id = binary->build_id();
  inspect_binary(*binary, file);
}

void inspect_bytecode(const Bytecode& program, std::string_view bytes, Inspection& file) {
  if (file.format.empty()) file.format = "ocaml-bytecode";
  if (file.kind.empty()) file.kind = "executable";
  OCamlBuild& build = file.ocaml.emplace(OCamlBuild{.backend = "bytecode"});
  if (program.magic().empty()) {
    version_from_runtime(bytes, build);
  } else {
    version_from_magic(program.magic(), build);
  }
  version_from_sys(bytes, build);
  const std::map<uint64_t, std::string_view> debug_units = program.debug_units();
  build.units = program.layout().units.size();
  build.units_with_debug_info = debug_units.size();
  build.has_function_names = !debug_units.empty() && program.magic() >= "Caml1999X028";
  file.has_debug_info = !debug_units.empty();

  std::vector<std::string_view> units;
  for (const auto& [slot, name] : program.global_names()) units.push_back(name);
  // Debug events hold the names in every interface that the program uses.
  find_linked_instrumentation(
      debug_units.empty() ? bytes : bytes.substr(0, debug_units.begin()->second.data() - bytes.data()), units, file);
}

void inspect_bytecode_units(std::string_view bytes, bool is_library, Inspection& file) {
  file.kind = is_library ? "static library" : "object";
  OCamlBuild& build = file.ocaml.emplace(OCamlBuild{.backend = "bytecode"});
  for (const OCamlUnit& unit : read_bytecode_units(bytes, is_library)) {
    ++build.units;
    build.units_with_debug_info += unit.has_debug_info ? 1 : 0;
    find_unit_instrumentation(unit, file);
  }
  file.has_debug_info = build.units_with_debug_info != 0;
  build.has_function_names = file.has_debug_info && bytes.substr(9, 3) >= "028";
}

// A .cmx or .cmxa file only describes the .o or .a file beside it.
void inspect_native_units(bool is_library, Inspection& file) {
  const std::string code = std::filesystem::path(file.path).replace_extension(is_library ? ".a" : ".o");
  if (code != file.path && stamp_of(code)) inspect_machine_code(SharedBytes::map(code), code, file);
  file.kind = is_library ? "static library" : "object";
  if (!file.ocaml) file.ocaml = OCamlBuild{.backend = "native"};
}

void inspect_compiler_file(std::string_view bytes, Inspection& file) {
  static const std::map<char, std::string_view> kExtensions = {{'O', "cmo"},  {'A', "cma"},  {'Y', "cmx"}, {'y', "cmx"},
                                                               {'Z', "cmxa"}, {'z', "cmxa"}, {'I', "cmi"}};
  const std::string_view magic = bytes.substr(0, kOCamlMagicSize);
  const auto extension = magic.size() == kOCamlMagicSize ? kExtensions.find(magic[8]) : kExtensions.end();
  if (extension == kExtensions.end()) fail("it is an OCaml compiler's file that holds no code");
  if (extension->second == "cmi") {
    file.kind = "interface";
    file.ocaml = OCamlBuild{.backend = "interface"};
  } else if (extension->second.starts_with("cmx")) {
    inspect_native_units(extension->second == "cmxa", file);
    file.ocaml->flambda = magic[8] == 'y' || magic[8] == 'z';
  } else {
    inspect_bytecode_units(bytes, extension->second == "cma", file);
  }
  file.format = extension->second;
  version_from_magic(magic, *file.ocaml);
}

// The .cmx file beside an object has the exact release.
void date_from_descriptor(Inspection& file) {
  const std::string descriptor =
      std::filesystem::path(file.path).replace_extension(file.format == "archive" ? ".cmxa" : ".cmx");
  if (!stamp_of(descriptor)) return;
  const SharedBytes contents = SharedBytes::map(descriptor);
  if (!contents.bytes.starts_with(kOCamlMagic) || contents.bytes.size() < kOCamlMagicSize) return;
  version_from_magic(contents.bytes.substr(0, kOCamlMagicSize), *file.ocaml);
  file.ocaml->version_evidence = fmt::format("the magic number of {}", descriptor);
}

void inspect_contents(const SharedBytes& contents, Inspection& file) {
  if (contents.bytes.starts_with(kOCamlMagic)) {
    inspect_compiler_file(contents.bytes, file);
    return;
  }
  const bool is_native = looks_like_binary(contents.bytes) || looks_like_archive(contents.bytes);
  if (is_native) inspect_machine_code(contents, file.path, file);
  if (file.kind == "object" || file.kind == "static library") {
    if (file.ocaml) date_from_descriptor(file);
  } else if (const std::optional<Bytecode> program = Bytecode::find(contents)) {
    inspect_bytecode(*program, contents.bytes, file);
  } else if (!is_native) {
    fail("it is {}", contents.bytes.starts_with("#!") ? "a script: inspect the program that it runs"
                                                      : "not a program, a library or an object file");
  }
}

}  // namespace

void Inspection::add_instrumentation(std::string instrumentation_kind, std::string evidence) {
  if (std::ranges::count(instrumentation, instrumentation_kind, &Instrumentation::kind) != 0) return;
  instrumentation.push_back({std::move(instrumentation_kind), std::move(evidence)});
}

void Inspection::add_language(const std::string& language) { add_once(languages, language); }

Inspection inspect_file(const std::string& path) {
  const SharedBytes contents = SharedBytes::map(path);
  Inspection file{path};
  try {
    guarded([&] { inspect_contents(contents, file); });
  } catch (const Error& error) {
    fail("cannot inspect {}: {}", path, error.what());
  }
  if (file.ocaml && file.ocaml->backend != "runtime") file.languages.insert(file.languages.begin(), "OCaml");
  if (file.languages.empty()) file.add_language("C");
  return file;
}

}  // namespace dwell
