#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/byte_reader.h"

namespace dwell {

class Marshalled;

// A part of a Marshalled, which must outlive it. Asking for what it is not throws Error.
class MarshalValue {
 public:
  // Constant constructors, booleans and the empty list are integers too.
  bool is_integer() const { return (word_ & 1) != 0; }
  bool is_block() const;
  bool is_string() const;

  int64_t integer() const;
  std::string_view string() const;

  // Of a block: a tuple, record, array or constructor with arguments.
  int tag() const;
  size_t size() const;
  MarshalValue field(size_t index) const;

  std::vector<MarshalValue> list() const;

 private:
  friend class Marshalled;
  MarshalValue(const Marshalled& owner, uint64_t word) : owner_(&owner), word_(word) {}

  const Marshalled* owner_;
  uint64_t word_;  // As in OCaml, an odd word is an integer. An even one is twice an object's index.
};

// One value as OCaml's Marshal module writes it. It may be of any depth, and may hold cycles.
class Marshalled {
 public:
  static bool starts(std::string_view bytes);

  // Consumes the value. Its strings point into the reader's bytes. Throws Error.
  explicit Marshalled(ByteReader& reader);
  Marshalled(const Marshalled&) = delete;
  Marshalled& operator=(const Marshalled&) = delete;

  // Passes over a value without parsing it.
  static void skip(ByteReader& reader);

  MarshalValue root() const { return {*this, words_.front()}; }

 private:
  friend class MarshalValue;
  class Parser;

  enum class Kind : uint8_t { kBlock, kString, kOther };

  struct Object {
    uint32_t start;  // A block's in words_, a string's in data_.
    uint32_t size;
    uint8_t tag;
    Kind kind;
  };

  const Object& object(uint64_t word, Kind kind) const;

  std::string_view data_;
  std::vector<Object> objects_;
  std::vector<uint64_t> words_;
};

}  // namespace dwell
