#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "fuzz/targets/parts.h"
#include "fuzz/targets/ring_steps.h"
#include "record/agent_feed.h"
#include "record/session.h"
#include "support/paths.h"
#include "wire/calls_records.h"

namespace dwell::fuzz {
namespace {

using Extensions = std::vector<std::unique_ptr<Extension>>;

Extensions extensions_for(const RecordOptions& options, Collector& collector) {
  // A real relay would fork and take over this process's signals, and no extension uses it.
  union Unmade {
    Unmade() {}
    ~Unmade() {}
    SignalRelay signals;
  } unmade;
  const SessionContext context = {options, options.output, collector, unmade.signals};
  Extensions extensions;
  for (const auto make : {make_heap_extension, make_calls_extension, make_regions_extension}) {
    if (auto extension = make(context)) extensions.push_back(std::move(extension));
  }
  return extensions;
}

// A recording of a program that does as the steps say.
class ScriptedRecording {
 public:
  ScriptedRecording(const std::string& mode, const std::string& path)
      : options_{.mode = mode}, collector_(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), path) {
    std::string library;
    for (const auto& extension : extensions_) extension->prepare(library, ring_->settings);
    // Process 1 runs a real file, which can have a plan and names.
    wire::send(*ring_, wire::ProcessRecord{.process = 1}, "program");
    wire::send(*ring_, wire::MappingRecord{.process = 1, .start = 0x1000, .end = 0x2000, .is_program = 1},
               test::build_path("libexec/dwell/patient"));
    feed_.drain();
  }

  void take_step(ByteReader& steps) {
    switch (steps.read<RingStep>()) {
      case RingStep::kRecord:
        return write_record(steps);
      case RingStep::kScribble:
        ring_->head += steps.read<int16_t>();
        return append(take_words(steps));
      case RingStep::kWriteBlock:
        return write_block(steps);
      case RingStep::kDrain:
        return feed_.drain();
      case RingStep::kSettle:
        feed_.drain();
        for (const auto& extension : extensions_) extension->settle(feed_);
        feed_.settle();
        return collector_.flush();
    }
  }

  void finish() {
    feed_.close();
    collector_.finish();
  }

 private:
  struct Unmap {
    void operator()(wire::Ring* ring) const { munmap(ring, sizeof *ring); }
  };

  static std::string_view take_words(ByteReader& steps) { return steps.bytes(8 * steps.read<uint8_t>()); }

  void append(std::string_view words) {
    for (ByteReader reader(words); !reader.at_end();) ring_->at(ring_->head++) = reader.read<uint64_t>();
  }

  void write_record(ByteReader& steps) {
    const auto kind = steps.read<uint8_t>();
    const std::string_view words = take_words(steps);
    const wire::Header header = {wire::Header::tag_for(ring_->head), static_cast<uint32_t>(1 + words.size() / 8),
                                 kind & 127U, kind < 128};
    ring_->at(ring_->head++) = std::bit_cast<uint64_t>(header);
    append(words);
  }

  // The block's owner is a process that has ended, as no id is that high.
  void write_block(ByteReader& steps) {
    constexpr uint32_t kBlocks = 4;
    const uint32_t block = 1 + (steps.read<uint8_t>() + kBlocks - 1) % kBlocks;
    const uint64_t low = steps.read<uint16_t>();
    const uint64_t offset = low | steps.read<uint8_t>() << 16;
    wire::CallSettings calls = {};
    std::memcpy(&calls, ring_->settings.for_mode.data(), sizeof calls);
    const int file = block % 2 == 0 && options_.mode == "calls" ? calls.blocks_fd : ring_->settings.regions_fd;
    const auto put = [&](uint64_t at, const void* bytes, size_t size) {
      if (pwrite(file, bytes, size, at) < 0) fail_errno("cannot write shared memory");
    };
    const wire::BlockOwner owner = {1, INT32_MAX};
    put(offsetof(wire::BlockDirectory, highest_claimed), &kBlocks, sizeof kBlocks);
    put(offsetof(wire::BlockDirectory, owners) + block * sizeof owner, &owner, sizeof owner);
    const std::string_view words = take_words(steps);
    put(block * wire::kBlockSize + offset, words.data(), words.size());
  }

  RecordOptions options_;
  Collector collector_;
  Extensions extensions_ = extensions_for(options_, collector_);
  std::unique_ptr<wire::Ring, Unmap> ring_{static_cast<wire::Ring*>(
      mmap(nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))};
  AgentFeed feed_{*ring_, collector_, extensions_, [](int, wire::Entry, std::string_view) {}};
};

}  // namespace

// Whatever the program does, its recording must be saved, and open.
void try_ring(const Trial& trial) {
  // The recorder opens the files that a program names, and these names must lead nowhere.
  std::string bytes(trial.bytes);
  std::ranges::replace(bytes, '/', '_');
  // Zeros complete a last step that is cut short.
  bytes.append(4096, '\0');
  ByteReader steps(bytes);
  const std::string path = saved("");
  ScriptedRecording recording(kRingModes[steps.read<uint8_t>() % kRingModes.size()], path);
  try {
    while (steps.position() < trial.bytes.size()) recording.take_step(steps);
    recording.finish();
    const Profile profile = read_profile(path);
    if (trial.is_thorough) use_profile(profile);
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("the recording was lost: {}", error.what()));
  }
}

}  // namespace dwell::fuzz
