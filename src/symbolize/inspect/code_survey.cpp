#include "symbolize/inspect/code_survey.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "binary/direct_calls.h"
#include "binary/frame_ranges.h"

namespace dwell {
namespace {

constexpr size_t kMostSurveyed = 20'000;
constexpr size_t kLongestSurveyed = 4096;

bool sets_frame_pointer(Architecture architecture, std::string_view code) {
  if (architecture == Architecture::kArm64) {
    for (ByteReader words(code); words.remaining() >= 4;) {
      if ((words.read<uint32_t>() & 0xffc003ff) == 0x910003fd) return true;  // add x29, sp, #N
    }
    return false;
  }
  // `push %rbp`, and soon `mov %rsp, %rbp`. If the stack has grown in between, rbp points to a local variable.
  const size_t move = code.find("\x48\x89\xe5");
  const size_t push = move == std::string_view::npos ? move : code.rfind('\x55', move);
  if (push == std::string_view::npos || move - push > 32) return false;
  const std::string_view between = code.substr(push, move - push);
  return between.find("\x48\x83\xec") == std::string_view::npos &&
         between.find("\x48\x81\xec") == std::string_view::npos;
}

// GCC adds __do_global_dtors_aux, which has no unwind table, to every x86-64 program. It tests a flag, and then sets
// it.
bool is_start_up_code(std::string_view code) {
  constexpr size_t kWithItsNeighbours = 208;
  return code.size() <= kWithItsNeighbours && code.find("\x80\x3d") != std::string_view::npos &&
         code.find("\x01\x5d\xc3") != std::string_view::npos;
}

// Wherever a symbol, an unwind entry or a Mach-O table says that a function starts or ends.
std::vector<uint64_t> function_edges(const Binary& binary, size_t index, const std::vector<Symbol>& symbols,
                                     const std::vector<AddressRange>& frames) {
  const AddressRange section = binary.sections()[index].range;
  std::vector<uint64_t> edges = binary.function_starts();
  for (const Symbol& symbol : symbols) {
    if (symbol.kind == SymbolKind::kCode && symbol.section == index && !symbol.name.starts_with(".L"))
      edges.push_back(symbol.address);
  }
  for (const AddressRange& frame : frames) edges.insert(edges.end(), {frame.start, frame.end});
  std::erase_if(edges, [&](uint64_t edge) { return !section.contains(edge); });
  edges.insert(edges.end(), {section.start, section.start + binary.sections()[index].bytes.size()});
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

bool is_covered(const std::vector<AddressRange>& frames, uint64_t address) {
  const auto after = std::ranges::upper_bound(frames, address, {}, &AddressRange::start);
  return after != frames.begin() && std::prev(after)->contains(address);
}

}  // namespace

void survey_code(const Binary& binary, const std::vector<Symbol>& symbols, CodeSurvey& survey) {
  const Architecture architecture = binary.architecture();
  if (architecture == Architecture::kOther) return;
  const bool is_object = binary.kind() == BinaryKind::kObject;
  const std::vector<AddressRange> frames = is_object ? std::vector<AddressRange>() : all_frame_ranges(binary);
  // These tables cover everything, or else have no addresses yet.
  const bool is_all_covered = binary.section("unwind_info") != nullptr || binary.section("compact_unwind") != nullptr ||
                              (is_object && binary.section("eh_frame") != nullptr);

  for (size_t index = 0; index < binary.sections().size(); ++index) {
    const Section& section = binary.sections()[index];
    // A function's cold part has no prologue.
    if (!section.is_code || !section.name.starts_with("text") || section.name.starts_with("text.unlikely")) continue;
    const std::vector<uint64_t> edges = function_edges(binary, index, symbols, frames);
    for (size_t i = 0; i + 1 < edges.size(); i += 1 + edges.size() / kMostSurveyed) {
      const size_t offset = std::min<uint64_t>(edges[i] - section.range.start, section.bytes.size());
      const std::string_view code =
          section.bytes.substr(offset, std::min<uint64_t>(edges[i + 1] - edges[i], kLongestSurveyed));
      const bool has_table = is_all_covered || is_covered(frames, edges[i]);
      const bool makes_calls = any_call(architecture, code, edges[i], [&](uint64_t target) {
        return is_object ? section.range.contains(target) : binary.code_section_at(target) != nullptr;
      });
      if (!makes_calls || (!has_table && is_start_up_code(code))) continue;
      ++survey.functions;
      survey.with_frame_pointer += sets_frame_pointer(architecture, code) ? 1 : 0;
      survey.with_unwind_table += has_table ? 1 : 0;
    }
  }
}

}  // namespace dwell
