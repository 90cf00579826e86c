#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/descriptor.h"

namespace dwell::test {

struct PushedRequest {
  std::string head;  // The request line and the headers.
  std::map<std::string, std::string> labels;
  std::string pprof;  // Inflated.
  int status = 200;
};

// An HTTP server on loopback that takes push.v1.PushRequest, and refuses what Pyroscope does by default.
class PyroscopeStandIn {
 public:
  PyroscopeStandIn();
  PyroscopeStandIn(const PyroscopeStandIn&) = delete;
  PyroscopeStandIn& operator=(const PyroscopeStandIn&) = delete;
  ~PyroscopeStandIn();

  const std::string& url() const { return url_; }
  // The next requests get these statuses, with their credentials quoted in the body. 0 hangs up.
  void answer_first(std::deque<int> statuses);
  std::vector<PushedRequest> requests();

 private:
  void serve(int connection);
  std::string objection_to(const PushedRequest& request);

  Descriptor listener_;
  Descriptor stop_reader_;
  Descriptor stop_writer_;
  std::string url_;
  std::mutex mutex_;
  std::deque<int> statuses_;
  std::vector<PushedRequest> requests_;
  std::thread thread_;
};

}  // namespace dwell::test
