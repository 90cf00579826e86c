#include <cmath>

#include "analysis/functions.h"
#include "base/json_writer.h"
#include "report/diff/diff_report.h"
#include "report/numbers.h"

namespace dwell {
namespace {

void write_change(JsonWriter& json, std::string_view key, const Change& change) {
  json.key(key).begin_object();
  json.field("old", change.before.weight).field("new", change.after.weight).field("change", change.delta());
  json.field("margin", std::ceil(change.margin)).field("beyond_noise", change.beyond_noise);
  json.end_object();
}

void write_path(JsonWriter& json, const Profile& profile, const std::vector<FunctionId>& path) {
  if (path.empty()) return;
  json.key("path").begin_array();
  for (const FunctionId function : path) json.value(function_name(profile, function));
  json.end_array();
}

}  // namespace

void write_diff_json(const DiffReport& report, Output& out) {
  const Diff& diff = report.diff;
  JsonWriter json(out);
  json.begin_object().field("unit", unit_name(report.paired.unit())).field("metric", report.metric);
  json.field("old_file", report.sides[0].path).field("new_file", report.sides[1].path);
  write_change(json, "total", diff.whole);
  write_path(json, report.paired, diff.origin);
  if (report.fail_above) json.field("fail_above", *report.fail_above).field("failed", report.fails());
  json.key("notes").begin_array();
  for (const std::string& warning : report.warnings) json.value(warning);
  json.end_array().key("functions").begin_array();
  for (const FunctionChange& change : diff.functions) {
    json.begin_object().field("name", function_name(report.paired, change.function));
    write_change(json, "self", change.self);
    write_change(json, "total", change.total);
    write_path(json, report.paired, change.path);
    if (report.fail_above) json.field("failed", grew_by_more_than(diff, change.self, *report.fail_above));
    json.end_object();
  }
  json.end_array().end_object();
  out.write("\n");
}

}  // namespace dwell
