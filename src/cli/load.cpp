#include "cli/load.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "analysis/filter.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "formats/read.h"
#include "report/caveats.h"

namespace dwell {
namespace {

constexpr double kLatestSecond = 1e9;

Filter filter_from(const Arguments& arguments) {
  Filter filter = {.metric = arguments.text("--metric"),
                   .focus = arguments.text("--focus"),
                   .ignore = arguments.text("--ignore"),
                   .hide = arguments.text("--hide"),
                   .thread = arguments.text("--thread"),
                   .process = arguments.text("--process"),
                   .origin = arguments.text("--origin"),
                   .region = arguments.text("--region"),
                   .from_seconds = arguments.number("--from", 0, kLatestSecond),
                   .to_seconds = arguments.number("--to", 0, kLatestSecond),
                   .fold_runtime = arguments.has("--fold-runtime")};
  if (arguments.has("--state")) filter.waiting = arguments.text("--state") == "waiting";
  return filter;
}

}  // namespace

std::vector<Option> filter_options() {
  return {
      {"--focus", "RE", "Keep only samples with a matching function on the stack"},
      {"--ignore", "RE", "Drop samples with a matching function on the stack"},
      {"--hide", "RE", "Remove matching frames, giving their cost to their callers"},
      {"--fold-runtime", "", "Give the cost of OCaml's runtime to its OCaml callers"},
      {"--thread", "RE", "Keep only the threads with this name or id"},
      {"--process", "RE", "Keep only the processes with this name or id"},
      {"--origin", "RE", "Keep only what a merge took from these files"},
      {"--region", "NAME", "Keep only samples taken inside this region"},
      {"--state", "STATE", "Keep only samples of threads in this state", Arity::kOptional, {"running", "waiting"}},
      {"--from", "SECONDS", "Drop samples taken before this time"},
      {"--to", "SECONDS", "Drop samples taken from this time on"},
      {"--metric", "NAME", "Which of the profile's metrics to use"},
      {"--binary", "PATH", "The program, for a file that holds only addresses"},
  };
}

std::vector<Option> with_filter_options(std::vector<Option> options) {
  for (Option& filter : filter_options()) options.push_back(std::move(filter));
  return options;
}

std::vector<std::string> newest_profiles(size_t count) {
  // Runs within one tick of the file system's clock go by their numbers, in which longer means later.
  std::vector<std::tuple<std::filesystem::file_time_type, size_t, std::string>> found;
  std::error_code error;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(".", error)) {
    const std::string name = entry.path().filename();
    if (!name.ends_with(".dwell") || !entry.is_regular_file(error)) continue;
    found.emplace_back(entry.last_write_time(error), name.size(), name);
  }
  if (found.empty()) fail("there is no .dwell file in this folder; name a profile, or record one with: dwell -- CMD");
  if (found.size() < count) fail("{} is the only .dwell file in this folder; name two profiles", std::get<2>(found[0]));
  std::ranges::sort(found);
  std::vector<std::string> paths;
  for (const auto& file : std::span(found).last(count)) paths.push_back(std::get<2>(file));
  return paths;
}

std::string profile_path(const Arguments& arguments) {
  return arguments.has("FILE") ? arguments.text("FILE") : newest_profiles(1).front();
}

Profile load_profile(const std::string& path, const Arguments& arguments) {
  const Filter filter = filter_from(arguments);
  const Progress progress("reading " + (path == "-" ? "standard input" : path));
  Profile profile = read_profile(path, {.binary = arguments.text("--binary")});
  try {
    apply_filter(profile, filter);
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
  return profile;
}

void warn_of_caveats(const Profile& profile, const std::string& path) {
  for (const std::string& sentence : sorted_caveats(profile).warnings) {
    std::fprintf(stderr, "dwell: %s\n", printable(fmt::format("{}: {}", path, sentence)).c_str());
  }
}

}  // namespace dwell
