// Files that are not profiles, and files that are past a limit.

#include <random>

#include "base/error.h"
#include "base/gzip.h"
#include "formats/helpers.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t time = 0; time < times; ++time) all += text;
  return all;
}

// Members of a gzip file follow one another, so this takes no time to make.
std::string gzip_of_8_gib(const std::string& start, char filler) {
  return gzip(start) + repeated(gzip(std::string(8 << 20, filler), 9), 1024);
}

TEST(NotAProfile, IsRefusedWithTheCause) {
  EXPECT_EQ(refusal_of(""), "input: it is empty");
  EXPECT_EQ(refusal_of("Dear reader,\nthis is chapter 1\nof a book.\n"),
            "input: it is not a profile in any format that dwell reads");
  EXPECT_THAT(refusal_of("\177ELF\2\1\1"), HasSubstr("it is a program"));
  EXPECT_THAT(refusal_of("\xff\xfe"
                         "a"),
              HasSubstr("UTF-16"));
  EXPECT_THAT(refusal_of(R"({"name": 1})"), HasSubstr("it is JSON, but not a profile"));
  EXPECT_THAT(refusal_of(gzip("PERFILE2....")), HasSubstr("pipe perf script"));
  EXPECT_THAT([] { read_profile("/"); }, testing::ThrowsMessage<Error>("/: cannot read it: Is a directory"));
}

TEST(Gzip, IsReadUnlessItIsCutShort) {
  const std::string packed = gzip(repeated("a;b 1\n", 100'000));
  EXPECT_EQ(fold(read_bytes(packed)), (Folded{{"a;b", 100'000}}));
  EXPECT_THAT(refusal_of(packed.substr(0, packed.size() - 20)), HasSubstr("its gzip data ends early"));
}

TEST(Limits, ALineOf8GiB) {
  EXPECT_EQ(refusal_of(gzip_of_8_gib("a;b", 'x')), "input, line 1: it is over 128 MiB long, which is the limit");
  EXPECT_THAT(refusal_of(gzip_of_8_gib("", 'x')), HasSubstr("first line is over 128 MiB"));
  EXPECT_THAT(refusal_of(gzip_of_8_gib("<trace-query-result a=\"", 'x')), HasSubstr("tag is over 16 MiB"));
}

TEST(Limits, NestingAMillionDeep) {
  EXPECT_THAT(refusal_of("{\"a\":" + repeated("[", 1'000'000) + repeated("]", 1'000'000) + "}"),
              HasSubstr("nested over 64 deep"));
  EXPECT_THAT(refusal_of("<trace-query-result>" + repeated("<a>", 1'000'000)), HasSubstr("nested over 64 deep"));
}

TEST(Limits, AStackOfOverFourMillionFrames) {
  const std::string header("\0\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0", 20);
  EXPECT_THAT(refusal_of(header + std::string("\1\0\0\0\xff\xff\xff\x7f", 8)), HasSubstr("over 4000000 frames"));
}

TEST(Limits, DamagedPprofIsReadOrRefusedByName) {
  const Sandbox sandbox;
  sandbox.write("p.gz", written_as(random_profile(1), "pprof"));
  const std::string whole = sandbox.check("gzip -dc p.gz");
  EXPECT_THAT(refusal_of(whole + "\x12\xff\xff\xff\xff\x0f"), HasSubstr("damaged or cut short"));
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const std::string refusal = refusal_of(bytes);
    EXPECT_TRUE(refusal.empty() || refusal.starts_with("input: ")) << refusal;
    refused += refusal.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

// Runs `read` with a PATH of only `folder`.
template <typename Read>
Profile with_path(const std::string& folder, Read read) {
  struct Restore {
    std::string path = std::getenv("PATH");
    ~Restore() { setenv("PATH", path.c_str(), 1); }
  } const restore;
  setenv("PATH", folder.c_str(), 1);
  return read();
}

TEST(TraceBundle, GoesThroughXctraceOrGivesItsCommand) {
  const Sandbox sandbox;
  sandbox.check("mkdir bin 'my run.trace'");
  const auto read = [&] {
    return with_path(sandbox.path("bin"), [&] { return read_profile(sandbox.path("my run.trace/")); });
  };
  EXPECT_THAT(read, testing::ThrowsMessage<Error>(HasSubstr("my run.trace' --xpath '/trace-toc/run")));

  sandbox.write("bin/xctrace", "#!/bin/sh\necho 'no such table' >&2; exit 3\n");
  sandbox.check("chmod +x bin/xctrace");
  EXPECT_THAT(read, testing::ThrowsMessage<Error>(HasSubstr("xctrace export failed with status 3: no such table")));

  sandbox.write("bin/xctrace", R"(#!/bin/sh
    echo "<trace-query-result><node><row><weight>5</weight><backtrace><frame name='$1'/></backtrace></row></node></trace-query-result>")");
  EXPECT_EQ(fold(read()), (Folded{{"export", 5}}));
}

}  // namespace
}  // namespace dwell::test
