#include "report/page/columns.h"

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <functional>
#include <utility>

#include "analysis/matching.h"
#include "base/base64.h"
#include "base/error.h"
#include "base/gzip.h"

namespace dwell {
namespace {

// In base64 this stays under the longest string that a browser will make, of 512 MiB.
constexpr size_t kMostPackedBytes = size_t{360} << 20;

class ColumnWriter {
 public:
  template <typename Rows, typename Field>
  void column(const Rows& rows, Field field) {
    for (const auto& row : rows) {
      protozero::add_varint_to_buffer(&bytes_, protozero::encode_zigzag64(std::invoke(field, row)));
    }
  }

  // Each number less the one before it, which is small where the numbers change slowly.
  template <typename Rows, typename Field>
  void running_column(const Rows& rows, Field field) {
    int64_t last = 0;
    column(rows, [&](const auto& row) {
      const int64_t value = std::invoke(field, row);
      return value - std::exchange(last, value);
    });
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace

std::string pack_columns(const PageSubject& subject, const SiteTree& tree, const Tracks& tracks) {
  const Profile& profile = subject.profile;
  const std::vector<Sample>& samples = profile.samples;
  ColumnWriter writer;
  for (const auto field : {&SiteTree::Site::function, &SiteTree::Site::file, &SiteTree::Site::line}) {
    writer.column(tree.sites, field);
  }
  writer.running_column(tree.nodes, &SiteTree::Node::depth);
  writer.column(tree.nodes, &SiteTree::Node::frame);
  writer.column(tracks.order, [&](size_t index) { return tree.node_of_stack[samples[index].stack]; });
  writer.running_column(tracks.order,
                        [&](size_t index) { return samples[index].time < 0 ? -1 : samples[index].time / kPageTickNs; });
  writer.column(tracks.order, [&](size_t index) { return samples[index].count; });
  writer.column(tracks.order, [&](size_t index) { return samples[index].waiting; });
  for (size_t metric = 0; metric < subject.metrics.size(); ++metric) {
    writer.column(tracks.order, [&](size_t index) {
      const std::span<const int64_t> weights = profile.weights(index);
      return subject.is_comparison ? weights[kOldMetric] + weights[kNewMetric] : weights[metric];
    });
  }
  const std::string packed = gzip(writer.bytes(), Z_BEST_SPEED);
  if (packed.size() > kMostPackedBytes) {
    fail("{} is too large for a page; take a part of it with --from, --to, --thread or --focus", subject.title);
  }
  return base64(packed);
}

}  // namespace dwell
