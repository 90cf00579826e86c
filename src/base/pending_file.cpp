#include "base/pending_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>

namespace dwell {
namespace {

// A command writes one file at a time.
std::atomic<const char*> unfinished_file = nullptr;
std::atomic<pid_t> unfinished_files_owner = 0;

void remove_unfinished_file(int signal) {
  // A child has this handler between fork and exec.
  if (const char* path = unfinished_file; path != nullptr && getpid() == unfinished_files_owner) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_if_interrupted(const char* path) {
  unfinished_files_owner = getpid();
  unfinished_file = path;
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGXFSZ}) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      std::signal(signal, remove_unfinished_file);
    }
  }
}

void leave_if_interrupted(const char* path) { unfinished_file.compare_exchange_strong(path, nullptr); }

}  // namespace

PendingFile::~PendingFile() {
  if (!created_.empty()) unlink(created_.c_str());
  leave_if_interrupted(created_.c_str());
}

Descriptor PendingFile::create(const std::string& path) {
  // A signal must not come between making the file and learning to remove it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file) remove_if_interrupted((created_ = path).c_str());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return file;
}

Descriptor PendingFile::replace(const std::string& path) {
  struct stat earlier = {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) return Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (exists && access(path.c_str(), W_OK) != 0) return {};
  // Replace what a symbolic link points at, not the link.
  destination_ = exists ? std::filesystem::canonical(path).string() : path;
  Descriptor file = create(fmt::format("{}.{}.partial", destination_, getpid()));
  if (file && exists) fchmod(file.get(), earlier.st_mode & 0777);
  return file;
}

bool PendingFile::keep() {
  leave_if_interrupted(created_.c_str());
  if (!created_.empty() && !destination_.empty() && rename(created_.c_str(), destination_.c_str()) != 0) return false;
  created_.clear();
  return true;
}

}  // namespace dwell
