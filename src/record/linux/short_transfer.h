#pragma once

#include <sys/uio.h>

#include <deque>

#include "base/descriptor.h"
#include "record/linux/thread_stop.h"

namespace dwell {

// A stop makes a blocking write return early, with only part of its bytes written, as a signal would. dwell then moves
// the rest itself, through the program's own descriptor, while the thread stays stopped as it would have stayed
// blocked. The call's result is kept up to date, so it is true whenever dwell lets go.
class ShortTransfer {
 public:
  // Null unless `call` would have gone on.
  static std::unique_ptr<ShortTransfer> of(int pid, int tid, const StoppedCall& call);

  // Moves what can be moved without blocking. False once the thread should resume.
  bool advance(ThreadStop& stop);

 private:
  bool read_buffers(const StoppedCall& call);
  bool open_file(int pid, const StoppedCall& call);
  ssize_t move_some();
  void consume(size_t count);
  bool has_signal() const;

  int tid_ = 0;
  bool writes_ = false;
  bool is_socket_ = false;
  Descriptor file_;
  std::deque<iovec> rest_;
  long result_ = 0;
  int64_t deadline_ns_ = INT64_MAX;
};

}  // namespace dwell
