#pragma once

// What readers of other tools' files share.

#include <tsl/robin_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// For code that the file neither names nor locates.
inline constexpr std::string_view kUnknownFrame = "[unknown]";

struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

// Can be searched with a string_view.
template <typename Value>
using TextMap = tsl::robin_map<std::string, Value, TextHash, std::equal_to<>>;

// What `make` gives for `text`. It is called only the first time.
template <typename Value, typename Make>
Value remember(TextMap<Value>& known, std::string_view text, Make make) {
  if (const auto found = known.find(text); found != known.end()) return found->second;
  return known.emplace(std::string(text), make()).first->second;
}

// Throws Error if it is over the limit.
void check_depth(size_t depth);

// Adds whole stacks, without looking up again the frames that one shares with the last.
class WholeStacks {
 public:
  explicit WholeStacks(Profile& profile) : profile_(profile) {}

  StackId add_root_first(std::span<const LocationId> frames);
  // Reverses `frames`.
  StackId add_leaf_first(std::span<LocationId> frames);

 private:
  Profile& profile_;
  std::vector<LocationId> last_frames_;
  std::vector<StackId> last_nodes_;
};

// A location with a name, which may be empty, and what else is known of the function.
LocationId add_function_location(Profile& profile, Function function, uint32_t line = 0, uint64_t address = 0,
                                 bool inlined = false);

// A stack's frames, outermost first, left in `frames`.
void list_frames(const Profile& profile, StackId stack, std::vector<LocationId>& frames);

}  // namespace dwell
