#include "formats/labels.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace dwell {
namespace {

std::string numbered_label(const std::string& name, std::string_view fallback, int64_t number) {
  const std::string_view shown = name.empty() ? fallback : name;
  return number != 0 ? fmt::format("{} ({})", shown, number) : std::string(shown);
}

}  // namespace

std::vector<std::vector<uint32_t>> samples_by_thread(const Profile& profile) {
  std::vector<std::vector<uint32_t>> by_thread(profile.threads.size());
  for (uint32_t index = 0; index < profile.samples.size(); ++index) {
    by_thread[profile.samples[index].thread].push_back(index);
  }
  const auto time_of = [&](uint32_t index) { return profile.samples[index].time; };
  for (std::vector<uint32_t>& samples : by_thread) {
    if (!std::ranges::is_sorted(samples, {}, time_of)) std::ranges::stable_sort(samples, {}, time_of);
  }
  return by_thread;
}

std::string process_label(const Profile& profile, ProcessId process) {
  return numbered_label(profile.processes[process].name, "process", profile.processes[process].pid);
}

std::string thread_label(const Profile& profile, ThreadId thread) {
  return numbered_label(profile.threads[thread].name, "thread", profile.threads[thread].tid);
}

std::string command_label(const Profile& profile) {
  std::string label;
  for (const std::string& word : profile.recording.command) label += (label.empty() ? "" : " ") + shell_quoted(word);
  return label;
}

}  // namespace dwell
