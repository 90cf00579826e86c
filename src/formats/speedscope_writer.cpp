#include "base/json_writer.h"
#include "formats/frames.h"
#include "formats/labels.h"
#include "formats/writers.h"

namespace dwell {
namespace {

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const Profile& profile, Output& out)
      : profile_(profile), json_(out), functions_(profile.functions().size()) {}

  void write() {
    json_.begin_object()
        .field("$schema", "https://www.speedscope.app/file-format-schema.json")
        .field("exporter", "dwell");
    if (!profile_.recording.command.empty()) json_.field("name", command_label(profile_));
    json_.key("profiles").begin_array();
    const std::vector<std::vector<uint32_t>> by_thread = samples_by_thread(profile_);
    size_t written = 0;
    std::pair<int64_t, size_t> heaviest;
    for (ThreadId thread = 0; thread < by_thread.size(); ++thread) {
      if (by_thread[thread].empty()) continue;
      const int64_t total = write_thread(thread, by_thread[thread]);
      heaviest = std::max(heaviest, {total, written++});
    }
    json_.end_array().field("activeProfileIndex", heaviest.second);
    write_frames();
    json_.end_object();
  }

 private:
  int64_t write_thread(ThreadId thread, const std::vector<uint32_t>& samples) {
    const Unit unit = profile_.unit();
    json_.begin_object().field("type", "sampled").field("name", thread_label(profile_, thread));
    json_.field("unit", unit == Unit::kNanoseconds ? "nanoseconds" : unit == Unit::kBytes ? "bytes" : "none");
    json_.key("samples").begin_array();
    std::vector<LocationId> frames;
    for (const uint32_t sample : samples) {
      list_frames(profile_, profile_.samples[sample].stack, frames);
      json_.begin_array();
      for (const LocationId frame : frames) json_.value(functions_.number(profile_.locations()[frame].function));
      json_.end_array();
    }
    json_.end_array().key("weights").begin_array();
    int64_t total = 0;
    for (const uint32_t sample : samples) {
      json_.value(profile_.weight(sample));
      total += profile_.weight(sample);
    }
    json_.end_array().field("startValue", 0).field("endValue", total).end_object();
    return total;
  }

  void write_frames() {
    json_.key("shared").begin_object().key("frames").begin_array();
    for (const FunctionId id : functions_.ids()) {
      const Function& function = profile_.functions()[id];
      json_.begin_object().field("name", function.name);
      if (function.file != kNone) json_.field("file", profile_.files()[function.file]);
      if (function.line != 0) json_.field("line", function.line);
      json_.end_object();
    }
    json_.end_array().end_object();
  }

  const Profile& profile_;
  JsonWriter json_;
  UsedIds functions_;
};

}  // namespace

void write_speedscope(const Profile& profile, Output& out) {
  SpeedscopeWriter(profile, out).write();
  out.write("\n");
}

}  // namespace dwell
