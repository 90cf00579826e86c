#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/native/schema.h"
#include "profile/profile.h"

namespace dwell::native {

// Turns a growing profile into the bytes of a native file. See NativeWriter.
class Encoder {
 public:
  // Sends the file's header at once.
  explicit Encoder(std::function<void(std::string_view)> send);

  void append(const Profile& profile);
  void restart_stacks() { earlier_stacks_ += std::exchange(stacks_, 1) - 1; }
  void finish(const Profile& profile, const std::vector<Replacement>& replacements);

 private:
  void add_profile(const Profile& profile);
  void add_number(Table table, uint64_t number);
  template <typename Row>
  void add_rows(Table table, std::span<const Row> rows, size_t first_id, std::span<const int64_t> weights = {});
  template <typename Row>
  void add_new_rows(Table table, const std::vector<Row>& rows, size_t& written);
  template <typename Row>
  void add_changed_rows(Table table, std::span<const Row> rows, std::vector<Row>& written);
  template <typename Row>
  std::span<const Row> with_file_ids(std::span<const Row> rows, StackId Row::* stack, std::vector<Row>& copy) const;
  void send_chunk();

  std::function<void(std::string_view)> send_;
  std::string chunk_;

  // What the file already holds. Row 0 of an interned table is never written.
  size_t files_ = 1;
  size_t modules_ = 1;
  size_t functions_ = 1;
  size_t locations_ = 1;
  size_t stacks_ = 1;
  size_t earlier_stacks_ = 0;  // Of trees that the profile no longer holds.
  size_t shown_metric_ = 0;
  std::vector<Recording> recording_;
  std::vector<Metric> metrics_;
  std::vector<Process> processes_;
  std::vector<Thread> threads_;
  std::vector<Region> regions_;
};

}  // namespace dwell::native
