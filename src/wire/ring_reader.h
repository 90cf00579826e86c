#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "wire/ring.h"

namespace dwell::wire {

// A private copy of one record. The program can write anything in the ring, so its fields are untrusted.
struct RecordView {
  RecordKind kind;
  std::span<const uint64_t> words;

  template <typename Record>
  std::optional<Record> as() const {
    if (kind != Record::kKind || words.size() < kRecordWords<Record>) return std::nullopt;
    Record record;
    std::memcpy(&record, words.data(), sizeof record);
    return record;
  }

  // These need as<Record>() to have succeeded.
  template <typename Record>
  std::span<const uint64_t> words_after() const {
    return words.subspan(kRecordWords<Record>);
  }

  template <typename Record>
  std::string_view text_after() const {
    const std::span<const uint64_t> rest = words_after<Record>();
    const std::string_view padded(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
    return padded.substr(0, padded.find('\0'));
  }
};

// Delivers each thread's records in order. An unfinished record is passed over and tried again later, until so much
// has been written after it that its writer must be dead.
class RingReader {
 public:
  using Consumer = std::function<void(const RecordView&)>;

  explicit RingReader(Ring& ring) : ring_(ring) {}

  void drain(const Consumer& consume);

  // Records that found no room, or that are unfinished.
  uint64_t lost() const { return ring_.dropped.load() + abandoned_ + unfinished_.size(); }

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
  };

  std::optional<Header> header_at(uint64_t position, uint64_t end);
  void read_range(Range range, const Consumer& consume);

  Ring& ring_;
  uint64_t position_ = 0;
  std::vector<Range> unfinished_;
  uint64_t abandoned_ = 0;
  std::vector<uint64_t> copy_;
};

}  // namespace dwell::wire
