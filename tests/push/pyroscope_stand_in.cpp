#include "push/pyroscope_stand_in.h"

#include <arpa/inet.h>
#include <poll.h>
#include <simdjson.h>
#include <sys/socket.h>

#include <array>
#include <chrono>

#include "base/error.h"
#include "formats/helpers.h"
#include "formats/scan.h"

namespace dwell::test {
namespace {

// The head and the body. Nothing if the client hangs up first.
std::optional<std::pair<std::string, std::string>> receive_request(int connection) {
  std::string bytes;
  std::array<char, 1 << 16> block = {};
  for (ssize_t count = 0; (count = read(connection, block.data(), block.size())) > 0;) {
    bytes.append(block.data(), count);
    std::string_view body = bytes;
    const std::string_view head = take_until(body, "\r\n\r\n");
    std::string_view length = head;
    take_until(length, "Content-Length: ");
    if (parse_count(take_word(length)) == body.size()) return std::pair(std::string(head) + "\r\n", std::string(body));
  }
  return std::nullopt;
}

}  // namespace

PyroscopeStandIn::PyroscopeStandIn() : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  std::array<int, 2> ends = {};
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 8) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0 || pipe(ends.data()) != 0) {
    fail_errno("cannot listen on loopback");
  }
  stop_reader_ = Descriptor(ends[0]);
  stop_writer_ = Descriptor(ends[1]);
  url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread([this] {
    std::array<pollfd, 2> watched = {{{listener_.get(), POLLIN, 0}, {stop_reader_.get(), POLLIN, 0}}};
    while (poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents == 0) {
      serve(Descriptor(accept(listener_.get(), nullptr, nullptr)).get());
    }
  });
}

PyroscopeStandIn::~PyroscopeStandIn() {
  std::ignore = write(stop_writer_.get(), "x", 1);
  thread_.join();
}

void PyroscopeStandIn::answer_first(std::deque<int> statuses) {
  const std::lock_guard lock(mutex_);
  statuses_ = std::move(statuses);
}

std::vector<PushedRequest> PyroscopeStandIn::requests() {
  const std::lock_guard lock(mutex_);
  return requests_;
}

std::string PyroscopeStandIn::objection_to(const PushedRequest& request) {
  if (!request.head.starts_with("POST /push.v1.PusherService/Push HTTP/1.1\r\n")) return "no such method";
  if (!contains(request.head, "Content-Type: application/json\r\n")) return "wrong content type";
  if (!request.labels.contains("__name__") || request.labels.size() > 30) return "bad labels";
  if (request.pprof.size() > 2 << 20) return "over the burst size";
  const Sandbox sandbox;
  sandbox.write("part", request.pprof);
  const Profile profile = read_profile(sandbox.path("part"));
  if (profile.samples.size() > 16'000) return "too many samples";
  if (std::ranges::any_of(profile.metrics, [](const Metric& metric) { return contains(metric.name, "-"); }))
    return "sample type contains -";
  const auto age =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(profile.recording.start_unix_ns);
  if (age > std::chrono::hours(1) || age < -std::chrono::minutes(10)) return "outside the ingestion window";
  return "";
}

void PyroscopeStandIn::serve(int connection) {
  const auto received = receive_request(connection);
  if (!received) return;
  PushedRequest request = {received->first};
  simdjson::dom::parser parser;
  const simdjson::dom::element series = parser.parse(received->second)["series"].at(0);
  for (const simdjson::dom::element label : series["labels"].get_array()) {
    request.labels[std::string(label["name"].get_string().value())] = label["value"].get_string().value();
  }
  const Sandbox sandbox;
  sandbox.write("raw", series["samples"].at(0)["rawProfile"].get_string().value());
  request.pprof = sandbox.check("base64 --decode < raw | gzip -dc");

  std::string text = objection_to(request);
  const std::lock_guard lock(mutex_);
  if (!text.empty()) {
    request.status = 400;
  } else if (!statuses_.empty()) {
    request.status = statuses_.front();
    statuses_.pop_front();
    std::string_view credentials = request.head;
    take_until(credentials, "Authorization: ");
    text = fmt::format("refused {}", first_line(credentials));
  }
  requests_.push_back(request);
  if (request.status == 0) return;
  const std::string reply =
      fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nLocation: /elsewhere\r\nContent-Length: {}\r\n\r\n{}",
                  request.status, text.size(), text);
  std::ignore = send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace dwell::test
