#include "symbolize/bytecode_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/file_stamp.h"
#include "base/text.h"
#include "symbolize/ocaml_names.h"

namespace dwell {
namespace {

// By the end of a function, the primitive that it calls last.
using PrimitiveCalls = std::map<uint64_t, std::string_view>;

PrimitiveCalls last_primitive_calls(const Bytecode& program) {
  const std::vector<std::string_view> names = program.primitives();
  PrimitiveCalls calls;
  for (const auto& [end, number] : program.layout().returned_primitives) {
    if (number < names.size()) calls[end] = names[number];
  }
  return calls;
}

// Names offsets in one unit, which must come in order.
class UnitNamer {
 public:
  UnitNamer(const BytecodeLayout::Unit& unit, std::string_view name, UnitEvents debug, const PrimitiveCalls& primitives,
            NamedCode& code)
      : unit_(unit), module_(ocaml_module_name(name)), debug_(std::move(debug)), primitives_(primitives), code_(code) {}

  NamedFrame frame(AddressRange function, uint64_t offset) {
    const auto first = std::ranges::lower_bound(debug_.events, function.start, {}, &BytecodeEvent::position);
    const auto last = std::ranges::lower_bound(debug_.events, function.end, {}, &BytecodeEvent::position);
    const std::span<const BytecodeEvent> events(first, last);
    if (function != function_) definition_ = code_.define(describe(function, events));
    function_ = function;
    if (events.empty()) return {definition_};
    const BytecodeEvent& event = event_for(events, offset);
    return code_.frame(definition_, full_path(event.file), event.line);
  }

 private:
  static const BytecodeEvent& event_for(std::span<const BytecodeEvent> events, uint64_t offset) {
    const auto after = std::ranges::upper_bound(events, offset, {}, &BytecodeEvent::position);
    // A call's event is at its return address, or one instruction later if the result is pushed.
    const bool is_caller = offset % 4 != 0;
    if (after == events.begin() || (is_caller && after != events.end() && after->position <= offset + 5)) return *after;
    return *std::prev(after);
  }

  Definition describe(AddressRange function, std::span<const BytecodeEvent> events) {
    Definition definition{.language = Language::kOCaml};
    if (!events.empty()) {
      definition.file = full_path(events[0].file);
      definition.line = events[0].line;
    }
    if (function.start == unit_.start || function.start == unit_.top_level) {
      definition.name = fmt::format("{}.{}", module_, kOCamlTopLevel);
    } else if (events.empty() && !debug_.events.empty() && primitives_.contains(function.end)) {
      // The compiler has made it, for an external that the module exports as a plain value.
      definition.name = fmt::format("{}.({})", module_, primitives_.at(function.end));
    } else if (events.empty()) {
      definition.name = fmt::format("{}+{:#x}", module_, function.start - unit_.start);
    } else if (events[0].scope.empty() || events[0].scope.starts_with('<')) {
      definition.name = fmt::format("{}:{}", module_, definition.line);
    } else {
      definition.name = ocaml_scope_name(events[0].scope);
    }
    return definition;
  }

  const std::string& full_path(std::string_view file) {
    const auto [known, is_new] = paths_.try_emplace(file, file);
    for (size_t i = 0; is_new && i < debug_.folders.size(); ++i) {
      const std::string path = (std::filesystem::path(debug_.folders[i]) / file).lexically_normal();
      if (stamp_of(path)) return known->second = path;
    }
    return known->second;
  }

  const BytecodeLayout::Unit& unit_;
  std::string module_;
  UnitEvents debug_;
  const PrimitiveCalls& primitives_;
  NamedCode& code_;
  AddressRange function_;
  uint32_t definition_ = 0;
  std::map<std::string_view, std::string> paths_;
};

}  // namespace

void name_bytecode(const Bytecode& program, const std::string& path, std::span<const uint64_t> offsets,
                   NamedCode& code) {
  const BytecodeLayout& layout = program.layout();
  std::map<uint32_t, std::string_view> names = program.global_names();
  const std::map<uint64_t, std::string_view> debug_units = program.debug_units();
  const PrimitiveCalls primitives = last_primitive_calls(program);
  bool lacks_events = false;
  size_t next = 0;
  for (size_t index = 0; index < layout.units.size(); ++index) {
    const BytecodeLayout::Unit& unit = layout.units[index];
    const uint64_t end = index + 1 < layout.units.size() ? layout.units[index + 1].start : layout.size;
    if (next == offsets.size() || offsets[next] >= end) continue;
    // A packed module is one entry for several units.
    const auto after = debug_units.upper_bound(unit.start);
    UnitEvents debug =
        after == debug_units.begin() ? UnitEvents() : read_events(std::prev(after)->first, std::prev(after)->second);
    lacks_events =
        lacks_events || debug_units.empty() ||
        (unit.start != unit.top_level && (debug.events.empty() || debug.events.back().position < unit.start));
    UnitNamer namer(unit, names[unit.global], std::move(debug), primitives, code);
    for (; next < offsets.size() && offsets[next] < end; ++next) {
      const auto following = std::ranges::upper_bound(layout.starts, offsets[next]);
      const AddressRange function = {*std::prev(following),
                                     following == layout.starts.end() ? layout.size : *following};
      code.chains[next] = {namer.frame(function, offsets[next])};
    }
  }
  if (!lacks_events) return;
  const char* remedy = program.magic().empty() ? "link it with -g -custom, as -output-complete-exe drops them"
                                               : "compile and link it with ocamlc -g";
  code.notes.push_back(fmt::format("Bytecode in {} is shown by module and offset. For function names and lines, {}.",
                                   base_name(path), remedy));
}

}  // namespace dwell
