#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "record/push/http.h"

namespace dwell {

struct PushOptions {
  std::string url;  // The server's root, such as http://localhost:4040.
  std::string service;
  std::vector<std::string> labels;  // NAME=VALUE
  // The wait before the first retry, which then doubles.
  std::chrono::milliseconds first_retry_wait{500};
};

struct PushResult {
  int requests = 0;
  bool dated_now = false;  // The profile is older than a server accepts, so it was filed under the present time.
};

// Sends profiles to Grafana Pyroscope. Credentials come from the environment alone, and no message holds them.
class Pusher {
 public:
  // Checks the options and loads libcurl, but sends nothing. Throws Error.
  explicit Pusher(const PushOptions& options);

  // Needs a profile whose frames all have names. Throws Error once a part is refused, or its retries are used up.
  PushResult push(Profile profile);
  // Makes a push fail within about a second, now and from now on. Any thread may call it.
  void cancel() { cancelled_ = true; }

 private:
  std::string request_body(const std::string& profile_name, const std::string& pprof) const;
  void send(const std::string& body, int parts_sent);

  std::atomic<bool> cancelled_ = false;
  PushOptions options_;
  std::map<std::string, std::string> labels_;
  std::vector<std::string> secrets_;
  HttpClient client_;
};

}  // namespace dwell
