// The format is defined by runtime/caml/intext.h in OCaml's source.

#include "binary/marshal.h"

namespace dwell {
namespace {

constexpr std::string_view kMarshalMagic = "\x84\x95\xa6";
constexpr uint8_t kMarshalSmall = 0xbe;
constexpr uint8_t kMarshalBig = 0xbf;
constexpr uint8_t kMarshalCompressed = 0xbd;

enum class MarshalCode : uint8_t {
  kInt8 = 0x00,
  kInt16 = 0x01,
  kInt32 = 0x02,
  kInt64 = 0x03,
  kShared8 = 0x04,
  kShared16 = 0x05,
  kShared32 = 0x06,
  kDoubles32Little = 0x07,
  kBlock32 = 0x08,
  kString8 = 0x09,
  kString32 = 0x0a,
  kDoubleBig = 0x0b,
  kDoubleLittle = 0x0c,
  kDoubles8Big = 0x0d,
  kDoubles8Little = 0x0e,
  kDoubles32Big = 0x0f,
  kCustom = 0x12,
  kBlock64 = 0x13,
  kCustomWithLength = 0x18,
  kCustomFixed = 0x19,
  kFirstSmallString = 0x20,
  kFirstSmallInt = 0x40,
  kFirstSmallBlock = 0x80,
};

std::string_view take_marshal_data(ByteReader& reader) {
  if (reader.bytes(kMarshalMagic.size()) != kMarshalMagic) fail("an OCaml value has the wrong magic number");
  const auto variant = reader.read<uint8_t>();
  if (variant == kMarshalCompressed) fail("an OCaml value is compressed, which is not supported");
  if (variant != kMarshalSmall && variant != kMarshalBig) fail("an OCaml value has the wrong magic number");
  uint64_t size = reader.read_big_endian<uint32_t>();
  if (variant == kMarshalBig) size = reader.read_big_endian<uint64_t>();
  reader.bytes(variant == kMarshalBig ? 16 : 12);  // What it will take in OCaml's heap.
  if (size > UINT32_MAX) fail("an OCaml value is over 4 GiB, which is the limit");
  return reader.bytes(size);
}

}  // namespace

class Marshalled::Parser {
 public:
  explicit Parser(Marshalled& result) : result_(result), reader_(result.data_) {}

  void parse() {
    reserve_fields(1);
    while (!unfilled_.empty()) {
      const size_t slot = unfilled_.back().next++;
      if (slot + 1 == unfilled_.back().end) unfilled_.pop_back();
      const uint64_t word = read_word();
      result_.words_[slot] = word;
    }
  }

 private:
  struct Slots {
    size_t next;
    size_t end;
  };

  template <typename T>
  T read() {
    return reader_.read_big_endian<T>();
  }

  static uint64_t integer(int64_t value) { return static_cast<uint64_t>(value) << 1 | 1; }

  uint64_t add(Kind kind, uint64_t start, uint64_t size, uint8_t tag = 0) {
    const uint64_t word = result_.objects_.size() * 2;
    result_.objects_.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(size), tag, kind});
    if (kind != Kind::kBlock || size != 0) shareable_.push_back(word / 2);
    return word;
  }

  size_t reserve_fields(uint64_t count) {
    // Every field takes at least a byte, so a size that lies is found before memory is spent on it.
    const size_t start = result_.words_.size();
    if (count > result_.data_.size() - start) fail("an OCaml value has a block larger than itself");
    result_.words_.resize(start + count);
    if (count != 0) unfilled_.push_back({start, start + count});
    return start;
  }

  uint64_t block(uint64_t size, uint8_t tag) { return add(Kind::kBlock, reserve_fields(size), size, tag); }
  uint64_t block_with_header(uint64_t header) { return block(header >> 10, header & 0xff); }

  uint64_t bytes(Kind kind, uint64_t size) {
    const size_t start = reader_.position();
    return add(kind, start, reader_.bytes(size).size());
  }

  uint64_t shared(uint64_t distance) const {
    if (distance == 0 || distance > shareable_.size()) fail("an OCaml value refers to a part that it does not have");
    return uint64_t{shareable_[shareable_.size() - distance]} * 2;
  }

  uint64_t boxed_integer(bool has_lengths) {
    const std::string_view type = reader_.c_string();
    if (has_lengths) reader_.bytes(12);
    if (type == "_i") return bytes(Kind::kOther, 4);
    if (type == "_j") return bytes(Kind::kOther, 8);
    if (type == "_n") return bytes(Kind::kOther, read<uint8_t>() == 1 ? 4 : 8);
    fail("an OCaml value holds a custom block, which is not supported");
  }

  uint64_t read_word() {
    using enum MarshalCode;
    const auto byte = read<uint8_t>();
    const auto code = static_cast<MarshalCode>(byte);
    if (code >= kFirstSmallBlock) return block(byte >> 4 & 7, byte & 0xf);
    if (code >= kFirstSmallInt) return integer(byte & 0x3f);
    if (code >= kFirstSmallString) return bytes(Kind::kString, byte & 0x1f);
    switch (code) {
      case kInt8:
        return integer(read<int8_t>());
      case kInt16:
        return integer(read<int16_t>());
      case kInt32:
        return integer(read<int32_t>());
      case kInt64:
        return integer(read<int64_t>());
      case kShared8:
        return shared(read<uint8_t>());
      case kShared16:
        return shared(read<uint16_t>());
      case kShared32:
        return shared(read<uint32_t>());
      case kBlock32:
        return block_with_header(read<uint32_t>());
      case kBlock64:
        return block_with_header(read<uint64_t>());
      case kString8:
        return bytes(Kind::kString, read<uint8_t>());
      case kString32:
        return bytes(Kind::kString, read<uint32_t>());
      case kDoubleBig:
      case kDoubleLittle:
        return bytes(Kind::kOther, sizeof(double));
      case kDoubles8Big:
      case kDoubles8Little:
        return bytes(Kind::kOther, sizeof(double) * read<uint8_t>());
      case kDoubles32Big:
      case kDoubles32Little:
        return bytes(Kind::kOther, sizeof(double) * read<uint32_t>());
      case kCustom:
      case kCustomFixed:
      case kCustomWithLength:
        return boxed_integer(code == kCustomWithLength);
      default:
        fail("an OCaml value holds the code {:#x}, which is not supported", byte);
    }
  }

  Marshalled& result_;
  ByteReader reader_;
  std::vector<Slots> unfilled_;
  std::vector<uint32_t> shareable_;  // The objects that a reference counts back over: all but empty blocks.
};

bool Marshalled::starts(std::string_view bytes) { return bytes.starts_with(kMarshalMagic); }

Marshalled::Marshalled(ByteReader& reader) : data_(take_marshal_data(reader)) { Parser(*this).parse(); }

void Marshalled::skip(ByteReader& reader) { take_marshal_data(reader); }

const Marshalled::Object& Marshalled::object(uint64_t word, Kind kind) const {
  if ((word & 1) != 0 || objects_[word / 2].kind != kind) {
    fail("an OCaml value has no {} where one belongs", kind == Kind::kBlock ? "block" : "string");
  }
  return objects_[word / 2];
}

bool MarshalValue::is_block() const {
  return !is_integer() && owner_->objects_[word_ / 2].kind == Marshalled::Kind::kBlock;
}

bool MarshalValue::is_string() const {
  return !is_integer() && owner_->objects_[word_ / 2].kind == Marshalled::Kind::kString;
}

int64_t MarshalValue::integer() const {
  if (!is_integer()) fail("an OCaml value has no integer where one belongs");
  return static_cast<int64_t>(word_) >> 1;
}

std::string_view MarshalValue::string() const {
  const Marshalled::Object& text = owner_->object(word_, Marshalled::Kind::kString);
  return owner_->data_.substr(text.start, text.size);
}

int MarshalValue::tag() const { return owner_->object(word_, Marshalled::Kind::kBlock).tag; }

size_t MarshalValue::size() const { return owner_->object(word_, Marshalled::Kind::kBlock).size; }

MarshalValue MarshalValue::field(size_t index) const {
  const Marshalled::Object& block = owner_->object(word_, Marshalled::Kind::kBlock);
  if (index >= block.size) fail("an OCaml value has a block of {} fields where field {} belongs", block.size, index);
  return {*owner_, owner_->words_[block.start + index]};
}

std::vector<MarshalValue> MarshalValue::list() const {
  std::vector<MarshalValue> items;
  for (MarshalValue cell = *this; !cell.is_integer(); cell = cell.field(1)) {
    if (items.size() == owner_->objects_.size()) fail("an OCaml value has a list with no end");
    items.push_back(cell.field(0));
  }
  return items;
}

}  // namespace dwell
