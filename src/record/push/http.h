#pragma once

#include <atomic>
#include <string>
#include <vector>

namespace dwell {

struct HttpReply {
  long status = 0;   // 0 if there was no reply.
  std::string text;  // The start of the body, or why there was no reply.
  long retry_after_seconds = 0;
};

// Posts to one URL, over a connection that it keeps. Redirects are not followed.
// libcurl is loaded only here: linking it would load some thirty libraries at every start.
class HttpClient {
 public:
  // Throws Error if libcurl is not installed. Requests give up once `cancelled` is true.
  HttpClient(const std::string& url, const std::vector<std::string>& headers, const std::atomic<bool>& cancelled);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  HttpReply post(const std::string& body);

 private:
  void* handle_ = nullptr;
  void* headers_ = nullptr;
};

}  // namespace dwell
