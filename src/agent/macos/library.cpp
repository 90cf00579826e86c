// What both inserted libraries do: start their mode, and pass themselves on to the programs that can take them.

#include <alloca.h>
#include <spawn.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "agent/macos/entry/insertion.h"
#include "agent/macos/entry/obstacle.h"
#include "agent/macos/interposition.h"
#include "agent/macos/mode.h"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration)

namespace dwell::agent {
namespace {

constinit Insertion insertion = {};

[[gnu::constructor]] void start_library() {
  if (!has_insertion(environ)) return;
  // Programs that set their title overwrite the strings of the environment.
  const Insertion copy = {strdup(environ[0]), strdup(environ[1])};
  environ = hide_insertion(environ);
  if (copy.library == nullptr || copy.mailbox == nullptr) return;
  insertion = copy;
  const int error = errno;
  join_recording(insertion.mailbox + kMailboxPrefix.size());
  errno = error;
}

// Calls `start` with the environment that the program at `path` is to have.
template <typename Start>
int with_library(const char* path, char* const* environment, bool may_fit, Start start) {
  constexpr size_t kMostOnStack = 4096;
  const size_t size = room_to_insert(environment);
  if (may_fit && insertion.library != nullptr && !has_insertion(environment) && size <= kMostOnStack &&
      access(insertion.library + kLibraryPrefix.size(), R_OK) == 0 && obstacle_in(path) == Obstacle::kNone) {
    return start(insert(insertion, environment, {static_cast<char**>(alloca(size * sizeof(char*))), size}));
  }
  // A search of PATH tries files that are not there.
  if (access(path, X_OK) == 0) tell_of_unseen_program(path);
  return start(environment);
}

// The caller may ask for a slice that this library lacks.
bool chooses_processor(const posix_spawnattr_t* attributes) {
  int type = 0;
  return posix_spawnattr_getbinpref_np(attributes, 1, &type, nullptr) == 0 && type != 0;
}

// The other ways to run a program all end in one of these two.
int execve_with_library(const char* path, char* const* arguments, char* const* environment) {
  return with_library(path, environment, true, [&](char* const* given) { return execve(path, arguments, given); });
}

int spawn_with_library(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                       const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  pid_t unwanted = 0;
  if (pid == nullptr) pid = &unwanted;
  const int error = with_library(path, environment, !chooses_processor(attributes), [&](char* const* given) {
    return posix_spawn(pid, path, actions, attributes, arguments, given);
  });
  if (error == 0) tell_of_child(*pid);
  return error;
}

DWELL_INTERPOSITIONS kProgramStarters[] = {DWELL_REPLACE(execve, execve_with_library),
                                           DWELL_REPLACE(posix_spawn, spawn_with_library)};

}  // namespace
}  // namespace dwell::agent
