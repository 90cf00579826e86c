#include "profile/profile.h"

#include <tsl/robin_map.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace dwell {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

template <typename... Words>
uint64_t hash_words(Words... words) {
  uint64_t hash = 0;
  ((hash = (hash ^ static_cast<uint64_t>(words)) * kGoldenRatio, hash ^= hash >> 32), ...);
  return hash;
}

uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>()(text); }

// Maps a value's hash to its id, so that each value is stored once, in its table.
using InternIndex = tsl::robin_map<uint32_t, uint32_t>;

template <typename Stored, typename Value>
uint32_t intern(std::vector<Stored>& table, InternIndex& index, uint64_t hash, Value&& value) {
  for (;; hash = hash_words(hash, 1)) {
    const auto [entry, is_new] = index.try_emplace(static_cast<uint32_t>(hash), table.size());
    if (is_new) break;
    if (table[entry->second] == value) return entry->second;
  }
  if (table.size() == INT32_MAX) fail("the profile has over {} distinct frames, which is the limit", INT32_MAX);
  table.emplace_back(std::forward<Value>(value));
  return table.size() - 1;
}

}  // namespace

struct Profile::Indices {
  InternIndex files, modules, functions, locations, stacks;
};

Profile::Profile() : stacks_(1), indices_(std::make_unique<Indices>()) {
  add_file({});
  add_module({});
  add_function({});
  add_location({});
}

Profile::Profile(Profile&&) noexcept = default;
Profile& Profile::operator=(Profile&&) noexcept = default;
Profile::~Profile() = default;

FileId Profile::add_file(std::string_view path) {
  std::string valid = valid_utf8(std::string(path));
  const uint64_t hash = hash_text(valid);
  return intern(files_, indices_->files, hash, std::move(valid));
}

ModuleId Profile::add_module(Module module) {
  // The path stays as it is, to be opened again.
  const uint64_t hash = hash_words(hash_text(module.path), hash_text(module.build_id), module.modified_ns);
  return intern(modules_, indices_->modules, hash, std::move(module));
}

FunctionId Profile::add_function(Function function) {
  function.name = valid_utf8(std::move(function.name));
  const uint64_t hash = hash_words(hash_text(function.name), function.module, function.file, function.line);
  return intern(functions_, indices_->functions, hash, std::move(function));
}

LocationId Profile::add_location(const Location& location) {
  const uint64_t hash = hash_words(location.function, location.address, location.module, location.file, location.line);
  return intern(locations_, indices_->locations, hash, location);
}

StackId Profile::add_frame(StackId parent, LocationId location) {
  const StackNode node = {parent, location};
  // Most nodes directly follow their parent, and are found there. Only the others need the index.
  const size_t next = size_t{parent} + 1;
  if (next == stacks_.size() && next < INT32_MAX) stacks_.push_back(node);
  if (next < stacks_.size() && stacks_[next] == node) return next;
  return intern(stacks_, indices_->stacks, hash_words(parent, location), node);
}

LocationId Profile::add_named_location(std::string_view name) {
  return add_location({.function = add_function({.name = std::string(name)})});
}

StackId Profile::incomplete_root() { return add_frame(kNone, add_named_location(kIncompleteFrame)); }

void Profile::add_sample(const Sample& sample, std::span<const int64_t> sample_weights) {
  samples.push_back(sample);
  weight_table.insert(weight_table.end(), sample_weights.begin(), sample_weights.end());
}

std::vector<StackNode> Profile::take_stacks() {
  indices_->stacks.clear();
  return std::exchange(stacks_, std::vector<StackNode>(1));
}

}  // namespace dwell
