#pragma once

// A column's values as bytes: zigzag varints, and for a string or a list its length and then its content.

#include <algorithm>
#include <cstdint>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "formats/native/schema.h"

namespace dwell::native {

class ColumnBase {
 public:
  explicit ColumnBase(Coding coding) : coding_(coding) {}
  void start_row(uint64_t id) {
    if (coding_ == Coding::kFromRowId) base_ = id;
  }

 protected:
  uint64_t base() const { return base_; }
  void saw(uint64_t number) {
    if (coding_ == Coding::kFromPrevious) base_ = number;
  }

 private:
  Coding coding_;
  uint64_t base_ = 0;
};

class ColumnEncoder : public ColumnBase {
 public:
  using ColumnBase::ColumnBase;

  template <typename Number>
  void put(const Number& value) {
    const auto number = static_cast<uint64_t>(value);
    protozero::add_varint_to_buffer(&bytes_, protozero::encode_zigzag64(static_cast<int64_t>(number - base())));
    saw(number);
  }

  void put(const std::string& text) {
    protozero::add_varint_to_buffer(&bytes_, text.size());
    bytes_ += text;
  }

  template <typename Element>
  void put(const std::vector<Element>& list) {
    protozero::add_varint_to_buffer(&bytes_, list.size());
    for (const Element& element : list) put(element);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class ColumnDecoder : public ColumnBase {
 public:
  ColumnDecoder(Coding coding, std::string_view bytes) : ColumnBase(coding), next_(bytes.begin()), end_(bytes.end()) {}

  template <typename Number>
  void get(Number& value) {
    const uint64_t number = base() + protozero::decode_zigzag64(protozero::decode_varint(&next_, end_));
    value = static_cast<Number>(number);
    if (static_cast<uint64_t>(value) != number) fail("it holds the number {} where that cannot be", number);
    saw(number);
  }

  void get(std::string& text) {
    text.assign(length(), '\0');
    std::copy_n(next_, text.size(), text.begin());
    next_ += text.size();
  }

  template <typename Element>
  void get(std::vector<Element>& list) {
    const size_t size = length();
    if (size > kMaxRowsInTable * 16) fail("it holds a list of over {} items, which is the limit", kMaxRowsInTable * 16);
    list.resize(size);
    for (Element& element : list) get(element);
  }

 private:
  size_t length() {
    const uint64_t size = protozero::decode_varint(&next_, end_);
    if (size > static_cast<uint64_t>(end_ - next_)) fail("a length of {} runs past the end of its column", size);
    return size;
  }

  const char* next_;
  const char* end_;
};

}  // namespace dwell::native
