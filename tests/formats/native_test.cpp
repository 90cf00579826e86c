#include <fcntl.h>

#include <protozero/pbf_writer.hpp>
#include <random>

#include "base/descriptor.h"
#include "formats/helpers.h"
#include "formats/native/chunk.h"
#include "formats/native/schema.h"
#include "formats/native_writer.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

struct AnyField {
  template <typename T>
  operator T() const;
};

template <typename Row, typename... Fields>
constexpr size_t field_count() {
  if constexpr (requires { Row{Fields()..., AnyField()}; }) {
    return field_count<Row, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

template <typename Row>
constexpr size_t unsaved_fields() {
  return field_count<Row>() - std::tuple_size_v<decltype(native::kColumns<Row>)>;
}

TEST(Native, HasAColumnForEveryFieldOfTheModel) {
  EXPECT_EQ(unsaved_fields<Recording>(), 1);  // The format of the file that it was read from.
  EXPECT_EQ(unsaved_fields<Metric>(), 0);
  EXPECT_EQ(unsaved_fields<Module>(), 0);
  EXPECT_EQ(unsaved_fields<Function>(), 0);
  EXPECT_EQ(unsaved_fields<Location>(), 0);
  EXPECT_EQ(unsaved_fields<Process>(), 0);
  EXPECT_EQ(unsaved_fields<Thread>(), 0);
  EXPECT_EQ(unsaved_fields<Region>(), 0);
  EXPECT_EQ(unsaved_fields<Sample>(), 0);
  EXPECT_EQ(unsaved_fields<CallEdge>(), 0);
}

TEST(Native, RoundTripKeepsEveryField) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    Profile profile = random_profile(seed, true);
    profile.recording.has_stacks = seed % 2 == 0;
    profile.recording.cut_short = seed % 3 == 0;
    profile.edges.back().inclusive = {seed, 5, 6};
    EXPECT_EQ(describe(read_bytes(written_as(profile, "dwell"))), describe(profile)) << "seed " << seed;
  }
}

TEST(Native, SplitsALargeProfileIntoChunks) {
  Profile profile;
  profile.metrics = {{"cpu", Unit::kNanoseconds}};
  StackId stack = kNone;
  for (int index = 0; index < 150'000; ++index) {
    if (index < 6) profile.add_named_location(std::string(1 << 20, 'a' + index));
    stack = profile.add_frame(stack, 1 + index % 2 * (index > 6 ? 1 : 0));
    profile.add_sample({.stack = stack, .time = index}, index);
  }
  const Profile read = read_bytes(written_as(profile, "dwell"));
  EXPECT_TRUE(read.functions() == profile.functions());
  EXPECT_TRUE(read.stacks() == profile.stacks());
  EXPECT_TRUE(read.weight_table == profile.weight_table);
  EXPECT_EQ(read.samples.back().time, 149'999);
}

// Saves as the recorder does: addresses first, in three appends, and names at the end.
class NativeRecording : public testing::Test {
 protected:
  void SetUp() override {
    const std::string path = sandbox.path("run.dwell");
    NativeWriter writer(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT, 0600)), path);
    Profile profile;
    profile.metrics = {{"cpu", Unit::kNanoseconds}};
    profile.threads.push_back({.tid = 7, .name = "before"});
    const ModuleId module = profile.add_module({.path = "/absent/app", .build_id = "abcd"});
    const LocationId outer = profile.add_location({.module = module, .address = 0x1000});
    std::vector<Replacement> names = {{outer, {profile.add_named_location("main")}}};
    for (uint64_t round = 1; round <= 3; ++round) {
      const LocationId inner = profile.add_location({.module = module, .address = 0x2000 * round});
      const StackId stack = profile.add_frame(profile.add_frame(kNone, outer), inner);
      profile.add_sample({.stack = stack, .thread = 1, .time = static_cast<int64_t>(round)}, 100 * round);
      writer.append(profile);
      chunk_ends.push_back(sandbox.read("run.dwell").size());
      profile.samples.clear();
      profile.weight_table.clear();
      names.push_back({inner, {}});
    }
    names[1].frames = names[2].frames = {profile.add_named_location("work"), profile.add_named_location("inlined")};
    profile.threads[1].name = "after";
    profile.metrics.push_back({"late", Unit::kCount});
    writer.finish(profile, names);
    bytes = sandbox.read("run.dwell");
  }

  Sandbox sandbox;
  std::string bytes;
  std::vector<size_t> chunk_ends;
};

TEST_F(NativeRecording, StandsAloneOnceFinished) {
  Profile profile = read_bytes(bytes);
  EXPECT_EQ(fold(profile), (Folded{{"main;work;inlined", 300}, {"main", 300}}));
  EXPECT_THAT(fold_metric(profile, "late"), IsEmpty());
  EXPECT_EQ(profile.threads[1].name, "after");
  EXPECT_FALSE(profile.recording.cut_short);
  EXPECT_THAT(profile.recording.notes, IsEmpty()) << "the binary must not be looked for";
}

TEST_F(NativeRecording, OpensUpToItsLastWholeChunkWhereverItIsCut) {
  for (size_t size = native::kMagic.size(); size < bytes.size(); ++size) {
    const int64_t chunks = std::ranges::upper_bound(chunk_ends, size) - chunk_ends.begin();
    if (chunks == 0) {
      EXPECT_THAT(refusal_of(bytes.substr(0, size)), HasSubstr("input: it ends"));
      continue;
    }
    const Profile profile = read_bytes(bytes.substr(0, size));
    EXPECT_TRUE(profile.recording.cut_short);
    EXPECT_EQ(total_of(fold(profile)), 50 * chunks * (chunks + 1));
    EXPECT_THAT(fold(profile).begin()->first, HasSubstr("app"));
  }
}

TEST_F(NativeRecording, StopsAtADamagedChunkAndSaysSo) {
  bytes[chunk_ends[1] + 20] ^= 1;
  const Profile profile = read_bytes(bytes);
  EXPECT_EQ(total_of(fold(profile)), 300);
  EXPECT_THAT(profile.recording.notes, Contains(HasSubstr("only up to byte " + std::to_string(chunk_ends[1]))));
}

TEST_F(NativeRecording, RefusesANewerVersion) {
  bytes[native::kMagic.size()] = 2;
  EXPECT_EQ(refusal_of(bytes), "input: it is in format version 2, and this dwell reads up to version 1; upgrade dwell");
}

std::string table_of(uint64_t first, uint64_t rows, const std::map<uint32_t, std::string>& columns) {
  std::string message;
  protozero::pbf_writer table(message);
  table.add_uint64(1, first);
  table.add_uint64(2, rows);
  for (const auto& [field, column] : columns) table.add_bytes(field, column);
  return message;
}

// Written from docs/file-format.md: two functions that are equal, a location and a stack for each, a column and a
// table from some later release, and no column that has a usable default.
std::string message_by_the_specification() {
  std::string message;
  protozero::pbf_writer chunk(message);
  chunk.add_bytes(2, table_of(0, 1, {{4, "\3cpu"}}));
  chunk.add_bytes(5, table_of(1, 2, {{4, "\1f\1f"}, {99, "later"}}));
  chunk.add_bytes(6, table_of(1, 2, {{4, "\2\2"}}));
  chunk.add_bytes(7, table_of(1, 2, {{4, "\1\3"}, {5, "\2\2"}}));
  chunk.add_bytes(77, "later");
  chunk.add_bytes(11, table_of(0, 2, {{3, "\12\16"}, {4, "\2\2"}}));
  chunk.add_uint64(15, 1);
  return message;
}

TEST(Native, MergesEqualRowsAndPassesOverWhatItDoesNotKnow) {
  const Profile profile = read_bytes(native::file_header() + native::pack_chunk(message_by_the_specification()));
  EXPECT_EQ(fold(profile), (Folded{{"f", 12}}));
  EXPECT_EQ(profile.stacks().size(), 2);
  EXPECT_EQ(sample_count(profile), 2);
}

TEST(Native, RefusesLengthsThatLie) {
  std::string message;
  protozero::pbf_writer(message).add_bytes(11, table_of(0, uint64_t{1} << 40, {}));
  EXPECT_THAT(refusal_of(native::file_header() + native::pack_chunk(message)), HasSubstr("claims to have"));
  EXPECT_THAT(refusal_of(native::file_header() + std::string(12, '\xff')), HasSubstr("is damaged"));
}

TEST(Native, ChangedContentUnderAGoodChecksumIsReadOrRefusedByName) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string message = message_by_the_specification();
    message[random() % message.size()] = static_cast<char>(random() >> (random() % 32));
    const std::string refusal = refusal_of(native::file_header() + native::pack_chunk(message));
    refused += refusal.empty() ? 0 : 1;
    EXPECT_TRUE(refusal.empty() || refusal.starts_with("input: ")) << refusal;
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace dwell::test
