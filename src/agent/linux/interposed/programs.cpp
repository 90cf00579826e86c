// The program's calls that run other programs. Each child gets the agent if it can take it, whatever its environment.
// All of this may run in a child of vfork, so it allocates nothing.

#include <alloca.h>
#include <fcntl.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdarg>

#include "agent/linux/entry/program_entry.h"
#include "agent/linux/kernel.h"
#include "agent/linux/libc.h"
#include "agent/linux/process.h"
#include "agent/linux/thread_pool.h"
#include "agent/linux/trap_signal.h"

namespace dwell::agent {
namespace {

using wire::Entry;

// The file that execvp() would run, in `buffer` if need be.
const char* search_path(const char* name, std::span<char> buffer) {
  if (std::strchr(name, '/') != nullptr) return name;
  const char* folders = std::getenv("PATH");
  for (const char* folder = folders != nullptr ? folders : "/bin:/usr/bin";; ++folder) {
    const size_t length = std::strcspn(folder, ":");
    if (length + std::strlen(name) + 2 <= buffer.size()) {
      char* end = std::copy_n(folder, length, buffer.data());
      if (length != 0) *end++ = '/';
      stpcpy(end, name);
      if (kernel(SYS_faccessat, AT_FDCWD, buffer.data(), X_OK) == 0) return buffer.data();
    }
    folder += length;
    if (*folder == '\0') return "";
  }
}

// A path for `name` as seen from the descriptor `folder`, or for the descriptor itself.
const char* path_at(int folder, const char* name, std::span<char> buffer) {
  if (folder == AT_FDCWD || *name == '/' || std::strlen(name) + 32 > buffer.size()) return name;
  char* end = stpcpy(buffer.data(), "/proc/self/fd/");
  end = std::to_chars(end, end + 12, folder).ptr;
  if (*name != '\0') *end++ = '/';
  stpcpy(end, name);
  return buffer.data();
}

using PathBuffer = std::array<char, 1024>;

// Calls `run` with the child's entry, if it is to be sampled, and its environment.
template <typename Run>
int with_environment(const char* path, char* const* environment, const Run& run) {
  std::optional<Entry> entry = process.is_recording() && !has_agent(environment) ? entry_for(path) : std::nullopt;
  if (entry == Entry::kAgent && !process.can_pass_on_agent()) entry = Entry::kOutside;
  if (entry != Entry::kAgent) return run(entry, environment);
  const size_t words = words_to_add_agent(environment, process.paths);
  return run(entry, add_agent(environment, process.paths, {static_cast<char**>(alloca(words * sizeof(char*))), words}));
}

template <typename Exec>
int replace_program(const char* path, char* const* environment, const Exec& exec) {
  // A signal that is still on its way would kill the new program.
  ThreadSampler* thread = current_thread();
  const int result = with_environment(path, environment, [&](std::optional<Entry> entry, char* const* chosen) {
    if (thread != nullptr) thread->report(false);
    if (thread != nullptr) thread->pause();
    if (entry) {
      const int64_t sampled = thread != nullptr ? read_clock(CLOCK_THREAD_CPUTIME_ID) : 0;
      process.announce_child({static_cast<int>(kernel(SYS_getpid)), *entry, sampled}, path);
    }
    const RealTrapState real_state;
    return exec(chosen);
  });
  if (thread != nullptr) thread->resume();
  return result;
}

template <typename Spawn>
int spawn_program(pid_t* pid, const char* path, char* const* environment, const Spawn& spawn) {
  return with_environment(path, environment, [&](std::optional<Entry> entry, char* const* chosen) {
    pid_t child = 0;
    const int error = spawn(&child, chosen);
    if (error != 0) return error;
    // With no entry, a file action has changed the folder from which the path is seen.
    if (process.is_recording() && !has_agent(environment)) {
      process.announce_child({child, entry.value_or(Entry::kOutside), 0}, path);
    }
    if (pid != nullptr) *pid = child;
    return 0;
  });
}

// Calls `exec` with the variable arguments as an array, and with what follows their null still to be read.
template <typename Exec>
int with_argument_list(const char* first, va_list& rest, const Exec& exec) {
  va_list counting;
  va_copy(counting, rest);
  size_t count = 1;
  for (const char* argument = first; argument != nullptr; argument = va_arg(counting, char*)) ++count;
  va_end(counting);
  auto** arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, char*);
  const int result = exec(arguments);
  va_end(rest);
  return result;
}

int exec_file(const char* path, char* const* arguments, char* const* environment) {
  return replace_program(path, environment,
                         [&](char* const* chosen) { return libc().execve(path, arguments, chosen); });
}

int exec_on_path(const char* name, char* const* arguments, char* const* environment) {
  PathBuffer buffer;
  return replace_program(search_path(name, buffer), environment,
                         [&](char* const* chosen) { return libc().execvpe(name, arguments, chosen); });
}

}  // namespace
}  // namespace dwell::agent

using namespace dwell::agent;

DWELL_INTERPOSE int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
  return exec_file(path, arguments, environment);
}

DWELL_INTERPOSE int execv(const char* path, char* const* arguments) noexcept {
  return exec_file(path, arguments, environ);
}

DWELL_INTERPOSE int execvpe(const char* name, char* const* arguments, char* const* environment) noexcept {
  return exec_on_path(name, arguments, environment);
}

DWELL_INTERPOSE int execvp(const char* name, char* const* arguments) noexcept {
  return exec_on_path(name, arguments, environ);
}

DWELL_INTERPOSE int execl(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  return with_argument_list(first, rest, [&](char** arguments) { return exec_file(path, arguments, environ); });
}

DWELL_INTERPOSE int execle(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  return with_argument_list(first, rest,
                            [&](char** arguments) { return exec_file(path, arguments, va_arg(rest, char**)); });
}

DWELL_INTERPOSE int execlp(const char* name, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  return with_argument_list(first, rest, [&](char** arguments) { return exec_on_path(name, arguments, environ); });
}

DWELL_INTERPOSE int execveat(int folder, const char* name, char* const* arguments, char* const* environment,
                             int flags) noexcept {
  PathBuffer buffer;
  return replace_program(path_at(folder, name, buffer), environment,
                         [&](char* const* chosen) { return libc().execveat(folder, name, arguments, chosen, flags); });
}

DWELL_INTERPOSE int fexecve(int fd, char* const* arguments, char* const* environment) noexcept {
  PathBuffer buffer;
  return replace_program(path_at(fd, "", buffer), environment,
                         [&](char* const* chosen) { return libc().fexecve(fd, arguments, chosen); });
}

DWELL_INTERPOSE int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                                const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return spawn_program(pid, path, environment, [&](pid_t* child, char* const* chosen) {
    return libc().posix_spawn(child, path, actions, attributes, arguments, chosen);
  });
}

DWELL_INTERPOSE int posix_spawnp(pid_t* pid, const char* name, const posix_spawn_file_actions_t* actions,
                                 const posix_spawnattr_t* attributes, char* const* arguments,
                                 char* const* environment) {
  PathBuffer buffer;
  return spawn_program(pid, search_path(name, buffer), environment, [&](pid_t* child, char* const* chosen) {
    return libc().posix_spawnp(child, name, actions, attributes, arguments, chosen);
  });
}
