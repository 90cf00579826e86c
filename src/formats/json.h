#pragma once

// Reading JSON. Asking a value for what it is not throws Error.

#include <simdjson.h>

#include <optional>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace dwell {

class Json {
 public:
  // An absent value, which is null, and an array or object with nothing in it.
  Json() = default;
  Json(simdjson::dom::element element, std::string_view name) : element_(element), name_(name) {}

  bool is_null() const { return !element_ || element_->is_null(); }
  bool is_text() const { return element_ && element_->is_string(); }
  bool is_integer() const { return element_ && element_->is_int64(); }

  // `key` must outlive the result, which uses it in messages.
  Json operator[](std::string_view key) const;
  std::vector<Json> items() const;

  // These give "" or 0 for null.
  std::string_view text() const;
  double number() const;
  int64_t integer() const;
  // Times `scale`, and rounded.
  int64_t weight(int64_t scale) const;

  // The entry of `table` at the index that this value is.
  template <typename Table>
  decltype(auto) index_into(Table& table) const {
    if (!is_integer() || static_cast<uint64_t>(integer()) >= table.size())
      refuse("an index of something that the file holds");
    return table[integer()];
  }

 private:
  [[noreturn]] void refuse(const char* expected) const;

  std::optional<simdjson::dom::element> element_;
  std::string_view name_;
};

class JsonDocument {
 public:
  // Input::kPadding bytes after `text` must be readable.
  explicit JsonDocument(std::string_view text);
  Json root() const { return root_; }

 private:
  simdjson::dom::document document_;
  Json root_;
};

Profile read_speedscope(Json root);
Profile read_firefox(Json root, size_t size);

}  // namespace dwell
