#include "record/linux/short_transfer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/time.h>

#include <climits>
#include <csignal>

#include "record/clock.h"
#include "record/linux/proc.h"

namespace dwell {
namespace {

template <typename T>
bool read_remote(int tid, const void* address, T* values, size_t count = 1) {
  const iovec local = {values, sizeof(T) * count};
  const iovec remote = {const_cast<void*>(address), local.iov_len};
  return process_vm_readv(tid, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(local.iov_len);
}

uint64_t socket_flags(const StoppedCall& call) {
  if (call.number == SYS_sendto || call.number == SYS_recvfrom) return call.arguments[3];
  return call.number == SYS_sendmsg ? call.arguments[2] : 0;
}

}  // namespace

std::unique_ptr<ShortTransfer> ShortTransfer::of(int pid, int tid, const StoppedCall& call) {
  if (call.result <= 0) return nullptr;
  auto transfer = std::make_unique<ShortTransfer>();
  transfer->tid_ = tid;
  if (!transfer->read_buffers(call)) return nullptr;
  transfer->consume(call.result);
  return !transfer->rest_.empty() && transfer->open_file(pid, call) ? std::move(transfer) : nullptr;
}

bool ShortTransfer::read_buffers(const StoppedCall& call) {
  msghdr message = {.msg_iov = reinterpret_cast<iovec*>(call.arguments[1]), .msg_iovlen = call.arguments[2]};
  writes_ = call.number != SYS_read && call.number != SYS_recvfrom && call.number != SYS_getrandom;
  switch (call.number) {
    case SYS_getrandom:
      rest_ = {{reinterpret_cast<void*>(call.arguments[0]), call.arguments[1]}};
      return true;
    case SYS_read:
    case SYS_recvfrom:
    case SYS_write:
    case SYS_sendto:
      rest_ = {{reinterpret_cast<void*>(call.arguments[1]), call.arguments[2]}};
      return true;
    case SYS_sendmsg:
      if (!read_remote(tid_, reinterpret_cast<void*>(call.arguments[1]), &message)) return false;
      [[fallthrough]];
    case SYS_writev: {
      std::vector<iovec> buffers(std::min<size_t>(message.msg_iovlen, IOV_MAX));
      if (!read_remote(tid_, message.msg_iov, buffers.data(), buffers.size())) return false;
      rest_.assign(buffers.begin(), buffers.end());
      return true;
    }
    default:
      return false;
  }
}

bool ShortTransfer::open_file(int pid, const StoppedCall& call) {
  if (call.number == SYS_getrandom) {
    file_ = Descriptor(open("/dev/urandom", O_RDONLY | O_CLOEXEC));
    return static_cast<bool>(file_);
  }
  const Descriptor process(syscall(SYS_pidfd_open, pid, 0));
  file_ = Descriptor(syscall(SYS_pidfd_getfd, process.get(), call.arguments[0], 0));
  struct stat status = {};
  if (fstat(file_.get(), &status) != 0 || (fcntl(file_.get(), F_GETFL) & O_NONBLOCK) != 0) return false;

  is_socket_ = S_ISSOCK(status.st_mode);
  if (is_socket_) {
    int type = 0;
    timeval timeout = {};
    socklen_t size = sizeof type;
    getsockopt(file_.get(), SOL_SOCKET, SO_TYPE, &type, &size);
    size = sizeof timeout;
    getsockopt(file_.get(), SOL_SOCKET, writes_ ? SO_SNDTIMEO : SO_RCVTIMEO, &timeout, &size);
    if (timerisset(&timeout)) deadline_ns_ = now_ns() + timeout.tv_sec * kSecond + timeout.tv_usec * 1000;
    const uint64_t flags = socket_flags(call) & (MSG_DONTWAIT | MSG_WAITALL | MSG_PEEK | MSG_OOB | MSG_ZEROCOPY);
    return type == SOCK_STREAM && flags == (writes_ ? 0 : MSG_WAITALL);
  }
  // Regular files are not cut short. Of reads, only those of /dev/zero and its kin promise every byte.
  if (S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR) return minor(status.st_rdev) <= 9;
  constexpr dev_t kPtyMaster = TTYAUX_MAJOR << 8 | 2;  // Opening it again would make a new terminal.
  if (!writes_ || !(S_ISFIFO(status.st_mode) || (isatty(file_.get()) != 0 && status.st_rdev != kPtyMaster)))
    return false;
  file_ = Descriptor(
      open(fmt::format("/proc/self/fd/{}", file_.get()).c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  return static_cast<bool>(file_);
}

void ShortTransfer::consume(size_t count) {
  result_ += count;
  for (; !rest_.empty() && count >= rest_.front().iov_len; rest_.pop_front()) count -= rest_.front().iov_len;
  if (!rest_.empty())
    rest_.front() = {static_cast<char*>(rest_.front().iov_base) + count, rest_.front().iov_len - count};
}

ssize_t ShortTransfer::move_some() {
  std::vector<char> bytes(std::min<size_t>(rest_.front().iov_len, 1 << 18));
  if (writes_) {
    if (!read_remote(tid_, rest_.front().iov_base, bytes.data(), bytes.size())) return 0;
    return is_socket_ ? send(file_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                      : write(file_.get(), bytes.data(), bytes.size());
  }
  const ssize_t count = is_socket_ ? recv(file_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT)
                                   : read(file_.get(), bytes.data(), bytes.size());
  if (count <= 0) return count;
  const iovec local = {bytes.data(), static_cast<size_t>(count)};
  return process_vm_writev(tid_, &local, 1, &rest_.front(), 1, 0);
}

// One that would have ended the call.
bool ShortTransfer::has_signal() const {
  const std::string status = read_proc(tid_, "status");
  const auto signals = [&](const char* name) { return status_field(status, name, 16).value_or(0); };
  uint64_t ignored = 0;
  for (const int signal : {SIGCHLD, SIGURG, SIGWINCH, SIGCONT}) ignored |= uint64_t{1} << (signal - 1);
  ignored = (ignored & ~signals("SigCgt")) | signals("SigIgn") | signals("SigBlk");
  return status.empty() || ((signals("SigPnd") | signals("ShdPnd")) & ~ignored) != 0;
}

bool ShortTransfer::advance(ThreadStop& stop) {
  // The kernel moves no more than this in one call.
  constexpr long kLargestTransfer = 0x7ffff000;
  while (!rest_.empty() && result_ < kLargestTransfer) {
    const ssize_t count = move_some();
    if (count <= 0) return count < 0 && errno == EAGAIN && now_ns() < deadline_ns_ && !has_signal();
    consume(count);
    stop.set_result(result_);
  }
  return false;
}

}  // namespace dwell
