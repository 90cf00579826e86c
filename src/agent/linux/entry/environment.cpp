#include "agent/linux/entry/environment.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>

namespace dwell::agent {
namespace {

constexpr size_t kAddedVariables = 3;
// Without this, ASan refuses to run behind a preloaded library.
constexpr const char* kSanitizerSetting = "ASAN_OPTIONS=verify_asan_link_order=0";

std::span<char* const> variables_of(char* const* environment) {
  size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  return {environment, count};
}

// `prefix` is a name with its equals sign. Null if the variable is not set.
const char* value_of(char* const* environment, const char* prefix) {
  const size_t length = std::strlen(prefix);
  for (const char* variable : variables_of(environment)) {
    if (std::strncmp(variable, prefix, length) == 0) return variable + length;
  }
  return nullptr;
}

// Calls `use` with the pieces of each added variable; a null piece ends them.
template <typename Use>
void for_each_added(char* const* environment, const AgentPaths& paths, const Use& use) {
  const char* sanitizer = value_of(environment, "ASAN_OPTIONS=");
  const char* preload = value_of(environment, kPreloadName);
  use({kSanitizerSetting, sanitizer != nullptr ? ":" : nullptr, sanitizer});
  use({kPreloadName, paths.library, preload != nullptr ? ":" : nullptr, preload});
  use({kRingName, paths.ring});
}

}  // namespace

size_t words_to_add_agent(char* const* environment, const AgentPaths& paths) {
  size_t bytes = 0;
  for_each_added(environment, paths, [&](std::initializer_list<const char*> pieces) {
    for (const char* piece : pieces) bytes += piece != nullptr ? std::strlen(piece) + 1 : 0;
  });
  return variables_of(environment).size() + kAddedVariables + 1 + (bytes + 7) / 8;
}

char** add_agent(char* const* environment, const AgentPaths& paths, std::span<char*> space) {
  const std::span<char* const> own = variables_of(environment);
  char* text = reinterpret_cast<char*>(&space[own.size() + kAddedVariables + 1]);
  char** next = space.data();
  for_each_added(environment, paths, [&](std::initializer_list<const char*> pieces) {
    *next++ = text;
    for (const char* piece : pieces) {
      if (piece != nullptr) text = stpcpy(text, piece);
    }
    ++text;
    if (next == space.data() + 1) next = std::ranges::copy(own, next).out;
  });
  *next = nullptr;
  return space.data();
}

bool has_agent(char* const* environment) { return value_of(environment, kRingName) != nullptr; }

const char* remove_agent(char** environment, const char* library) {
  const char* ring = value_of(environment, kRingName);
  if (ring == nullptr) return nullptr;
  const std::span<char*> variables(environment, variables_of(environment).size());
  const bool by_shell = std::strncmp(environment[0], kSanitizerSetting, std::strlen(kSanitizerSetting)) != 0;
  const size_t name_size = std::strlen(kPreloadName);
  const size_t library_size = std::strlen(library);
  char** kept = environment;
  for (char* variable : variables.subspan(by_shell ? 0 : 1)) {
    if (std::strncmp(variable, kRingName, std::strlen(kRingName)) == 0) continue;
    if (std::strncmp(variable, kPreloadName, name_size) == 0 &&
        std::strncmp(variable + name_size, library, library_size) == 0) {
      if (!by_shell || variable[name_size + library_size] != ':') continue;
      // A shell keeps one variable of each name, so the program's own value is the rest of this one.
      variable += library_size + 1;
      std::copy_n(kPreloadName, name_size, variable);
    }
    *kept++ = variable;
  }
  std::fill(kept, environment + variables.size(), nullptr);
  return ring;
}

}  // namespace dwell::agent
