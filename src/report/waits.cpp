#include "report/waits.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/text.h"

namespace dwell {
namespace {

constexpr size_t kMostPlaces = 8;
constexpr size_t kMostFramesShown = 24;
constexpr size_t kLongestName = 160;

std::string describe_frames(const Profile& profile, StackId stack) {
  std::string text;
  size_t depth = 0;
  for (; stack != kNone; stack = profile.stacks()[stack].parent) {
    if (++depth > kMostFramesShown) continue;
    const Location& location = profile.location_of(stack);
    text += fmt::format("    {:.{}}", printable(profile.functions()[location.function].name), kLongestName);
    if (location.line != 0)
      text += fmt::format("  {}:{}", printable(base_name(profile.files()[location.file])), location.line);
    text += '\n';
  }
  return depth > kMostFramesShown ? text + fmt::format("    ... and {} more frames\n", depth - kMostFramesShown) : text;
}

}  // namespace

std::string describe_waits(const Profile& profile) {
  std::map<ThreadId, StackId> latest;
  for (const Sample& sample : profile.samples) latest[sample.thread] = sample.stack;
  std::map<StackId, size_t> thread_count;
  for (const auto& [thread, stack] : latest) ++thread_count[stack];

  std::string text = "The process is using no CPU time. It waits here (the recording goes on):\n";
  size_t places = 0;
  for (const auto& [id, stack] : latest) {
    const size_t count = std::exchange(thread_count[stack], 0);
    if (count == 0 || ++places > kMostPlaces) continue;
    const Thread& thread = profile.threads[id];
    text += fmt::format("\n  Thread {} ({}){}\n{}", thread.tid, printable(thread.name),
                        count > 1 ? fmt::format(" and {} more", count - 1) : "", describe_frames(profile, stack));
  }
  if (places > kMostPlaces)
    text += fmt::format("\n  ... and at {} more places: see --mode wall\n", places - kMostPlaces);
  return text + '\n';
}

}  // namespace dwell
