#include "symbolize/address_list.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/progress.h"
#include "base/text.h"
#include "binary/bytecode.h"
#include "binary/guard.h"
#include "symbolize/module_file.h"

namespace dwell {
namespace {

uint64_t parse_address(std::string_view word) {
  const std::string_view digits = word.starts_with("0x") || word.starts_with("0X") ? word.substr(2) : word;
  uint64_t address = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
  if (error != std::errc() || end != digits.data() + digits.size())
    fail("'{}' is not a hexadecimal address", word.substr(0, 40));
  return address;
}

std::vector<uint64_t> parse_addresses(const std::vector<std::string>& words) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<uint64_t> addresses;
  for (const std::string& word : words) {
    if (word != "-") {
      addresses.push_back(parse_address(word));
      continue;
    }
    const std::string input = read_all(STDIN_FILENO, "standard input");
    for (size_t at = input.find_first_not_of(kSpace, input.starts_with("\xef\xbb\xbf") ? 3 : 0);
         at != std::string::npos;) {
      const size_t end = input.find_first_of(kSpace, at);
      addresses.push_back(parse_address(std::string_view(input).substr(at, end - at)));
      at = input.find_first_not_of(kSpace, end);
    }
  }
  return addresses;
}

std::string slice_build_id(const SharedBytes& file, const std::string& architecture) {
  for (const SharedBytes& slice : slices_of(file)) {
    const std::unique_ptr<Binary> binary = open_binary(slice);
    if (architecture_name(binary->architecture()) == architecture) return binary->build_id();
  }
  fail("it has no code for {}", architecture);
}

Module module_of(const AddressQuery& query) {
  Module module{.path = query.binary};
  const SharedBytes file = SharedBytes::map(query.binary);
  try {
    guarded([&] {
      if ((query.bytecode || !looks_like_binary(file.bytes)) && Bytecode::find(file))
        module.address_kind = AddressKind::kBytecode;
      if (!query.architecture.empty()) module.build_id = slice_build_id(file, query.architecture);
    });
  } catch (const Error& error) {
    fail("cannot read {}: {}", query.binary, error.what());
  }
  if (module.address_kind == AddressKind::kBytecode) return module;
  if (query.bytecode) fail("{} holds no OCaml bytecode", query.binary);
  if (query.load_address) module.address_kind = AddressKind::kImageOffset;
  return module;
}

void print_frames(const Profile& profile, uint64_t address, const std::vector<LocationId>& frames, Output& out) {
  const std::string shown = fmt::format("{:#x}", address);
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const Location& location = profile.locations()[*frame];
    const std::string name = printable(profile.functions()[location.function].name);
    if (frame == frames.rbegin()) {
      out.print("{}  {}", shown, name);
    } else {
      out.print("{:{}}  inlined in {}", "", shown.size(), name);
    }
    if (location.line != 0) out.print("  {}:{}", printable(profile.files()[location.file]), location.line);
    out.write("\n");
  }
}

void write_frames(const Profile& profile, uint64_t address, const std::vector<LocationId>& frames, JsonWriter& json) {
  json.begin_object().field("address", fmt::format("{:#x}", address)).key("frames").begin_array();
  for (size_t depth = frames.size(); depth-- > 0;) {
    const Location& location = profile.locations()[frames[depth]];
    json.begin_object().field("function", profile.functions()[location.function].name);
    if (location.line != 0) json.field("file", profile.files()[location.file]).field("line", location.line);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

void print_address_names(const AddressQuery& query, Output& out) {
  const std::vector<uint64_t> addresses = parse_addresses(query.addresses);
  const Progress progress("naming addresses");
  const uint64_t base = query.load_address ? parse_address(*query.load_address) : 0;
  Profile profile;
  const ModuleId id = profile.add_module(module_of(query));
  // In a profile, a file that cannot be read is only a note.
  if (const ModuleFile file = open_module(profile, id, {}); file.binary && file.binary->kind() == BinaryKind::kObject) {
    fail("{} is an object file, whose code has no addresses until it is linked", query.binary);
  }
  std::vector<LocationId> locations;
  locations.reserve(addresses.size());
  for (const uint64_t address : addresses)
    locations.push_back(profile.add_location({.module = id, .address = address - base}));
  // There is one replacement for each location, in order.
  const std::vector<Replacement> named = name_addresses(profile, {});
  end_progress();
  for (const std::string& note : profile.recording.notes) fmt::print(stderr, "dwell: {}\n", printable(note));

  JsonWriter json(out);
  if (query.json) json.begin_array();
  for (size_t i = 0; i < addresses.size(); ++i) {
    const std::vector<LocationId>& frames = named[locations[i] - 1].frames;
    query.json ? write_frames(profile, addresses[i], frames, json) : print_frames(profile, addresses[i], frames, out);
  }
  if (!query.json) return;
  json.end_array();
  out.write("\n");
}

}  // namespace dwell
