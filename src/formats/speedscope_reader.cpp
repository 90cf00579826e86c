#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "formats/frames.h"
#include "formats/json.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

bool has_fractional_counts(const std::vector<Json>& profiles) {
  const auto is_fraction = [](Json value) { return value.number() != std::floor(value.number()); };
  return std::ranges::any_of(profiles, [&](Json profile) {
    return unit_named(profile["unit"].text()).unit == Unit::kCount &&
           (std::ranges::any_of(profile["weights"].items(), is_fraction) ||
            std::ranges::any_of(profile["events"].items(), [&](Json event) { return is_fraction(event["at"]); }));
  });
}

// Each of a file's profiles becomes a thread.
class SpeedscopeReader {
 public:
  Profile read(Json root) && {
    for (const Json frame : root["shared"]["frames"].items()) {
      const auto line = static_cast<uint32_t>(frame["line"].integer());
      Function function = {
          .name = std::string(frame["name"].text()), .file = profile_.add_file(frame["file"].text()), .line = line};
      frames_.push_back(add_function_location(profile_, std::move(function), line));
    }
    const std::vector<Json> profiles = root["profiles"].items();
    in_millionths_ = has_fractional_counts(profiles);
    if (in_millionths_) profile_.recording.notes.emplace_back(kMillionthsNote);
    for (const Json profile : profiles) {
      start_thread(profile);
      const std::string_view type = profile["type"].text();
      if (type != "sampled" && type != "evented") fail("it has a profile of the unknown type {}", excerpt(type));
      type == "sampled" ? read_samples(profile) : read_events(profile);
    }
    if (profile_.metrics.empty()) profile_.metrics = {metric_};
    start_times_at_zero(profile_);
    profile_.recording.format = "speedscope";
    return std::move(profile_);
  }

 private:
  void start_thread(Json profile) {
    profile_.threads.push_back({.name = std::string(profile["name"].text())});
    const ScaledUnit unit = unit_named(profile["unit"].text());
    metric_ = {unit.unit == Unit::kNanoseconds ? "time" : unit.unit == Unit::kBytes ? "bytes" : "samples", unit.unit};
    scale_ = unit.scale;
    if (unit.unit == Unit::kCount && in_millionths_) std::tie(metric_.name, scale_) = std::pair("millionths", kMillion);
  }

  void add(StackId stack, int64_t start, int64_t weight, uint64_t count) {
    const ThreadId thread = profile_.threads.size() - 1;
    add_blank_sample(profile_, {stack, thread, metric_.unit == Unit::kNanoseconds ? start : kNoTime, count});
    set_last_weight(profile_, metric_, weight);
  }

  void read_samples(Json profile) {
    const std::vector<Json> samples = profile["samples"].items();
    const std::vector<Json> weights = profile["weights"].items();
    if (samples.size() != weights.size()) fail("it has {} samples and {} weights", samples.size(), weights.size());
    int64_t now = profile["startValue"].weight(scale_);
    std::vector<LocationId> stack;
    for (size_t index = 0; index < samples.size(); ++index) {
      stack.clear();
      for (const Json frame : samples[index].items()) stack.push_back(frame.index_into(frames_));
      const int64_t weight = weights[index].weight(scale_);
      add(stacks_.add_root_first(stack), now, weight, metric_.name == "samples" ? weight : 1);
      add_weight(now, weight);
    }
  }

  void read_events(Json profile) {
    StackId stack = kNone;
    int64_t now = 0;
    const auto advance = [&](int64_t time) {
      if (time < now) fail("its events are not in order of time");
      if (stack != kNone && time > now) add(stack, now, time - now, 0);
      now = time;
    };
    for (const Json event : profile["events"].items()) {
      advance(event["at"].weight(scale_));
      const LocationId frame = event["frame"].index_into(frames_);
      if (event["type"].text() == "O") {
        stack = profile_.add_frame(stack, frame);
      } else if (event["type"].text() == "C" && stack != kNone && profile_.stacks()[stack].location == frame) {
        stack = profile_.stacks()[stack].parent;
      } else {
        fail("its event at {} neither opens a frame nor closes the innermost one", event["at"].number());
      }
    }
    advance(std::max(now, profile["endValue"].weight(scale_)));
  }

  Profile profile_;
  WholeStacks stacks_{profile_};
  std::vector<LocationId> frames_;
  bool in_millionths_ = false;
  Metric metric_ = {"samples", Unit::kCount};
  int64_t scale_ = 1;
};

}  // namespace

Profile read_speedscope(Json root) { return SpeedscopeReader().read(root); }

}  // namespace dwell
