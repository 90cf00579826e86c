#include "unwind/x86_64/decoder.h"

#include "unwind/cursor.h"

namespace dwell::unwind::x86_64 {
namespace {

// What follows each opcode, after the maps in volume 2, appendix A, of Intel's manual:
//   .  nothing        m  ModRM                    b  8 bits          B  ModRM and 8 bits
//   w  16 bits        z  16 or 32 bits            j  32 bits         Z  ModRM and 16 or 32 bits
//   a  64 bits        v  16, 32 or 64 bits        t  ModRM, and for `test` an immediate
//   p  it is a prefix x  it is invalid, or begins another map
constexpr const char* kOneByteForms =
    "mmmmbzxxmmmmbzxx"
    "mmmmbzxxmmmmbzxx"
    "mmmmbzpxmmmmbzpx"
    "mmmmbzpxmmmmbzpx"
    "xxxxxxxxxxxxxxxx"
    "................"
    "xxxmppppzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm"
    "..........x....."
    "aaaa....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.xxBZx.w..bx."
    "mmmmxxx.mmmmmmmm"
    "bbbbbbbbjjxb...."
    "p.pp..tt......mm";
constexpr const char* kTwoByteForms =
    "mmmmx.....x.xm.B"
    "mmmmmmmmmmmmmmmm"
    "mmmmxxxxmmmmmmmm"
    "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.mmxxmmmm"
    "jjjjjjjjjjjjjjjj"
    "mmmmmmmmmmmmmmmm"
    "...mBmxx...mBmmm"
    "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";

constexpr uint8_t kRexW = 8, kRexR = 4, kRexX = 2, kRexB = 1;

uint8_t extended(uint8_t number, uint8_t rex, uint8_t bit) { return (number & 7) | ((rex & bit) != 0 ? 8 : 0); }

// Reads the rest of the opcode that begins with `first`, and gives the form of what follows it.
char read_opcode(Cursor& cursor, uint8_t first, Instruction& instruction) {
  instruction.opcode = Instruction::kVector;
  unsigned map = 1;
  if (first == 0x0f) {
    const auto second = cursor.read<uint8_t>();
    if (second != 0x38 && second != 0x3a) {
      instruction.opcode = Instruction::kTwoByte | second;
      return kTwoByteForms[second];
    }
    map = second == 0x38 ? 2 : 3;
  } else if (first == 0xc5) {
    cursor.take(1);
  } else if (first == 0xc4 || first == 0x62) {
    map = cursor.read<uint8_t>() & 7;
    cursor.take(first == 0xc4 ? 1 : 2);
  } else {
    instruction.opcode = first;
    return kOneByteForms[first];
  }
  const auto last = cursor.read<uint8_t>();
  if (map == 1 && kTwoByteForms[last] != 'x') return kTwoByteForms[last];
  return map == 3 ? 'B' : 'm';
}

void read_modrm(Cursor& cursor, uint8_t rex, Instruction& instruction) {
  instruction.modrm_offset = cursor.address();
  const auto modrm = cursor.read<uint8_t>();
  const unsigned mode = modrm >> 6;
  instruction.reg = extended(modrm >> 3, rex, kRexR);
  if (mode == 3) {
    instruction.operand = extended(modrm, rex, kRexB);
    return;
  }
  const bool has_sib = (modrm & 7) == 4;
  const uint8_t base = has_sib ? cursor.read<uint8_t>() : modrm;
  const bool indexed = has_sib && extended(base >> 3, rex, kRexX) != 4;
  const bool has_base = mode != 0 || (base & 7) != 5;
  instruction.rip_relative = !has_base && !has_sib;
  if (has_base && !indexed) instruction.memory_base = extended(base, rex, kRexB);
  if (mode == 1) instruction.displacement = cursor.read<int8_t>();  // NOLINT(bugprone-signed-char-misuse)
  if (mode == 2 || !has_base) instruction.displacement = cursor.read<int32_t>();
}

int32_t read_immediate(Cursor& cursor, char form, bool narrow, const Instruction& instruction) {
  if (form == 't' && instruction.operation() < 2) form = instruction.opcode == 0xf6 ? 'b' : 'z';
  if (form == 'v') form = instruction.wide ? 'a' : 'z';
  if (form == 'z' || form == 'Z') form = narrow && !instruction.wide ? 'w' : 'j';
  switch (form) {
    case 'b':
    case 'B':
      return cursor.read<int8_t>();
    case 'w':
      return cursor.read<int16_t>();
    case 'j':
      return cursor.read<int32_t>();
    case 'a':
      return cursor.read<int64_t>();
    default:
      return 0;
  }
}

}  // namespace

bool decode(const Bytes& bytes, Instruction& instruction) {
  constexpr uint64_t kLongest = 15;
  instruction = {};
  Cursor cursor({bytes.data, bytes.size < kLongest ? bytes.size : kLongest, 0});
  bool narrow = false;
  auto first = cursor.read<uint8_t>();
  for (; kOneByteForms[first] == 'p'; first = cursor.read<uint8_t>()) narrow |= first == 0x66;
  const uint8_t rex = (first & 0xf0) == 0x40 ? first : 0;
  if (rex != 0) first = cursor.read<uint8_t>();
  instruction.wide = (rex & kRexW) != 0;

  const char form = read_opcode(cursor, first, instruction);
  if (form == 'x' || form == 'p') return false;
  if (form == 'm' || form == 'B' || form == 'Z' || form == 't') read_modrm(cursor, rex, instruction);
  if ((first & 0xf0) == 0x50) instruction.operand = extended(first, rex, kRexB);
  instruction.immediate = read_immediate(cursor, form, narrow, instruction);
  instruction.length = cursor.address();
  return cursor.ok();
}

}  // namespace dwell::unwind::x86_64
