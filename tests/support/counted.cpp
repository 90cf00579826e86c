#include "support/counted.h"

#include <simdjson.h>

#include <sstream>

namespace dwell::test {
namespace {

using simdjson::dom::element;

std::string text_in(element object, const char* key) {
  return object[key].error() != 0 ? "" : std::string(object[key].get_string().value());
}

void add_regions(element report, Counted& counted) {
  std::map<int64_t, std::string> paths;
  for (const element region : report["regions"]) {
    const std::string& parent = paths[int64_t(region["parent"])];
    const std::string& path = paths[int64_t(region["id"])] =
        parent + (parent.empty() ? "" : "/") + text_in(region, "name");
    counted.regions[path] = {.calls = region["calls"],
                             .wall_ns = region["wall_ns"],
                             .cpu_ns = region["cpu_ns"],
                             .ticks = region["ticks"],
                             .allocated_bytes = region["allocated_bytes"],
                             .is_counter = region["counter"]};
  }
}

}  // namespace

Counted read_counted(const Sandbox& sandbox, const std::string& options) {
  simdjson::dom::parser parser;
  const element report = parser.parse(sandbox.check("dwell report --json --view graph " + options));
  Counted counted = {report["total"], report["samples"], report["complete_samples"]};
  const auto add = [&](const std::string& name, element entry) {
    counted.totals[name] += int64_t(entry["total"]);
    if (entry["calls"].error() == 0) counted.calls[name] += int64_t(entry["calls"]);
  };
  for (const element function : report["functions"]) {
    add(text_in(function, "name"), function);
    counted.self[text_in(function, "name")] += int64_t(function["self"]);
  }
  for (const element edge : report["edges"]) add(text_in(edge, "caller") + ">" + text_in(edge, "callee"), edge);
  for (const element metric : report["metrics"]) counted.metrics[text_in(metric, "name")] = metric["total"];
  for (const element note : report["notes"]) counted.notes += std::string(note.get_string().value()) + "\n";
  if (report["regions"].error() == 0) add_regions(report, counted);
  return counted;
}

Counts parse_counts(const std::string& text) {
  Counts counts;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    counts[line.substr(0, line.rfind(' '))] += std::stoll(line.substr(line.rfind(' ')));
  }
  return counts;
}

}  // namespace dwell::test
