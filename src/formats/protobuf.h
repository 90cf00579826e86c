#pragma once

// protozero's getters only assert a field's wire type, and files cannot be trusted to have it right.

#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>

namespace dwell {

// The fields of a message, in turn. Damage throws protozero::exception.
class ProtobufFields {
 public:
  explicit ProtobufFields(std::string_view message) : reader_(message.data(), message.size()) {}

  // Passes over the current field if it was not read.
  bool next() {
    if (unread_) reader_.skip();
    return unread_ = reader_.next();
  }

  uint32_t tag() const { return reader_.tag(); }

  uint64_t number() {
    start_reading(protozero::pbf_wire_type::varint);
    return reader_.get_uint64();
  }

  std::string_view bytes() {
    start_reading(protozero::pbf_wire_type::length_delimited);
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }

  // A repeated number, packed or not.
  template <typename Visit>
  void each_number(Visit visit) {
    if (reader_.wire_type() == protozero::pbf_wire_type::varint) return visit(number());
    const std::string_view packed = bytes();
    for (const char* next = packed.begin(); next != packed.end();) visit(protozero::decode_varint(&next, packed.end()));
  }

 private:
  void start_reading(protozero::pbf_wire_type type) {
    if (reader_.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
    unread_ = false;
  }

  protozero::pbf_reader reader_;
  bool unread_ = false;
};

}  // namespace dwell
