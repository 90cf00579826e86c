#pragma once

// A queue in shared memory, written by every thread of every profiled process and read by the recorder.
//
// A writer reserves words by advancing `head`, writes a header word, fills the record, and marks the header complete.
// It may be stopped or killed at any point, so the reader never waits for one: see RingReader.

#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "wire/records.h"

namespace dwell::wire {

// Fixed before the program starts.
struct Settings {
  int32_t recorder_pid;
  bool start_fast;
  int64_t period_ns;              // 0 in a mode that does not sample time.
  std::array<char, 64> for_mode;  // Whatever a mode's recorder has to tell its agent.
  int32_t regions_fd;             // The recorder's descriptor for the memory in which regions are counted.
};

struct Ring {
  // Room for a few stacks of a million frames. Positions count words, and never wrap.
  static constexpr uint64_t kWords = uint64_t{1} << 22;

  Settings settings;
  std::atomic<bool> closed;
  std::atomic<uint32_t> last_serial;
  std::atomic<int32_t> forks_under_way;
  std::atomic<uint64_t> dropped;  // Records that found no room.
  alignas(64) std::atomic<uint64_t> head;
  std::atomic<uint64_t> samples;
  alignas(64) std::atomic<uint64_t> tail;  // Everything before it may be overwritten.
  std::atomic<uint64_t> handled;           // The recorder has acted on every complete record before it.
  alignas(64) uint64_t words[kWords];

  uint64_t& at(uint64_t position) { return words[position % kWords]; }
  uint32_t next_serial() { return last_serial.fetch_add(1, std::memory_order_relaxed) + 1; }
};

// The first word of a record.
struct Header {
  uint32_t tag;         // Made from its position, so that older contents of the ring are not taken for it.
  uint32_t words : 24;  // With the header.
  uint32_t kind : 7;
  uint32_t complete : 1;

  static uint32_t tag_for(uint64_t position) { return (position + 1) * 0x9e3779b97f4a7c15 >> 32; }
};

template <typename Record>
inline constexpr uint64_t kRecordWords = (sizeof(Record) + 7) / 8;

// Writes one record. It is safe in a signal handler.
class RecordWriter {
 public:
  // Room for `record`, which it copies, and `extra_words` more.
  template <typename Record>
  RecordWriter(Ring& ring, const Record& record, uint64_t extra_words) : ring_(ring) {
    if (reserve(Record::kKind, 1 + kRecordWords<Record> + extra_words)) add_bytes(&record, sizeof record);
  }

  // False if the ring was full, which has been counted.
  explicit operator bool() const { return header_.words != 0; }

  void add(uint64_t word) { ring_.at(next_++) = word; }
  void add_bytes(const void* bytes, size_t size);
  // Returns the position after the record.
  uint64_t complete();

 private:
  bool reserve(RecordKind kind, uint64_t words);

  Ring& ring_;
  Header header_ = {};
  uint64_t start_ = 0;
  uint64_t next_ = 0;
};

// Writes a record with `text` after it. Returns the position after it, or 0 if the ring was full.
template <typename Record>
uint64_t send(Ring& ring, const Record& record, std::string_view text = {}) {
  RecordWriter writer(ring, record, (text.size() + 7) / 8);
  if (!writer) return 0;
  writer.add_bytes(text.data(), text.size());
  return writer.complete();
}

}  // namespace dwell::wire
