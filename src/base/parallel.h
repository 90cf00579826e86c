#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>

namespace dwell {

// Hands out the numbers below `count`, each once.
class JobQueue {
 public:
  explicit JobQueue(size_t count) : count_(count) {}

  std::optional<size_t> take() {
    const size_t job = next_++;
    return job < count_ ? std::optional(job) : std::nullopt;
  }

 private:
  size_t count_;
  std::atomic<size_t> next_ = 0;
};

// Runs `worker` on this thread and on up to seven more, all sharing one queue. Rethrows a worker's exception.
void run_workers(size_t jobs, const std::function<void(JobQueue&)>& worker);

void parallel_for(size_t count, const std::function<void(size_t)>& job);

}  // namespace dwell
