#include "report/heading.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/coverage.h"
#include "analysis/tasks.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/numbers.h"

namespace dwell {
namespace {

std::string describe_whole(const Profile& profile, const Coverage& coverage) {
  const Metric& metric = profile.metrics[profile.metric];
  const std::string amount = format_amount(coverage.whole.weight, metric.unit);
  if (metric.unit == Unit::kCount) return fmt::format("{} {}", amount, metric.name);
  if (metric.name == "cpu") return amount + " of CPU";
  if (metric.name == "wall") return amount + " of thread time";
  if (metric.name == "bytes") return amount + (profile.recording.mode == "alloc" ? " allocated" : "");
  return fmt::format("{} ({})", amount, metric.name);
}

std::string describe_sampling(const Profile& profile, const Coverage& coverage) {
  const Cost& sampled = coverage.sampled;
  if (sampled.samples == 0 ||
      (profile.unit() == Unit::kCount && sampled.samples == static_cast<uint64_t>(sampled.weight))) {
    return "";
  }
  std::string samples = ", " + format_counted(sampled.samples, "sample");
  if (profile.unit() != Unit::kNanoseconds) return samples;
  const double rate = 1e9 * sampled.samples / sampled.weight;
  return fmt::format("{} at {} Hz", samples, format_amount(rate < 10 ? rate : std::round(rate), Unit::kCount));
}

std::string describe_tasks(const Profile& profile) {
  std::vector<bool> sampled_threads(profile.threads.size());
  for (const Sample& sample : profile.samples)
    sampled_threads[sample.thread] = is_known(profile.threads[sample.thread]);
  const auto threads = std::count(sampled_threads.begin(), sampled_threads.end(), true);
  const auto processes =
      std::ranges::count_if(profile.processes, [](const Process& process) { return process.pid != 0; });
  const int64_t runs = profile.recording.runs;
  std::string text;
  if (runs > 1) text += ", " + format_counted(runs, "run");
  if (processes > runs) text += ", " + format_counted(processes, "process", "processes");
  if (threads > std::max<int64_t>(processes, runs)) text += ", " + format_counted(threads, "thread");
  return text;
}

}  // namespace

std::string command_line(const Profile& profile) {
  std::string line;
  for (const std::string& word : profile.recording.command) line += (line.empty() ? "" : " ") + shell_quoted(word);
  return line;
}

std::string profile_title(const Profile& profile, const std::string& path) {
  if (!profile.recording.command.empty()) return command_line(profile);
  return path == "-" ? "standard input" : path;
}

std::string describe_measurement(const Profile& profile) {
  const Coverage coverage = coverage_of(profile);
  std::string text = describe_whole(profile, coverage);
  if (profile.recording.duration_ns > 0)
    text += " in " + format_amount(profile.recording.duration_ns, Unit::kNanoseconds);
  return text + describe_sampling(profile, coverage) + describe_tasks(profile);
}

void print_warning(Screen& screen, std::string_view sentence) {
  screen.paragraph(printable(sentence), Style::kYellow, "! ");
}

void print_heading(Screen& screen, const Profile& profile, const std::string& path) {
  screen.line(elide_end(printable(profile_title(profile, path)), screen.width()), Style::kBold);
  if (whole_cost(profile).weight != 0) screen.paragraph(printable(describe_measurement(profile)));
  print_caveats(screen, profile);
}

void print_caveats(Screen& screen, const Profile& profile) {
  const auto [warnings, small_losses] = sorted_caveats(profile);
  for (const std::string& sentence : warnings) print_warning(screen, sentence);
  if (!small_losses.empty()) screen.paragraph(fmt::format("{}", fmt::join(small_losses, " ")), Style::kDim);
}

}  // namespace dwell
