#include "binary/bytecode.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "binary/marshal.h"
#include "binary/ocaml_idents.h"

namespace dwell {
namespace {

constexpr size_t kMagicSize = 12;
constexpr std::string_view kValueStart = "\x84\x95\xa6\xbe";
constexpr std::string_view kGlobalsSection = "SYMB";

// Inside a native program, the table of globals is the first of several pairs of a name and a value.
MarshalValue table_of_globals(MarshalValue root) {
  if (root.field(0).is_integer()) return root;
  return root.field(0).field(1);
}

// The first unit jumps over its first function, which is never empty.
std::optional<BytecodeLayout> search_for_code(std::string_view data) {
  constexpr std::string_view kJump("\x54\0\0\0", 4);
  for (size_t at = data.find(kJump); at != std::string_view::npos; at = data.find(kJump, at + 1)) {
    uint64_t reached = 0;
    std::optional<BytecodeLayout> layout = at % 4 == 0 ? decode_bytecode(data.substr(at), &reached) : std::nullopt;
    if (layout && layout->starts.size() > 2 && layout->starts[1] == 8) return layout;
    // A false start is soon found out. To go back after a long one could take quadratic time.
    if (reached > 4096) at += reached;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Bytecode> Bytecode::find(const SharedBytes& file) {
  Bytecode bytecode;
  bytecode.file_ = file;
  if (bytecode.read_trailer() || bytecode.read_embedded()) return bytecode;
  return std::nullopt;
}

// The file ends with its sections, their names and sizes, their number, and the magic.
bool Bytecode::read_trailer() {
  std::string_view rest = file_.bytes;
  const auto take_last = [&](uint64_t size) {
    if (size > rest.size()) fail("its bytecode is cut short");
    const std::string_view taken = rest.substr(rest.size() - size);
    rest.remove_suffix(size);
    return taken;
  };
  if (rest.size() < kMagicSize || !rest.substr(rest.size() - kMagicSize).starts_with("Caml1999X")) return false;
  magic_ = take_last(kMagicSize);
  const auto count = ByteReader(take_last(4)).read_big_endian<uint32_t>();
  std::string_view code;
  for (std::string_view table = take_last(uint64_t{8} * count); !table.empty(); table.remove_suffix(8)) {
    ByteReader entry(table.substr(table.size() - 8));
    const std::string_view name = entry.bytes(4);
    const std::string_view section = take_last(entry.read_big_endian<uint32_t>());
    if (name == "CODE") code = section;
    if (name == kGlobalsSection) globals_ = section;
    if (name == "PRIM") primitives_ = section;
    if (name == "DBUG") debug_ = section;
  }
  std::optional<BytecodeLayout> layout = decode_bytecode(code);
  if (!layout) fail("its bytecode is damaged");
  layout_ = std::move(*layout);
  return true;
}

// The code and tables are static arrays, so they are found by their contents, which stripping keeps.
bool Bytecode::read_embedded() {
  if (!looks_like_binary(file_.bytes)) return false;
  const std::unique_ptr<Binary> program = open_binary(file_);
  const std::string_view data = program->section_bytes("data");
  constexpr size_t kFirstNameEnds = 32;
  size_t at = data.find(kValueStart);
  while (at != std::string_view::npos &&
         data.substr(at, kFirstNameEnds).find(kGlobalsSection) == std::string_view::npos) {
    at = data.find(kValueStart, at + 1);
  }
  std::optional<BytecodeLayout> layout = at == std::string_view::npos ? std::nullopt : search_for_code(data);
  if (!layout) return false;
  globals_ = data.substr(at);
  layout_ = std::move(*layout);
  return true;
}

std::map<uint32_t, std::string_view> Bytecode::global_names() const {
  std::map<uint32_t, std::string_view> names;
  if (globals_.empty()) return names;
  ByteReader reader(globals_);
  const Marshalled table(reader);
  // A count, and a tree whose nodes hold the left part, an identifier, its slot and the right part.
  std::vector<MarshalValue> pending = {table_of_globals(table.root()).field(1)};
  while (!pending.empty()) {
    const MarshalValue node = pending.back();
    pending.pop_back();
    if (node.is_integer()) continue;
    // A slot seen twice would mean a cycle.
    if (!names.emplace(node.field(2).integer(), ident_name(node.field(1))).second)
      fail("its table of modules is damaged");
    pending.insert(pending.end(), {node.field(0), node.field(3)});
  }
  return names;
}

std::vector<std::string_view> Bytecode::primitives() const {
  std::vector<std::string_view> names;
  for (ByteReader reader(primitives_); !reader.at_end();) names.push_back(reader.c_string());
  return names;
}

std::map<uint64_t, std::string_view> Bytecode::debug_units() const {
  std::map<uint64_t, std::string_view> units;
  ByteReader reader(debug_);
  for (auto count = debug_.empty() ? 0 : reader.read_big_endian<uint32_t>(); count != 0; --count) {
    const auto start = reader.read_big_endian<uint32_t>();
    const size_t first = reader.position();
    Marshalled::skip(reader);
    // The folders, which were added in 4.02.
    if (Marshalled::starts(debug_.substr(reader.position()))) Marshalled::skip(reader);
    units[start] = debug_.substr(first, reader.position() - first);
  }
  return units;
}

UnitEvents read_events(uint64_t unit_start, std::string_view bytes) {
  UnitEvents unit;
  ByteReader reader(bytes);
  const Marshalled events(reader);
  for (const MarshalValue event : events.root().list()) {
    const MarshalValue start = event.field(2).field(0);
    unit.events.push_back({unit_start + event.field(0).integer(),
                           event.field(4).is_string() ? event.field(4).string() : "", start.field(0).string(),
                           static_cast<uint32_t>(std::max<int64_t>(start.field(1).integer(), 0))});
  }
  // They are listed last first.
  std::ranges::reverse(unit.events);
  std::ranges::stable_sort(unit.events, {}, &BytecodeEvent::position);
  if (reader.at_end()) return unit;
  const Marshalled folders(reader);
  for (const MarshalValue folder : folders.root().list()) unit.folders.push_back(folder.string());
  return unit;
}

}  // namespace dwell
