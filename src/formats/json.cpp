#include "formats/json.h"

#include "base/error.h"
#include "formats/limits.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {

static_assert(Input::kPadding >= simdjson::SIMDJSON_PADDING);

void Json::refuse(const char* expected) const { fail("in its JSON, a value of \"{}\" is not {}", name_, expected); }

Json Json::operator[](std::string_view key) const {
  Json member;
  member.name_ = key;
  if (is_null()) return member;
  if (!element_->is_object()) refuse("an object");
  if (simdjson::dom::element found; element_->at_key(key).get(found) == simdjson::SUCCESS) member.element_ = found;
  return member;
}

std::vector<Json> Json::items() const {
  if (is_null()) return {};
  simdjson::dom::array array;
  if (element_->get(array) != simdjson::SUCCESS) refuse("an array");
  std::vector<Json> items;
  items.reserve(array.size());
  for (const simdjson::dom::element item : array) items.emplace_back(item, name_);
  return items;
}

std::string_view Json::text() const {
  std::string_view text;
  if (!is_null() && element_->get(text) != simdjson::SUCCESS) refuse("a string");
  return text;
}

double Json::number() const {
  double number = 0;
  if (!is_null() && element_->get(number) != simdjson::SUCCESS) refuse("a number");
  return number;
}

int64_t Json::integer() const {
  int64_t number = 0;
  if (!is_null() && element_->get(number) != simdjson::SUCCESS) refuse("a whole number");
  return number;
}

int64_t Json::weight(int64_t scale) const {
  return is_integer() ? scaled_weight(integer(), scale) : rounded_weight(number() * scale);
}

JsonDocument::JsonDocument(std::string_view text) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(text.size(), kMaxNesting);
  if (error == simdjson::SUCCESS)
    error = parser.parse_into_document(document_, text.data(), text.size(), false).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) fail("its JSON is nested over {} deep, which is the limit", kMaxNesting);
  if (error != simdjson::SUCCESS) fail("its JSON is damaged or cut short: {}", simdjson::error_message(error));
  root_ = Json(root, "the file");
}

bool is_json(std::string_view head) {
  head = trim_start(head);
  return consume(head, "{") && trim_start(head).starts_with('"');
}

Profile read_json(Input& input, const ReadOptions& /*options*/) {
  const std::string_view text = input.rest();
  const JsonDocument document(text);
  const Json root = document.root();
  if (!root["profiles"].is_null() && !root["shared"].is_null()) return read_speedscope(root);
  if (!root["threads"].is_null() && !root["meta"].is_null()) return read_firefox(root, text.size());
  fail("it is JSON, but not a profile from speedscope, the Firefox Profiler or landmarks");
}

}  // namespace dwell
