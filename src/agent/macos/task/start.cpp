#include <pthread.h>

#include <cerrno>

#include "agent/macos/mode.h"
#include "agent/macos/task/announce.h"

namespace dwell::agent {
namespace {

constinit const char* recorders_port = nullptr;

void announce() {
  const int error = errno;
  announce_task(recorders_port);
  errno = error;
}

}  // namespace

void join_recording(const char* mailbox) {
  recorders_port = mailbox;
  announce();
  pthread_atfork(nullptr, nullptr, announce);
}

// The recorder learns of these from the kernel's count of CPU time.
void tell_of_unseen_program(const char* /*path*/) {}
void tell_of_child(pid_t /*child*/) {}

}  // namespace dwell::agent
