#include "report/annotate/source_file.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/file_stamp.h"

namespace dwell {
namespace {

constexpr size_t kLargestSourceMiB = 32;
constexpr uint32_t kContextLines = 3;
constexpr uint32_t kLongestShownGap = 40;

std::vector<std::string> source_candidates(const Profile& profile, const Location& place,
                                           const std::vector<std::string>& folders) {
  const std::string& path = profile.files()[place.file];
  const std::string& module_path = profile.modules()[place.module].path;
  std::vector<std::string> candidates;
  for (size_t start = path.find_first_not_of('/'); start != std::string::npos;
       start = path.find_first_not_of('/', path.find('/', start))) {
    for (const std::string& folder : folders) candidates.push_back(std::filesystem::path(folder) / path.substr(start));
  }
  // OCaml's library records plain names such as list.ml, and a file of that name here is the user's own.
  if (path.starts_with('/') || !profile.functions()[place.function].name.starts_with("Stdlib.")) {
    candidates.push_back(path);
  }
  // dune writes this for the project's folder, and keeps the text that it compiled under _build/CONTEXT.
  constexpr std::string_view kDuneRoot = "/workspace_root/";
  if (!path.starts_with(kDuneRoot)) return candidates;
  const std::string in_project = path.substr(kDuneRoot.size());
  if (const size_t build = module_path.rfind("/_build/"); build != std::string::npos) {
    candidates.push_back(module_path.substr(0, module_path.find('/', build + 8) + 1) + in_project);
  }
  candidates.push_back(in_project);
  return candidates;
}

// An edit to dune's copy would be lost, so the user is shown the file that it was made from.
std::string path_to_edit(const std::string& path) {
  const size_t build = path.rfind("/_build/");
  const size_t inside = build == std::string::npos ? build : path.find('/', build + 8);
  if (inside == std::string::npos) return path;
  const std::string original = path.substr(0, build) + path.substr(inside);
  return stamp_of(original) ? original : path;
}

// A time by which the module had been built, or 0.
int64_t built_by_ns(const Profile& profile, const Module& module) {
  if (module.modified_ns != 0) return module.modified_ns;
  const int64_t recorded = profile.recording.start_unix_ns;
  const std::optional<FileStamp> stamp = stamp_of(module.path);
  if (!stamp) return recorded;
  return recorded == 0 ? stamp->modified_ns : std::min(recorded, stamp->modified_ns);
}

std::vector<std::string> read_source_lines(const std::string& path, size_t size) {
  if (size > kLargestSourceMiB << 20) fail("{} is over {} MiB, the limit for a source file", path, kLargestSourceMiB);
  const std::string contents = read_file(path);
  if (contents.find('\0') != std::string::npos) fail("{} is not text", path);
  std::vector<std::string> lines;
  for (std::string_view rest = contents; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return lines;
}

}  // namespace

SourceFile load_source(const Profile& profile, const Location& place, const std::vector<std::string>& folders) {
  for (const std::string& path : source_candidates(profile, place, folders)) {
    const std::optional<FileStamp> stamp = stamp_of(path);
    // Reading a pipe or a device might never end.
    std::error_code unreadable;
    if (!stamp || !std::filesystem::is_regular_file(path, unreadable)) continue;
    SourceFile source = {place.file, path_to_edit(path)};
    try {
      source.lines = read_source_lines(path, stamp->size);
    } catch (const Error& error) {
      return {place.file, path, {}, fmt::format("No source: {}.", error.what())};
    }
    const int64_t built = built_by_ns(profile, profile.modules()[place.module]);
    const bool is_short = place.line > source.lines.size();
    if (is_short || (built != 0 && stamp->modified_ns > built)) {
      source.problem = fmt::format("{} has changed since the build, by its {}, so costs may be on the wrong lines.",
                                   path, is_short ? "length" : "date");
    }
    return source;
  }
  const std::string& path = profile.files()[place.file];
  return {place.file, path, {}, fmt::format("{} is missing. If it is elsewhere, give --source-dir.", path)};
}

void check_source_folders(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    std::error_code unreadable;
    if (!std::filesystem::is_directory(folder, unreadable)) fail("--source-dir: {} is not a folder", folder);
  }
}

std::set<uint32_t> excerpt(const SourceFile& source, const Function& function, std::set<uint32_t> sampled) {
  const uint32_t definition = function.file == source.id ? function.line : 0;
  const uint32_t last = source.lines.size();
  if (definition != 0 && definition <= last) sampled.insert(definition);
  std::set<uint32_t> shown = sampled;
  uint32_t previous = 0;
  for (const uint32_t line : sampled) {
    if (line == 0 || line > last) continue;
    uint32_t first = line == definition ? line : line - std::min(line - 1, kContextLines);
    if (previous != 0 && line - previous <= kLongestShownGap) first = previous;
    for (uint32_t near = first; near <= std::min(line + kContextLines, last); ++near) shown.insert(near);
    previous = line;
  }
  return shown;
}

}  // namespace dwell
