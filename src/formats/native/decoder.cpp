#include "formats/native/decoder.h"

#include <span>

#include "formats/native/column.h"
#include "formats/protobuf.h"
#include "formats/sample_table.h"

namespace dwell::native {
namespace {

struct RowRange {
  uint64_t first = 0;
  uint64_t count = 0;
};

RowRange row_range(std::string_view table) {
  RowRange range;
  for (ProtobufFields fields(table); fields.next();) {
    if (fields.tag() == kFirstRowField) range.first = fields.number();
    if (fields.tag() == kRowCountField) range.count = fields.number();
  }
  if (range.count > kMaxRowsInTable || range.count > table.size()) {
    fail("a table of {} bytes claims to have {} rows", table.size(), range.count);
  }
  return range;
}

// Columns from a later release are passed over, and those that an earlier one lacked keep their defaults.
template <typename Row>
void decode_columns(std::string_view table, uint64_t first_id, std::span<Row> rows) {
  for (ProtobufFields fields(table); fields.next();) {
    for_each_column<Row>([&](const auto& column) {
      if (column.field != fields.tag()) return;
      ColumnDecoder values(column.coding, fields.bytes());
      for (size_t row = 0; row < rows.size(); ++row) {
        values.start_row(first_id + row);
        values.get(rows[row].*column.member);
      }
    });
  }
}

// For rows that have ids, and replace any earlier rows with the same ones.
template <typename Row>
void set_rows(std::string_view table, std::vector<Row>& rows) {
  const RowRange range = row_range(table);
  if (range.first > rows.size()) fail("a table goes from row {} to row {}", rows.size(), range.first);
  rows.resize(std::max<size_t>(rows.size(), range.first + range.count));
  decode_columns(table, range.first, std::span(rows).subspan(range.first, range.count));
}

template <typename Row>
void append_rows(std::string_view table, std::vector<Row>& rows) {
  const RowRange range = row_range(table);
  rows.resize(rows.size() + range.count);
  decode_columns(table, range.first, std::span(rows).last(range.count));
}

// Earlier samples weigh nothing in a metric that is added later.
void set_metrics(std::string_view table, Tables& tables) {
  const size_t before = tables.metrics.size();
  set_rows(table, tables.metrics);
  widen_weights(tables.weights, tables.samples.size(), before, tables.metrics.size());
}

void append_samples(std::string_view table, Tables& tables) {
  const size_t first = tables.samples.size();
  const size_t metrics = tables.metrics.size();
  append_rows(table, tables.samples);
  tables.weights.resize(tables.samples.size() * metrics);
  size_t metric = 0;
  for (ProtobufFields fields(table); fields.next();) {
    if (fields.tag() != kWeightsField) continue;
    if (metric == metrics) fail("its samples have more weights than it has metrics");
    ColumnDecoder values(Coding::kPlain, fields.bytes());
    for (size_t row = first; row < tables.samples.size(); ++row) values.get(tables.weights[row * metrics + metric]);
    ++metric;
  }
}

void decode_field(ProtobufFields& field, Tables& tables) {
  switch (static_cast<Table>(field.tag())) {
    case Table::kRecording:
      return set_rows(field.bytes(), tables.recording);
    case Table::kMetrics:
      return set_metrics(field.bytes(), tables);
    case Table::kFiles:
      return set_rows(field.bytes(), tables.files);
    case Table::kModules:
      return set_rows(field.bytes(), tables.modules);
    case Table::kFunctions:
      return set_rows(field.bytes(), tables.functions);
    case Table::kLocations:
      return set_rows(field.bytes(), tables.locations);
    case Table::kStacks:
      return set_rows(field.bytes(), tables.stacks);
    case Table::kProcesses:
      return set_rows(field.bytes(), tables.processes);
    case Table::kThreads:
      return set_rows(field.bytes(), tables.threads);
    case Table::kRegions:
      return set_rows(field.bytes(), tables.regions);
    case Table::kSamples:
      return append_samples(field.bytes(), tables);
    case Table::kEdges:
      return append_rows(field.bytes(), tables.edges);
    case Table::kReplacements:
      return append_rows(field.bytes(), tables.replacements);
    case Table::kShownMetric:
      tables.shown_metric = field.number();
      return;
    case Table::kEnd:
      tables.has_ended = true;
      return;
  }
}

}  // namespace

void decode_chunk(std::string_view message, Tables& tables) {
  for (ProtobufFields fields(message); fields.next();) decode_field(fields, tables);
}

}  // namespace dwell::native
