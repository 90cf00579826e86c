// The grammar is that of Rust's RFC 2603.

#include "binary/rust_measure.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

namespace dwell {
namespace {

// Each rule passes over its part of the symbol, and is false for damage or past a limit.
class RustMeasure {
 public:
  explicit RustMeasure(std::string_view text) : text_(text) {}

  bool path() { return nested(&RustMeasure::path_after); }

 private:
  using Rule = bool (RustMeasure::*)(char tag);

  static constexpr uint64_t kMostWork = 1 << 20;
  static constexpr int kDeepest = 500;  // As in LLVM.

  char next() { return at_ < text_.size() ? text_[at_++] : '\0'; }

  bool takes(char tag) {
    if (at_ == text_.size() || text_[at_] != tag) return false;
    ++at_;
    return true;
  }

  bool spend(uint64_t work) { return (work_ += work) < kMostWork; }

  // In base 62, up to an underscore. One too large to be a position or a count comes out as kMostWork.
  uint64_t number() {
    constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (takes('_')) return 0;
    uint64_t value = 0;
    for (; at_ < text_.size() && !takes('_'); ++work_) {
      value = std::min(value * 62 + std::min(kDigits.find(next()), kDigits.size()), kMostWork - 1);
    }
    return value + 1;
  }

  // A disambiguator or a lifetime, if there is one.
  bool optional_number(char tag) {
    if (takes(tag)) number();
    return true;
  }

  bool binder() { return !takes('G') || spend(number()); }

  bool identifier() {
    const bool is_punycode = takes('u');
    uint32_t size = 0;
    if (!takes('0')) at_ = std::from_chars(text_.data() + at_, text_.data() + text_.size(), size).ptr - text_.data();
    takes('_');
    if (size > text_.size() - at_) return false;
    at_ += size;
    // Punycode takes quadratic time.
    return spend(is_punycode ? uint64_t{size} * size : size);
  }

  bool nested(Rule rule) {
    if (depth_ == kDeepest || !spend(1)) return false;
    ++depth_;
    const char tag = next();
    const bool is_sound = tag == 'B' ? earlier_part(rule) : (this->*rule)(tag);
    --depth_;
    return is_sound;
  }

  bool earlier_part(Rule rule) {
    const uint64_t start = number();
    if (start >= at_) return false;
    const size_t end = std::exchange(at_, start);
    const bool is_sound = nested(rule);
    at_ = end;
    return is_sound;
  }

  bool list_of(bool (RustMeasure::*item)()) {
    while (!takes('E')) {
      if (!(this->*item)()) return false;
    }
    return true;
  }

  bool type() { return nested(&RustMeasure::type_after); }
  bool constant() { return nested(&RustMeasure::constant_after); }

  bool argument() {
    if (!takes('L')) return takes('K') ? constant() : type();
    number();
    return spend(1);
  }

  bool trait() {
    bool is_sound = path();
    while (is_sound && takes('p')) is_sound = identifier() && type();
    return is_sound;
  }

  bool constant_after(char tag) {
    if (tag != 'p') number();
    return tag != '\0';
  }

  bool path_after(char tag) {
    if (tag == 'C') return optional_number('s') && identifier();
    if (tag == 'M' || tag == 'X') return optional_number('s') && path() && type() && (tag == 'M' || path());
    if (tag == 'Y') return type() && path();
    if (tag == 'N') return next() != '\0' && path() && optional_number('s') && identifier();
    return tag == 'I' && path() && list_of(&RustMeasure::argument);
  }

  bool function_type() {
    if (!binder()) return false;
    takes('U');
    return (!takes('K') || takes('C') || identifier()) && list_of(&RustMeasure::type) && type();
  }

  bool type_after(char tag) {
    if (tag >= 'a' && tag <= 'z') return true;
    if (tag == 'A') return type() && constant();
    if (tag == 'S' || tag == 'P' || tag == 'O') return type();
    if (tag == 'R' || tag == 'Q') return optional_number('L') && type();
    if (tag == 'T') return list_of(&RustMeasure::type);
    if (tag == 'D') return binder() && list_of(&RustMeasure::trait) && optional_number('L');
    return tag == 'F' ? function_type() : path_after(tag);
  }

  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
  uint64_t work_ = 0;
};

}  // namespace

// What follows the path names a crate, and is not printed.
bool is_printable_rust_v0(std::string_view symbol) {
  return symbol.starts_with("_R") && RustMeasure(symbol.substr(2)).path();
}

}  // namespace dwell
