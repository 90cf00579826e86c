// gmon.out, as <sys/gmon_out.h> defines it: a histogram of the program counter, and counted calls.

#include "base/byte_reader.h"
#include "base/error.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "symbolize/symbolize.h"

namespace dwell {
namespace {

enum class GmonRecord : uint8_t { kHistogram, kArc, kBlockCounts };

constexpr size_t kGmonHeaderSize = 20;

class GmonReader {
 public:
  GmonReader(std::string_view bytes, const std::string& binary)
      : reader_(bytes), binary_(binary), program_(profile_.add_module({.path = binary, .is_program = true})) {
    profile_.metrics = {{"cpu", Unit::kNanoseconds}};
    profile_.recording.has_stacks = false;
  }

  Profile read() && {
    reader_.seek(kGmonHeaderSize);
    while (!reader_.at_end()) read_record();
    name_everything();
    return std::move(profile_);
  }

 private:
  struct Arc {
    LocationId caller;
    LocationId callee;
    uint32_t calls;
  };

  LocationId location(uint64_t address) { return profile_.add_location({.module = program_, .address = address}); }

  void read_record() {
    switch (reader_.read<GmonRecord>()) {
      case GmonRecord::kHistogram:
        return read_histogram();
      case GmonRecord::kArc: {
        const auto from = reader_.read<uint64_t>();
        const auto to = reader_.read<uint64_t>();
        return arcs_.push_back({from != 0 ? location(from) : kNone, location(to), reader_.read<uint32_t>()});
      }
      case GmonRecord::kBlockCounts:
        fail("it holds counts of basic blocks, which are not supported");
    }
    fail("it has a record of an unknown kind at offset {}", reader_.position() - 1);
  }

  void read_histogram() {
    const auto low = reader_.read<uint64_t>();
    const auto high = reader_.read<uint64_t>();
    const auto bins = reader_.read<uint32_t>();
    const auto rate = reader_.read<uint32_t>();
    if (!reader_.bytes(16).starts_with("seconds") || high < low || rate == 0) {
      fail("its histogram is damaged, or is not from a 64-bit program");
    }
    for (uint32_t bin = 0; bin < bins; ++bin) {
      const auto count = reader_.read<uint16_t>();
      if (count == 0) continue;
      // The middle of the bin, in the two-byte steps that the counter was divided into.
      const auto offset = static_cast<uint64_t>((bin + 0.5) / bins * ((high - low) / 2.0)) * 2;
      profile_.add_sample({.stack = profile_.add_frame(kNone, location(low + offset)), .count = count},
                          count * int64_t{1'000'000'000} / rate);
    }
  }

  // Addresses are too coarse to tell inlined calls apart, and only real functions count their calls.
  void name_everything() {
    std::vector<Replacement> names = name_addresses(profile_, {.binary = binary_});
    std::vector<FunctionId> function_at(profile_.locations().size());
    for (Replacement& name : names) {
      if (name.frames.empty()) continue;
      name.frames.resize(1);
      function_at[name.original] = profile_.locations()[name.frames.front()].function;
    }
    for (const Arc& arc : arcs_) profile_.edges.push_back({arc.caller, function_at[arc.callee], arc.calls});
    replace_locations(profile_, names);
  }

  ByteReader reader_;
  const std::string& binary_;
  Profile profile_;
  ModuleId program_;
  std::vector<Arc> arcs_;
};

}  // namespace

bool is_gmon(std::string_view head) { return head.starts_with(std::string_view("gmon\1\0\0\0", 8)); }

Profile read_gmon(Input& input, const ReadOptions& options) {
  if (options.binary.empty()) fail("a gmon.out file holds only addresses; give its program with --binary");
  return GmonReader(input.rest(), options.binary).read();
}

}  // namespace dwell
