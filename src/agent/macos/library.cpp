// The inserted library. It gives the recorder each process's task port, and passes itself on to those that can take it.

#include <alloca.h>
#include <pthread.h>
#include <spawn.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "agent/macos/announce.h"
#include "agent/macos/entry/insertion.h"
#include "agent/macos/entry/obstacle.h"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration)

namespace dwell::agent {
namespace {

constinit Insertion insertion = {};

void announce() {
  const int error = errno;
  announce_task(insertion.mailbox + kMailboxPrefix.size());
  errno = error;
}

[[gnu::constructor]] void start_library() {
  if (!has_insertion(environ)) return;
  // Programs that set their title overwrite the strings of the environment.
  const Insertion copy = {strdup(environ[0]), strdup(environ[1])};
  environ = hide_insertion(environ);
  if (copy.library == nullptr || copy.mailbox == nullptr) return;
  insertion = copy;
  announce();
  pthread_atfork(nullptr, nullptr, announce);
}

// Calls `start` with the environment that the program at `path` is to have.
template <typename Start>
int with_library(const char* path, char* const* environment, Start start) {
  constexpr size_t kMostOnStack = 4096;
  const size_t size = room_to_insert(environment);
  if (insertion.library == nullptr || has_insertion(environment) || size > kMostOnStack ||
      access(insertion.library + kLibraryPrefix.size(), R_OK) != 0 || obstacle_in(path) != Obstacle::kNone) {
    return start(environment);
  }
  return start(insert(insertion, environment, {static_cast<char**>(alloca(size * sizeof(char*))), size}));
}

// The caller may ask for a slice that this library lacks.
bool chooses_processor(const posix_spawnattr_t* attributes) {
  int type = 0;
  return posix_spawnattr_getbinpref_np(attributes, 1, &type, nullptr) == 0 && type != 0;
}

// The other ways to run a program all end in one of these two. dyld leaves this library's own calls alone.
int execve_with_library(const char* path, char* const* arguments, char* const* environment) {
  return with_library(path, environment, [&](char* const* given) { return execve(path, arguments, given); });
}

int spawn_with_library(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                       const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  const auto start = [&](char* const* given) { return posix_spawn(pid, path, actions, attributes, arguments, given); };
  return chooses_processor(attributes) ? start(environment) : with_library(path, environment, start);
}

struct Interposition {
  const void* replacement;
  const void* original;
};

[[gnu::used, gnu::section("__DATA,__interpose")]] const Interposition kInterposed[] = {
    {reinterpret_cast<const void*>(execve_with_library), reinterpret_cast<const void*>(execve)},
    {reinterpret_cast<const void*>(spawn_with_library), reinterpret_cast<const void*>(posix_spawn)},
};

}  // namespace
}  // namespace dwell::agent
