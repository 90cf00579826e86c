#include "mach/macos/libsystem.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>

#include "mach/macos/images.h"

namespace fake {
namespace {

// The two systems agree on these, for the arguments that they are given here. The last are the stand-in kernel's.
const std::set<std::string> kAlike = {"access",
                                      "aligned_alloc",
                                      "bzero",
                                      "calloc",
                                      "close",
                                      "environ",
                                      "execve",
                                      "free",
                                      "getpagesize",
                                      "getpid",
                                      "kill",
                                      "malloc",
                                      "memchr",
                                      "memcmp",
                                      "memcpy",
                                      "memmove",
                                      "memset",
                                      "mprotect",
                                      "munmap",
                                      "posix_memalign",
                                      "pread",
                                      "pthread_getspecific",
                                      "pthread_self",
                                      "pthread_setspecific",
                                      "realloc",
                                      "shm_open",
                                      "strcmp",
                                      "strcspn",
                                      "strdup",
                                      "strlen",
                                      "strncmp",
                                      "strspn",
                                      "valloc",
                                      "__stack_chk_fail",
                                      "bootstrap_look_up",
                                      "bootstrap_port",
                                      "csops",
                                      "mach_msg",
                                      "mach_msg_destroy",
                                      "mach_port_deallocate",
                                      "mach_task_self_",
                                      "task_info",
                                      "thread_switch",
                                      "vm_read_overwrite",
                                      "vm_remap"};

int open_file(const char* path, int flags) {
  constexpr int kNonBlocking = 4, kCloseOnExec = 0x1000000;
  if ((flags & ~(kNonBlocking | kCloseOnExec)) != O_RDONLY) report_misuse("unknown flags for open");
  return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

// Only its mode, time and size are given.
template <typename File, int (*kCall)(File, struct stat*)>
int file_status(File file, Word address) {
  struct stat status = {};
  const int result = kCall(file, &status);
  at<uint16_t>(address + 4) = status.st_mode;
  at<timespec>(address + 48) = status.st_mtim;
  at<int64_t>(address + 96) = status.st_size;
  return result;
}

void* map_memory(void* address, size_t size, int access, int flags, int fd, off_t offset) {
  constexpr int kAnonymous = 0x1000;
  const int more = (flags & kAnonymous) != 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0;
  return mmap(address, size, access, (flags & ~kAnonymous) | more, fd, offset);
}

// As there, in whole microseconds.
Word read_clock(int clock) {
  constexpr int kMonotonic = 6, kThreadCpu = 16;
  if (clock != kMonotonic && clock != kThreadCpu) report_misuse("an unknown clock");
  timespec time = {};
  clock_gettime(clock == kMonotonic ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec / 1000 * 1000;
}

int create_key(Word* key, void (*destructor)(void*)) {
  pthread_key_t narrow = 0;
  const int error = pthread_key_create(&narrow, destructor);
  *key = narrow;
  return error;
}

// Its top, and its size.
std::pair<char*, size_t> stack_of(pthread_t thread) {
  pthread_attr_t attributes;
  void* bottom = nullptr;
  size_t size = 0;
  pthread_getattr_np(thread, &attributes);
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return {static_cast<char*>(bottom) + size, size};
}

int spawn(pid_t* pid, const char* path, const void* /*actions*/, const void* /*attributes*/, char* const* arguments,
          char* const* environment) {
  *pid = _Fork();
  if (*pid == 0) _exit(execve(path, arguments, environment));
  return 0;
}

template <typename T>
Word address_of(T* thing) {
  return reinterpret_cast<Word>(thing);
}

const Word kStackGuard = 0x5a17'c0de'0000'7e00;

const std::map<std::string, Word> kDifferent = {
    {"__bzero", address_of(+[](void* bytes, size_t size) { std::memset(bytes, 0, size); })},
    {"__error", address_of(+[] { return &errno; })},
    {"__stack_chk_guard", address_of(&kStackGuard)},
    {"clock_gettime_nsec_np", address_of(read_clock)},
    {"fstat$INODE64", address_of(file_status<int, fstat>)},
    {"mmap", address_of(map_memory)},
    {"open", address_of(open_file)},
    {"posix_spawn", address_of(spawn)},
    {"posix_spawnattr_getbinpref_np", address_of(+[] { return EINVAL; })},
    {"pthread_atfork", address_of(pthread_atfork)},
    {"pthread_get_stackaddr_np", address_of(+[](pthread_t thread) { return stack_of(thread).first; })},
    {"pthread_get_stacksize_np", address_of(+[](pthread_t thread) { return stack_of(thread).second; })},
    {"pthread_getname_np", address_of(pthread_getname_np)},
    {"pthread_key_create", address_of(create_key)},
    {"pthread_threadid_np", address_of(+[](pthread_t /*self*/, Word* id) { return *id = gettid(), 0; })},
    {"realpath$DARWIN_EXTSN", address_of(realpath)},
    {"stat$INODE64", address_of(file_status<const char*, stat>)},
    {"sys_icache_invalidate", address_of(+[] {})},
    // For tests/programs/mach/libmalloc.c: a way to the allocator that nothing interposes.
    {"raw_realloc", address_of(+[](void* block, size_t size) { return std::realloc(block, size); })},
};

}  // namespace

Word libsystem_symbol(const std::string& name) {
  if (const auto found = kDifferent.find(name); found != kDifferent.end()) return found->second;
  return kAlike.contains(name) ? address_of(dlsym(RTLD_DEFAULT, name.c_str())) : 0;
}

}  // namespace fake
