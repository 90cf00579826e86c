#include "binary/bytecode_layout.h"

#include <algorithm>
#include <cstring>

namespace dwell {
namespace {

// From runtime/caml/instruct.h. Each release has only added to its end.
enum Opcode : uint32_t {
  kPushReturnAddress = 31,
  kReturn = 40,
  kRestart = 41,
  kGrab = 42,
  kClosure = 43,
  kClosureRec = 44,
  kSetGlobal = 57,
  kBranch = 84,
  kSwitch = 87,
  kCallC1 = 93,
  kCallCN = 98,
  kStop = 143,
};

// How many operands follow each opcode. CLOSUREREC and SWITCH also have a table.
constexpr std::string_view kOperandCounts =
    "000000001000000000111"  // ACC0 to ASSIGN
    "0000100001"             // ENVACC1 to PUSHENVACC
    "110002111"              // PUSH_RETADDR to APPTERM3
    "10122"                  // RETURN to CLOSUREREC
    "00010001"               // OFFSETCLOSUREM3 to PUSHOFFSETCLOSURE
    "11221"                  // GETGLOBAL to SETGLOBAL
    "010121111"              // ATOM0 to MAKEFLOATBLOCK
    "000011000011"           // GETFIELD0 to SETFLOATFIELD
    "00000"                  // VECTLENGTH to SETBYTESCHAR
    "111101000"              // BRANCH to CHECK_SIGNALS
    "111112"                 // C_CALL1 to C_CALLN
    "0000100001"             // CONST0 to PUSHCONSTINT
    "000000000000000000"     // NEGINT to GEINT
    "1100"                   // OFFSETINT to GETMETHOD
    "2222220022"             // BEQ to BUGEINT
    "20000000"               // GETPUBMET to GETSTRINGCHAR
    "0011";                  // PERFORM to REPERFORMTERM
static_assert(kOperandCounts.size() == 153);

class Instructions {
 public:
  explicit Instructions(std::string_view code) : code_(code) {}

  uint64_t size() const { return code_.size() / 4; }

  // Past the end, a number that is no opcode.
  uint32_t operator[](uint64_t index) const {
    uint32_t word = UINT32_MAX;
    if (index < size()) std::memcpy(&word, code_.data() + 4 * index, sizeof word);
    return word;
  }

  uint64_t length_at(uint64_t index) const {
    const uint32_t opcode = (*this)[index];
    const uint64_t first = (*this)[index + 1];
    const uint64_t table = opcode == kClosureRec ? first : opcode == kSwitch ? (first & 0xffff) + (first >> 16) : 0;
    return 1 + (kOperandCounts[opcode] - '0') + table;
  }

  uint64_t target(uint64_t origin, uint64_t operand) const { return origin + static_cast<int32_t>((*this)[operand]); }

  // A function of several arguments starts with a RESTART, before the address that its closures hold.
  uint64_t function_start(uint64_t entry) const {
    return (*this)[entry] == kGrab && (*this)[entry - 1] == kRestart ? entry - 1 : entry;
  }

 private:
  std::string_view code_;
};

}  // namespace

std::optional<BytecodeLayout> decode_bytecode(std::string_view code, uint64_t* reached) {
  const Instructions words(code);
  BytecodeLayout layout;
  uint64_t unit_start = 0;
  uint64_t at = 0;
  for (; words[at] != kStop; at += words.length_at(at)) {
    if (reached != nullptr) *reached = 4 * at;
    if (words[at] >= kOperandCounts.size() || at + words.length_at(at) > words.size()) return std::nullopt;
    if (words[at] == kPushReturnAddress) layout.push_return_address = 4 * at;
    if (const uint64_t next = at + words.length_at(at);
        words[at] >= kCallC1 && words[at] <= kCallCN && words[next] == kReturn) {
      layout.returned_primitives[4 * (next + 2)] = words[next - 1];
    }
    if (words[at] == kClosure) layout.starts.push_back(4 * words.function_start(words.target(at + 2, at + 2)));
    for (uint64_t i = 0; words[at] == kClosureRec && i < words[at + 1]; ++i) {
      layout.starts.push_back(4 * words.function_start(words.target(at + 3, at + 3 + i)));
    }
    if (words[at] != kSetGlobal) continue;
    // A unit jumps over its functions to its top-level code, which ends by storing the module.
    const uint64_t top_level = words[unit_start] == kBranch ? words.target(unit_start + 1, unit_start + 1) : unit_start;
    layout.units.push_back({4 * unit_start, 4 * top_level, words[at + 1]});
    layout.starts.insert(layout.starts.end(), {4 * unit_start, 4 * top_level});
    unit_start = at + 2;
  }
  layout.size = 4 * (at + 1);
  std::ranges::sort(layout.starts);
  layout.starts.erase(std::unique(layout.starts.begin(), layout.starts.end()), layout.starts.end());
  if (layout.units.empty() || layout.starts.back() >= layout.size) return std::nullopt;
  return layout;
}

}  // namespace dwell
