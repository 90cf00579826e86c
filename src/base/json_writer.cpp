#include "base/json_writer.h"

#include <cmath>

#include "base/text.h"

namespace dwell {

void JsonWriter::separate() {
  if (std::exchange(needs_comma_, true)) out_.write(",");
}

JsonWriter& JsonWriter::literal(std::string_view text) {
  separate();
  out_.write(text);
  return *this;
}

JsonWriter& JsonWriter::open(std::string_view bracket) {
  literal(bracket);
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(std::string_view bracket) {
  out_.write(bracket);
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_.write(":");
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : valid_utf8(std::string(text))) {
    if (c == '"' || c == '\\') {
      quoted += {'\\', c};
    } else if (static_cast<unsigned char>(c) < 0x20 || c == '<' || c == 0x7f) {
      fmt::format_to(std::back_inserter(quoted), "\\u{:04x}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return literal(quoted + '"');
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? literal(fmt::format("{}", number)) : null();
}

}  // namespace dwell
