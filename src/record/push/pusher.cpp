// The request is push.v1.PushRequest, in the JSON form of the Connect protocol.

#include "record/push/pusher.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <thread>

#include "base/base64.h"
#include "base/error.h"
#include "base/gzip.h"
#include "base/json_writer.h"
#include "formats/pprof/parts.h"
#include "formats/scan.h"

namespace dwell {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""min;

// A server's defaults. The size is its burst limit: anything larger is refused on every try.
constexpr PprofLimits kServerLimits = {.bytes = 2 << 20, .samples = 16'000, .depth = 1000};
constexpr auto kOldestAccepted = 55min;
constexpr auto kNewestAccepted = 5min;
// Of its 30 labels, these are left beside dwell's own and those that the server makes from samples.
constexpr size_t kMostUserLabels = 20;

constexpr int kPushAttempts = 5;
constexpr auto kLongestRetryWait = 30s;
constexpr std::string_view kPushPath = "/push.v1.PusherService/Push";

std::string push_endpoint(std::string_view url) {
  std::string_view rest = url;
  const bool is_http = consume(rest, "http://") || consume(rest, "https://");
  // These messages leave the URL out, as it may hold a secret.
  if (contains(url, "@")) fail("the URL may not hold credentials; put them in DWELL_PUSH_USER and DWELL_PUSH_PASSWORD");
  if (!is_http || rest.empty() || rest.find_first_of("?# ") != std::string_view::npos) {
    fail("the URL must be the server's root, like http://localhost:4040");
  }
  consume_end(url, "/");
  consume_end(url, kPushPath);
  return std::string(url).append(kPushPath);
}

std::map<std::string, std::string> push_labels(const PushOptions& options) {
  if (options.service.empty()) fail("the service needs a name");
  if (options.labels.size() > kMostUserLabels) fail("there are over {} labels, which is the limit", kMostUserLabels);
  // Otherwise the server takes allocations to be running totals, and subtracts the last profile from each.
  std::map<std::string, std::string> labels = {{"service_name", options.service}, {"__delta__", "false"}};
  for (const std::string& label : options.labels) {
    std::string_view value = label;
    const std::string_view name = take_until(value, "=");
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || value.empty() || is_digit(name.front()) || name.starts_with("__") ||
        !std::ranges::all_of(name, is_plain)) {
      fail("the label {} is not NAME=VALUE, with a name of letters, digits and underscores", excerpt(label));
    }
    if (!labels.emplace(name, value).second) fail("the label {} is given twice", name);
  }
  return labels;
}

std::string header_value_from(const char* variable) {
  const char* set = std::getenv(variable);
  const std::string_view value = trim(set != nullptr ? set : "");
  if (std::ranges::any_of(value, [](unsigned char c) { return std::iscntrl(c) != 0; }))
    fail("{} holds a control character", variable);
  return std::string(value);
}

std::vector<std::string> push_headers(std::vector<std::string>& secrets) {
  std::vector<std::string> headers = {"Content-Type: application/json", "Expect:"};
  const std::string tenant = header_value_from("DWELL_PUSH_TENANT");
  const std::string token = header_value_from("DWELL_PUSH_TOKEN");
  const std::string user = header_value_from("DWELL_PUSH_USER");
  const std::string password = header_value_from("DWELL_PUSH_PASSWORD");
  const std::string basic = user.empty() && password.empty() ? "" : base64(user + ":" + password);
  if (!token.empty() && !basic.empty()) fail("set either DWELL_PUSH_TOKEN, or DWELL_PUSH_USER and DWELL_PUSH_PASSWORD");
  if (!tenant.empty()) headers.push_back("X-Scope-OrgID: " + tenant);
  if (!token.empty()) headers.push_back("Authorization: Bearer " + token);
  if (!basic.empty()) headers.push_back("Authorization: Basic " + basic);
  secrets = {token, basic, password};
  std::erase(secrets, "");
  return headers;
}

// Gives the metrics the names under which Grafana looks for them, and returns the profile's.
std::string name_for_server(Profile& profile) {
  for (Metric& metric : profile.metrics) {
    std::ranges::replace_if(metric.name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (metric.name == "bytes") metric.name = "alloc_space";
  }
  const Metric& shown = profile.metrics[profile.metric];
  return shown.unit == Unit::kBytes ? "memory" : shown.name == "wall" ? "wall" : "process_cpu";
}

}  // namespace

Pusher::Pusher(const PushOptions& options)
    : options_(options),
      labels_(push_labels(options)),
      client_(push_endpoint(options.url), push_headers(secrets_), cancelled_) {}

PushResult Pusher::push(Profile profile) {
  PushResult result;
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const std::chrono::nanoseconds start(profile.recording.start_unix_ns);
  if (start < now - kOldestAccepted || start > now + kNewestAccepted) {
    result.dated_now = start.count() != 0;
    profile.recording.start_unix_ns = now.count();
  }
  profile.recording.notes.clear();
  const std::string name = name_for_server(profile);
  encode_pprof(profile, kServerLimits,
               [&](const std::string& pprof) { send(request_body(name, pprof), result.requests++); });
  return result;
}

std::string Pusher::request_body(const std::string& profile_name, const std::string& pprof) const {
  Output out;
  JsonWriter json(out);
  json.begin_object().key("series").begin_array().begin_object().key("labels").begin_array();
  json.begin_object().field("name", "__name__").field("value", profile_name).end_object();
  for (const auto& [name, value] : labels_) json.begin_object().field("name", name).field("value", value).end_object();
  json.end_array().key("samples").begin_array().begin_object().field("rawProfile", base64(gzip(pprof))).end_object();
  json.end_array().end_object().end_array().end_object();
  return out.text();
}

void Pusher::send(const std::string& body, int parts_sent) {
  HttpReply reply;
  std::chrono::milliseconds wait = options_.first_retry_wait;
  for (int attempt = 1;; ++attempt, wait *= 2) {
    reply = client_.post(body);
    if (reply.status / 100 == 2) return;
    const bool may_pass = reply.status == 0 || reply.status == 429 || reply.status >= 500;
    if (!may_pass || attempt == kPushAttempts || cancelled_) break;
    const auto asked = std::min(std::chrono::seconds(reply.retry_after_seconds), kLongestRetryWait);
    const auto until = std::chrono::steady_clock::now() + std::max<std::chrono::milliseconds>(wait, asked);
    while (!cancelled_ && std::chrono::steady_clock::now() < until) std::this_thread::sleep_for(10ms);
  }

  // A proxy may quote the request's headers.
  const bool has_secret =
      std::ranges::any_of(secrets_, [&](const std::string& secret) { return contains(reply.text, secret); });
  std::string cause(has_secret ? "(its text is left out, as it holds a credential)"
                               : first_line(trim_start(reply.text)).substr(0, 300));
  if (reply.status != 0) cause = fmt::format("the server answered {} {}", reply.status, cause);
  if (reply.status == 401 || reply.status == 403) {
    cause += "; check DWELL_PUSH_TOKEN, or DWELL_PUSH_USER and DWELL_PUSH_PASSWORD, and DWELL_PUSH_TENANT";
  }
  fail("cannot push to {}{}: {}", options_.url, parts_sent > 0 ? fmt::format(" after part {} arrived", parts_sent) : "",
       cause);
}

}  // namespace dwell
