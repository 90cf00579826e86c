// system() and popen() start their shell from inside the C library, with the program's environment, out of the
// agent's reach. So the command is rewritten to start a second shell that has the agent.

#include <cstring>

#include "agent/linux/entry/program_entry.h"
#include "agent/linux/libc.h"
#include "agent/linux/process.h"

namespace dwell::agent {
namespace {

// The result is to be freed. It is null if the command is better left alone.
char* with_agent(const char* command) {
  // The kernel's limit on one argument is 128 KiB, and quoting may grow the command fourfold.
  constexpr size_t kLongestCommand = 30'000;
  if (command == nullptr || std::strlen(command) > kLongestCommand || !process.is_recording() || has_agent(environ) ||
      !process.can_pass_on_agent() || entry_for("/bin/sh") != wire::Entry::kAgent) {
    return nullptr;
  }
  char* const text =
      static_cast<char*>(std::malloc(4 * (std::strlen(command) + std::strlen(process.paths.library)) + 512));
  if (text == nullptr) return nullptr;
  char* end = text;
  const auto add = [&](const char* piece) { end = stpcpy(end, piece); };
  const auto add_quoted = [&](const char* word) {
    for (add("'"); *word != '\0'; ++word) {
      if (*word == '\'') add("'\\'");
      *end++ = *word;
    }
    add("'");
  };
  add(kPreloadName);
  add_quoted(process.paths.library);
  add("${LD_PRELOAD+\":$LD_PRELOAD\"} ");
  add(kRingName);
  add_quoted(process.paths.ring);
  add(" exec /bin/sh -c ");
  add_quoted(command);
  add(" sh");
  return text;
}

template <typename Run>
auto run_with_agent(const char* command, const Run& run) {
  char* const rewritten = with_agent(command);
  const auto result = run(rewritten != nullptr ? rewritten : command);
  std::free(rewritten);
  return result;
}

}  // namespace
}  // namespace dwell::agent

using namespace dwell::agent;

DWELL_INTERPOSE int system(const char* command) { return run_with_agent(command, libc().system); }

DWELL_INTERPOSE FILE* popen(const char* command, const char* mode) {
  return run_with_agent(command, [&](const char* chosen) { return libc().popen(chosen, mode); });
}
