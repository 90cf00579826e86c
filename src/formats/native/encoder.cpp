#include "formats/native/encoder.h"

#include <protozero/pbf_writer.hpp>

#include "formats/limits.h"
#include "formats/native/chunk.h"
#include "formats/native/column.h"
#include "formats/writers.h"

namespace dwell::native {
namespace {

// A chunk is sent early once it is this large, which bounds the memory that either side needs.
constexpr size_t kFullChunkSize = 4 * kMebibyte;

template <typename Row>
bool same_row(const Row& a, const Row& b) {
  bool same = true;
  for_each_column<Row>([&](const auto& column) { same = same && a.*column.member == b.*column.member; });
  return same;
}

template <typename Row>
size_t rows_for_one_table(std::span<const Row> rows) {
  size_t count = 0;
  for (size_t text_size = 0; count < std::min(rows.size(), kMaxRowsInTable) && text_size < kFullChunkSize; ++count) {
    for_each_column<Row>([&]<typename Value>(const Column<Row, Value>& column) {
      if constexpr (std::is_same_v<Value, std::string>) text_size += (rows[count].*column.member).size();
    });
  }
  return count;
}

template <typename Row>
std::string encode_table(std::span<const Row> rows, size_t first_id, std::span<const int64_t> weights) {
  std::string message;
  protozero::pbf_writer table(message);
  table.add_uint64(kFirstRowField, first_id);
  table.add_uint64(kRowCountField, rows.size());
  const size_t metrics = weights.size() / rows.size();
  for (size_t metric = 0; metric < metrics; ++metric) {
    ColumnEncoder values(Coding::kPlain);
    for (size_t row = 0; row < rows.size(); ++row) values.put(weights[row * metrics + metric]);
    table.add_bytes(kWeightsField, values.bytes());
  }
  for_each_column<Row>([&](const auto& column) {
    ColumnEncoder values(column.coding);
    for (size_t row = 0; row < rows.size(); ++row) {
      values.start_row(first_id + row);
      values.put(rows[row].*column.member);
    }
    table.add_bytes(column.field, values.bytes());
  });
  return message;
}

}  // namespace

Encoder::Encoder(std::function<void(std::string_view)> send) : send_(std::move(send)) { send_(file_header()); }

void Encoder::add_number(Table table, uint64_t number) {
  protozero::pbf_writer(chunk_).add_uint64(static_cast<uint32_t>(table), number);
}

template <typename Row>
void Encoder::add_rows(Table table, std::span<const Row> rows, size_t first_id, std::span<const int64_t> weights) {
  for (size_t done = 0; done < rows.size();) {
    if (chunk_.size() >= kFullChunkSize) send_chunk();
    const size_t metrics = weights.size() / rows.size();
    const size_t count = rows_for_one_table(rows.subspan(done));
    const std::string message =
        encode_table(rows.subspan(done, count), first_id + done, weights.subspan(done * metrics, count * metrics));
    protozero::pbf_writer(chunk_).add_bytes(static_cast<uint32_t>(table), message);
    done += count;
  }
}

template <typename Row>
void Encoder::add_new_rows(Table table, const std::vector<Row>& rows, size_t& written) {
  if (rows.size() < written) fail("a profile's tables may only grow while it is being saved");
  add_rows(table, std::span(rows).subspan(written), written);
  written = rows.size();
}

template <typename Row>
void Encoder::add_changed_rows(Table table, std::span<const Row> rows, std::vector<Row>& written) {
  const size_t known = written.size();
  written.resize(rows.size());
  for (size_t first = 0, end = 0; first < rows.size(); first = ++end) {
    for (; end < rows.size() && (end >= known || !same_row(rows[end], written[end])); ++end) written[end] = rows[end];
    add_rows(table, rows.subspan(first, end - first), first);
  }
}

template <typename Row>
std::span<const Row> Encoder::with_file_ids(std::span<const Row> rows, StackId Row::* stack,
                                            std::vector<Row>& copy) const {
  if (earlier_stacks_ == 0) return rows;
  if (earlier_stacks_ > INT32_MAX) fail("the recording has over {} frames, which is the limit", INT32_MAX);
  copy.assign(rows.begin(), rows.end());
  for (Row& row : copy) {
    if (row.*stack != kNone) row.*stack += earlier_stacks_;
  }
  return copy;
}

// Whatever a row refers to comes before it, so the file makes sense wherever it is cut.
void Encoder::add_profile(const Profile& profile) {
  add_changed_rows(Table::kRecording, std::span(&profile.recording, 1), recording_);
  add_changed_rows(Table::kMetrics, std::span(profile.metrics), metrics_);
  if (std::exchange(shown_metric_, profile.metric) != profile.metric) add_number(Table::kShownMetric, profile.metric);

  std::vector<File> files;
  for (size_t id = files_; id < profile.files().size(); ++id) files.push_back({profile.files()[id]});
  add_rows<File>(Table::kFiles, files, std::exchange(files_, profile.files().size()));
  add_new_rows(Table::kModules, profile.modules(), modules_);
  add_new_rows(Table::kFunctions, profile.functions(), functions_);
  add_new_rows(Table::kLocations, profile.locations(), locations_);
  std::vector<StackNode> nodes;
  const size_t first_node = std::exchange(stacks_, profile.stacks().size());
  if (stacks_ < first_node) fail("a profile's stacks may only grow while it is being saved");
  add_rows(Table::kStacks, with_file_ids(std::span(profile.stacks()).subspan(first_node), &StackNode::parent, nodes),
           earlier_stacks_ + first_node);

  add_changed_rows(Table::kProcesses, std::span(profile.processes), processes_);
  add_changed_rows(Table::kThreads, std::span(profile.threads), threads_);
  add_changed_rows(Table::kRegions, std::span(profile.regions), regions_);
  std::vector<Sample> samples;
  add_rows(Table::kSamples, with_file_ids(std::span(profile.samples), &Sample::stack, samples), 0,
           profile.weight_table);
  add_rows(Table::kEdges, std::span(profile.edges), 0);
}

void Encoder::send_chunk() {
  if (!chunk_.empty()) send_(pack_chunk(std::exchange(chunk_, {})));
}

void Encoder::append(const Profile& profile) {
  add_profile(profile);
  send_chunk();
}

void Encoder::finish(const Profile& profile, const std::vector<Replacement>& replacements) {
  add_profile(profile);
  add_rows(Table::kReplacements, std::span(replacements), 0);
  add_number(Table::kEnd, 1);
  send_chunk();
}

}  // namespace dwell::native

void dwell::write_native(const Profile& profile, Output& out) {
  native::Encoder([&](std::string_view bytes) { out.write(bytes); }).finish(profile, {});
}
