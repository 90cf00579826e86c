#include "report/page/sources.h"

#include <map>
#include <set>

#include "analysis/matching.h"
#include "base/json_writer.h"
#include "report/annotate/source_file.h"

namespace dwell {
namespace {

struct SampledFile {
  Location last;
  std::map<FunctionId, std::set<uint32_t>> lines;
};

// Of a comparison, only the new profile: the source at hand can hardly be that of both.
std::map<FileId, SampledFile> sampled_files(const PageSubject& subject) {
  const Profile& profile = subject.profile;
  std::vector<bool> stacks(profile.stacks().size());
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    if (!subject.is_comparison || profile.weights(index)[kNewMetric] != 0) stacks[profile.samples[index].stack] = true;
  }
  std::vector<bool> seen(profile.locations().size());
  std::map<FileId, SampledFile> files;
  for (StackId stack = stacks.size() - 1; stack != kNone; --stack) {
    if (!stacks[stack]) continue;
    const auto [parent, id] = profile.stacks()[stack];
    stacks[parent] = true;
    const Location& location = profile.locations()[id];
    if (seen[id] || location.file == kNone || location.line == 0) continue;
    seen[id] = true;
    SampledFile& file = files[location.file];
    if (location.line > file.last.line) file.last = location;
    file.lines[location.function].insert(location.line);
  }
  return files;
}

}  // namespace

std::vector<std::string> write_page_sources(const PageSubject& subject, SiteTree& tree,
                                            const std::vector<std::string>& source_folders, Output& out) {
  const Profile& profile = subject.profile;
  std::vector<std::string> paths;
  JsonWriter json(out);
  json.begin_object();
  for (const auto& [file, sampled] : sampled_files(subject)) {
    const SourceFile source = load_source(profile, sampled.last, source_folders);
    json.key(std::to_string(tree.files(file))).begin_object().field("problem", source.problem);
    std::set<uint32_t> shown;
    json.key("excerpts").begin_object();
    for (const auto& [function, lines] : sampled.lines) {
      json.key(std::to_string(tree.functions(function))).begin_array();
      for (const uint32_t line : excerpt(source, profile.functions()[function], lines)) {
        json.value(line);
        if (line <= source.lines.size()) shown.insert(line);
      }
      json.end_array();
    }
    json.end_object().key("lines").begin_object();
    for (const uint32_t line : shown) json.field(std::to_string(line), source.lines[line - 1]);
    json.end_object().end_object();
    if (!shown.empty()) paths.push_back(source.path);
  }
  json.end_object();
  return paths;
}

}  // namespace dwell
