#include "record/push/http.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include <algorithm>

#include "base/error.h"

namespace dwell {
namespace {

#ifdef __APPLE__
constexpr const char* kCurlLibrary = "libcurl.4.dylib";
#else
constexpr const char* kCurlLibrary = "libcurl.so.4";
#endif

constexpr long kConnectSeconds = 10;
constexpr long kRequestSeconds = 60;
constexpr size_t kMostReplyBytes = 4096;

class CurlLibrary {
  void* library_ = dlopen(kCurlLibrary, RTLD_NOW | RTLD_LOCAL);

  template <typename Function>
  Function find(const char* name) {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (function == nullptr) fail("pushing needs libcurl, which cannot be loaded: {}", dlerror());
    return reinterpret_cast<Function>(function);
  }

 public:
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define DWELL_CURL_FUNCTION(name) decltype(&::curl_##name) name = find<decltype(&::curl_##name)>("curl_" #name)
  DWELL_CURL_FUNCTION(easy_init);
  DWELL_CURL_FUNCTION(easy_setopt);
  DWELL_CURL_FUNCTION(easy_perform);
  DWELL_CURL_FUNCTION(easy_getinfo);
  DWELL_CURL_FUNCTION(easy_strerror);
  DWELL_CURL_FUNCTION(easy_cleanup);
  DWELL_CURL_FUNCTION(slist_append);
  DWELL_CURL_FUNCTION(slist_free_all);
#undef DWELL_CURL_FUNCTION
};

const CurlLibrary& curl() {
  static const CurlLibrary library;
  return library;
}

size_t keep_reply(char* bytes, size_t /*one*/, size_t size, void* data) {
  auto& text = *static_cast<std::string*>(data);
  text.append(bytes, std::min(size, kMostReplyBytes - text.size()));
  return size;
}

int check_cancelled(void* flag, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                    curl_off_t /*sent*/) {
  return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
}

}  // namespace

HttpClient::HttpClient(const std::string& url, const std::vector<std::string>& headers,
                       const std::atomic<bool>& cancelled)
    : handle_(curl().easy_init()) {
  if (handle_ == nullptr) fail("libcurl cannot start");
  for (const std::string& header : headers)
    headers_ = curl().slist_append(static_cast<curl_slist*>(headers_), header.c_str());
  const auto set = curl().easy_setopt;
  set(handle_, CURLOPT_URL, url.c_str());
  set(handle_, CURLOPT_HTTPHEADER, headers_);
  set(handle_, CURLOPT_USERAGENT, "dwell");
  set(handle_, CURLOPT_NOSIGNAL, 1L);
  set(handle_, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(handle_, CURLOPT_TIMEOUT, kRequestSeconds);
  set(handle_, CURLOPT_WRITEFUNCTION, keep_reply);
  set(handle_, CURLOPT_NOPROGRESS, 0L);
  set(handle_, CURLOPT_XFERINFOFUNCTION, check_cancelled);
  set(handle_, CURLOPT_XFERINFODATA, &cancelled);
}

HttpClient::~HttpClient() {
  curl().easy_cleanup(handle_);
  curl().slist_free_all(static_cast<curl_slist*>(headers_));
}

HttpReply HttpClient::post(const std::string& body) {
  HttpReply reply;
  curl().easy_setopt(handle_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl().easy_setopt(handle_, CURLOPT_POSTFIELDS, body.data());
  curl().easy_setopt(handle_, CURLOPT_WRITEDATA, &reply.text);
  if (const CURLcode result = curl().easy_perform(handle_); result != CURLE_OK)
    return {0, curl().easy_strerror(result)};
  curl_off_t retry_after = 0;
  curl().easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &reply.status);
  curl().easy_getinfo(handle_, CURLINFO_RETRY_AFTER, &retry_after);
  reply.retry_after_seconds = retry_after;
  return reply;
}

}  // namespace dwell
