#include "base/parallel.h"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace dwell {

void run_workers(size_t jobs, const std::function<void(JobQueue&)>& worker) {
  if (jobs == 0) return;
  JobQueue queue(jobs);
  const size_t workers = std::min<size_t>({jobs, 8, std::thread::hardware_concurrency()});
  // With the default policy, a helper that cannot have a thread runs in get().
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < workers) helpers.push_back(std::async([&] { worker(queue); }));
  worker(queue);
  for (std::future<void>& helper : helpers) helper.get();
}

void parallel_for(size_t count, const std::function<void(size_t)>& job) {
  run_workers(count, [&](JobQueue& queue) {
    while (const std::optional<size_t> index = queue.take()) job(*index);
  });
}

}  // namespace dwell
