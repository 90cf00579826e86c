#include "formats/write.h"

#include <array>

#include "base/error.h"
#include "formats/writers.h"

namespace dwell {
namespace {

struct Writer {
  std::string_view format;
  void (*write)(const Profile&, Output&);
};

constexpr std::array kWriters = {
    Writer{"folded", write_folded},         Writer{"pprof", write_pprof},     Writer{"callgrind", write_callgrind},
    Writer{"speedscope", write_speedscope}, Writer{"firefox", write_firefox}, Writer{"dwell", write_native},
};

}  // namespace

std::vector<std::string> writable_formats() {
  std::vector<std::string> names;
  names.reserve(kWriters.size());
  for (const Writer& writer : kWriters) names.emplace_back(writer.format);
  return names;
}

void write_profile(const Profile& profile, std::string_view format, Output& out, const WriteOptions& options) {
  if (format == "folded" && options.thread_frames) return write_folded_by_thread(profile, out);
  for (const Writer& writer : kWriters) {
    if (writer.format == format) return writer.write(profile, out);
  }
  fail("there is no format named {}", format);
}

}  // namespace dwell
