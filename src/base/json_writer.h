#pragma once

#include <concepts>
#include <string_view>

#include "base/output.h"

namespace dwell {

// Streams JSON. Strings also escape `<`, so the text can stand inside a page's script element.
class JsonWriter {
 public:
  explicit JsonWriter(Output& out) : out_(out) {}

  JsonWriter& begin_object() { return open("{"); }
  JsonWriter& end_object() { return close("}"); }
  JsonWriter& begin_array() { return open("["); }
  JsonWriter& end_array() { return close("]"); }
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::string_view text);
  JsonWriter& value(double number);
  JsonWriter& null() { return literal("null"); }

  template <std::integral T>
  JsonWriter& value(T number) {
    separate();
    out_.print("{}", number);
    return *this;
  }

  template <typename T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

 private:
  void separate();
  JsonWriter& literal(std::string_view text);
  JsonWriter& open(std::string_view bracket);
  JsonWriter& close(std::string_view bracket);

  Output& out_;
  bool needs_comma_ = false;
};

}  // namespace dwell
