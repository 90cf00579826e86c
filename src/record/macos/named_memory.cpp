#include "record/macos/named_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <csignal>
#include <random>

#include "base/error.h"
#include "base/subprocess.h"

namespace dwell {
namespace {

[[noreturn]] void remove_when_cut(int lifeline, const char* name) {
  // Out of reach of what is sent to dwell's group.
  setsid();
  for (char byte = 0; read(lifeline, &byte, 1) != 0;) continue;
  shm_unlink(name);
  _exit(0);
}

}  // namespace

// macOS allows 31 characters.
NamedMemory::NamedMemory() : name_(fmt::format("/dwell.{}.{:x}", getpid(), std::random_device()())) {
  std::array<int, 2> ends = {};
  if (pipe(ends.data()) != 0) fail_errno("cannot make a pipe");
  const Descriptor far_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  fcntl(lifeline_.get(), F_SETFD, FD_CLOEXEC);

  // The child must not run dwell's handlers.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  remover_ = fork();
  if (remover_ == 0) {
    lifeline_ = {};
    remove_when_cut(far_end.get(), name_.c_str());
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (remover_ < 0) fail_errno("cannot start a process");
  memory_ = Descriptor(shm_open(name_.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600));
}

NamedMemory::~NamedMemory() {
  lifeline_ = {};
  wait_for_exit(remover_);
}

}  // namespace dwell
