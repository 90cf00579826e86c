#include "unwind/arm64/effects.h"

#include "unwind/cursor.h"
#include "unwind/registers.h"

namespace dwell::unwind::arm64 {
namespace {

// An instruction, with the fields that section C4.1 of the Arm Architecture Reference Manual gives it.
struct Word {
  uint32_t value;

  bool is(uint32_t mask, uint32_t pattern) const { return (value & mask) == pattern; }
  uint32_t bits(unsigned low, unsigned count) const { return value >> low & ((1U << count) - 1); }
  int32_t signed_bits(unsigned low, unsigned count) const {
    return static_cast<int32_t>(value << (32 - low - count)) >> (32 - count);
  }
  unsigned rd() const { return bits(0, 5); }
  unsigned rn() const { return bits(5, 5); }
};

Effect::Flow flow_of(Word word, int64_t& distance) {
  if (word.is(0x7c000000, 0x14000000)) {
    distance = word.signed_bits(0, 26);
    return word.bits(31, 1) != 0 ? Effect::kCall : Effect::kJump;
  }
  const bool tests_bit = word.is(0x7e000000, 0x36000000);
  if (tests_bit || word.is(0x7e000000, 0x34000000) || word.is(0xff000000, 0x54000000)) {
    distance = word.signed_bits(5, tests_bit ? 14 : 19);
    return Effect::kBranch;
  }
  // br, blr and ret, with or without authentication.
  if (word.is(0xfe9f0000, 0xd61f0000)) {
    constexpr std::array kByOperation = {Effect::kIndirectJump, Effect::kCall, Effect::kReturn, Effect::kTrap};
    return kByOperation[word.bits(21, 2)];
  }
  const bool is_brk_or_udf = word.is(0xffe0001f, 0xd4200000) || word.is(0xffff0000, 0);
  return is_brk_or_udf ? Effect::kTrap : Effect::kNext;
}

void add_arithmetic(Word word, Effect& effect) {
  const bool has_immediate = word.is(0xbf800000, 0x91000000);
  const bool from_frame = word.rn() == kSp || (word.rn() == kFp && word.rd() == kSp);
  if (has_immediate && from_frame && (word.rd() == kSp || word.rd() == kFp)) {
    const int32_t amount = word.bits(10, 12) << 12 * word.bits(22, 1);
    effect.add(Effect::Move::kCopy, word.rd(), word.rn(), word.bits(30, 1) != 0 ? -amount : amount);
    return;
  }
  const bool is_extended_sum = word.is(0xbfe00000, 0x8b200000);
  const bool is_masking = word.is(0xff800000, 0x92000000);
  if (word.rd() == kSp && (has_immediate || is_extended_sum || is_masking)) effect.add(Effect::Move::kSpoil, kSp);
}

// The values are those of the two bits that say it.
enum Indexing : uint8_t { kPostIndex = 1, kNoWriteBack = 2, kPreIndex = 3 };

void add_transfer(Word word, unsigned words, int32_t offset, unsigned indexing, Effect& effect) {
  const unsigned base = word.rn();
  if (base != kSp && base != kFp) return;
  const auto kind = word.bits(22, 1) != 0 ? Effect::Move::kLoad : Effect::Move::kStore;
  const std::array registers = {word.rd(), word.bits(10, 5)};
  // The base goes last, in case it is loaded itself.
  for (const bool is_base : {false, true}) {
    for (unsigned index = 0; index < words; ++index) {
      constexpr unsigned kZeroRegister = 31;
      if (registers[index] == kZeroRegister || (registers[index] == base) != is_base) continue;
      effect.add(kind, registers[index], base, (indexing == kPostIndex ? 0 : offset) + 8 * index);
    }
  }
  if (indexing == kPostIndex || indexing == kPreIndex) effect.add(Effect::Move::kCopy, base, base, offset);
}

void add_memory_access(Word word, Effect& effect) {
  const bool is_vector = word.bits(26, 1) != 0;
  const unsigned size = word.bits(30, 2);
  if (word.is(0x3a000000, 0x28000000)) {
    const int32_t unit = 4 << (is_vector ? size : size / 2);
    add_transfer(word, !is_vector && size == 2 ? 2 : 0, unit * word.signed_bits(15, 7), word.bits(23, 2), effect);
  } else if (word.is(0x3b200000, 0x38000000)) {
    const bool moves_word = !is_vector && size == 3 && word.bits(23, 1) == 0;
    add_transfer(word, moves_word ? 1 : 0, word.signed_bits(12, 9), word.bits(10, 2), effect);
  } else if (word.is(0xff800000, 0xf9000000)) {
    add_transfer(word, 1, 8 * word.bits(10, 12), kNoWriteBack, effect);
  }
}

}  // namespace

Effect effect_of(const Bytes& bytes) {
  const Word word = {Cursor(bytes).read<uint32_t>()};
  int64_t distance = 0;
  Effect effect = {.flow = flow_of(word, distance), .length = sizeof word};
  effect.target = bytes.address + 4 * distance;
  if (effect.flow == Effect::kCall) effect.add(Effect::Move::kSpoil, kLr);
  add_arithmetic(word, effect);
  add_memory_access(word, effect);
  return effect;
}

}  // namespace dwell::unwind::arm64
