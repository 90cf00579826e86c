#include "report/page/header.h"

#include <algorithm>

#include "analysis/diff.h"
#include "analysis/kinds.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/page/columns.h"

namespace dwell {
namespace {

void write_page_metrics(JsonWriter& json, const PageSubject& subject) {
  json.field("metric", subject.is_comparison ? 0 : subject.profile.metric).key("metrics").begin_array();
  for (const PageMetric& entry : subject.metrics) {
    json.begin_object().field("name", entry.metric.name).field("unit", unit_name(entry.metric.unit));
    json.field("facts", entry.facts).field("whyEmpty", entry.why_empty).key("notes").begin_array();
    for (const std::string& note : entry.notes) json.value(note);
    json.end_array().end_object();
  }
  json.end_array();
}

void write_counted(JsonWriter& json, const Counted& counted) {
  if (counted.calls) json.field("calls", *counted.calls);
  if (counted.costs.empty()) return;
  json.key("costs").begin_array();
  for (const int64_t cost : counted.costs) json.value(cost);
  json.end_array();
}

void write_page_edges(JsonWriter& json, const PageSubject& subject, SiteTree& tree) {
  json.key("edges").begin_array();
  for (const PageEdge& edge : subject.edges) {
    json.begin_object().field("caller", tree.functions(edge.caller)).field("callee", tree.functions(edge.callee));
    write_counted(json, edge.counted);
    json.end_object();
  }
  json.end_array();
}

void write_page_functions(JsonWriter& json, const PageSubject& subject, SiteTree& tree) {
  const Profile& profile = subject.profile;
  const std::vector<FunctionKind> kinds = function_kinds(profile);
  json.key("functions").begin_array();
  for (const FunctionId id : tree.functions.originals()) {
    const Function& function = profile.functions()[id];
    const Kind kind = kinds[id].kind;
    const RuntimeClass work = kinds[id].runtime_class;
    const bool is_gc = kind == Kind::kRuntime && (work == RuntimeClass::kMinorGc || work == RuntimeClass::kMajorGc ||
                                                  work == RuntimeClass::kGcEntry);
    const bool has_class = kind == Kind::kRuntime && work != RuntimeClass::kOutside;
    json.begin_object().field("name", function.name).field("kind", is_gc ? "gc" : describe(kind));
    json.field("group", has_class ? describe(work) : base_name(profile.modules()[function.module].path));
    json.field("file", tree.files(function.file)).field("line", function.line);
    if (id < subject.functions.size()) write_counted(json, subject.functions[id]);
    json.end_object();
  }
  json.end_array();
}

void write_page_tracks(JsonWriter& json, const Profile& profile, const Tracks& tracks) {
  int64_t duration = 0;
  for (const Sample& sample : profile.samples) {
    if (sample.time >= 0) duration = std::max(duration, sample.time / kPageTickNs + 1);
  }
  if (duration != 0 && profile.recording.runs == 1) {
    duration = std::max(duration, profile.recording.duration_ns / kPageTickNs);
  }
  json.field("duration", duration).key("tracks").begin_array();
  for (const Track& track : tracks.rows) {
    json.begin_object().field("name", track.name).field("level", track.level).field("isThread", track.is_thread);
    json.field("first", track.first).field("end", track.end).end_object();
  }
  json.end_array();
}

}  // namespace

void write_page_header(const PageSubject& subject, SiteTree& tree, const Tracks& tracks, Output& out) {
  JsonWriter json(out);
  json.begin_object().field("title", subject.title);
  json.field("marginDeviations", kMarginDeviations);
  if (subject.is_comparison) json.field("noiseDeviations", compare_sides(subject.profile).noise.part_deviations());
  json.field("canFoldRuntime", std::ranges::any_of(tree.nodes, [](const auto& node) { return node.frame % 2 == 1; }));
  write_page_metrics(json, subject);
  write_page_tracks(json, subject.profile, tracks);
  write_page_edges(json, subject, tree);
  for (FunctionId id = 1; id < subject.functions.size(); ++id) {
    if (subject.functions[id].calls) tree.functions(id);
  }
  write_page_functions(json, subject, tree);
  json.key("files").begin_array();
  for (const FileId id : tree.files.originals()) json.value(subject.profile.files()[id]);
  json.end_array().key("sizes").begin_object().field("sites", tree.sites.size()).field("nodes", tree.nodes.size());
  json.field("samples", tracks.order.size()).end_object().end_object();
}

}  // namespace dwell
