#include "binary/ocaml_objects.h"

#include "base/byte_reader.h"
#include "binary/compression.h"
#include "binary/frametables.h"
#include "binary/marshal.h"
#include "binary/ocaml_idents.h"

namespace dwell {
namespace {

// A constant is wrapped a few times before 5.2, and may be a block of others. Those beyond the first few do not matter.
void collect_strings(MarshalValue constant, std::vector<std::string_view>& strings) {
  constexpr size_t kMostParts = 32;
  std::vector<MarshalValue> parts = {constant};
  for (size_t next = 0; next < parts.size(); ++next) {
    const MarshalValue part = parts[next];
    if (part.is_string()) strings.push_back(part.string());
    for (size_t i = 0; part.is_block() && i < part.size() && parts.size() < kMostParts; ++i)
      parts.push_back(part.field(i));
  }
}

OCamlUnit read_descriptor(MarshalValue descriptor) {
  constexpr int kLiteral = 0;
  constexpr int kReference = 1;
  OCamlUnit unit{descriptor.field(0).string()};
  for (const MarshalValue relocation : descriptor.field(3).list()) {
    const MarshalValue target = relocation.field(0);
    if (target.tag() == kLiteral) collect_strings(target.field(0), unit.literals);
    if (target.tag() == kReference) unit.references.push_back(ident_name(target.field(0)));
  }
  unit.has_debug_info = descriptor.field(descriptor.size() - 2).integer() != 0;
  return unit;
}

// A static string follows a header that holds its length in words, and ends with the number of bytes of padding.
std::vector<std::string_view> static_strings(std::string_view data) {
  constexpr uint64_t kStaticString = 0x3fc;
  std::vector<std::string_view> strings;
  ByteReader reader(data);
  while (reader.remaining() >= 16) {
    const auto header = reader.read<uint64_t>();
    if ((header & 0x3ff) != kStaticString || header >> 10 == 0 || header >> 10 > reader.remaining() / 8) continue;
    const std::string_view padded = reader.bytes((header >> 10) * 8);
    strings.push_back(padded.substr(0, padded.size() - 1 - (padded.back() & 7)));
  }
  return strings;
}

}  // namespace

std::vector<OCamlUnit> read_bytecode_units(std::string_view file, bool is_library) {
  ByteReader reader(file);
  reader.bytes(12);
  reader.seek(reader.read_big_endian<uint32_t>());
  const Marshalled descriptor(reader);
  if (!is_library) return {read_descriptor(descriptor.root())};
  std::vector<OCamlUnit> units;
  for (const MarshalValue member : descriptor.root().field(0).list()) units.push_back(read_descriptor(member));
  return units;
}

OCamlUnit read_native_unit(const Binary& object, const std::vector<Symbol>& symbols) {
  OCamlUnit unit;
  for (const Symbol& symbol : symbols) {
    const std::string_view name = unit_of_frametable(symbol.name);
    // The runtime's own table is caml_system's.
    if (!name.empty() && name[0] != '_' && symbol.kind != SymbolKind::kImport) unit.name = name;
    if (symbol.kind == SymbolKind::kImport && symbol.name.starts_with("caml")) {
      const std::string_view path = symbol.name.substr(4);
      unit.references.push_back(path.substr(0, std::min(path.find_first_of(".$"), path.find("__"))));
    }
  }
  if (unit.name.empty()) return {};
  unit.literals = static_strings(object.section_bytes("data"));
  // The line table names the source only if the compiler was given -g, or has frame pointers.
  unit.has_debug_info = debug_section(object, "debug_line").bytes.find(".ml") != std::string_view::npos ||
                        debug_section(object, "debug_line_str").bytes.find(".ml") != std::string_view::npos;
  return unit;
}

}  // namespace dwell
