#include "report/terminal.h"

#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "report/call_path.h"
#include "report/numbers.h"

namespace dwell::test {
namespace {

TEST(Numbers, HaveThreeDigitsAndNeverRoundPastTheirUnit) {
  EXPECT_EQ(format_amount(1'234'567'890, Unit::kNanoseconds), "1.23 s");
  EXPECT_EQ(format_amount(999'700'000, Unit::kNanoseconds), "1.00 s");
  EXPECT_EQ(format_amount(99'960, Unit::kNanoseconds), "100 µs");
  EXPECT_EQ(format_amount(2.5, Unit::kNanoseconds), "2.50 ns");
  EXPECT_EQ(format_amount(7.2e12, Unit::kNanoseconds), "7,200 s");
  EXPECT_EQ(format_amount(-3 << 19, Unit::kBytes), "-1.50 MiB");
  EXPECT_EQ(format_amount(1'234'567, Unit::kCount), "1,234,567");
  EXPECT_EQ(format_share(0.0001), "<0.1%");
  EXPECT_EQ(format_share(0.99999), "99.9%");
  EXPECT_EQ(format_share(1), "100.0%");
}

TEST(DisplayWidth, CountsColumns) {
  EXPECT_EQ(display_width("née ›"), 5);
  EXPECT_EQ(display_width("関数f"), 5);
}

TEST(ShortenName, GivesUpTheLeastUsefulPartsFirst) {
  const std::string name = "app::net::Pool<std::vector<std::pair<int, long>>>::take(std::string const&, int)";
  EXPECT_EQ(shorten_name(name, 100), name);
  EXPECT_EQ(shorten_name(name, 62), "app::net::Pool<std::vector<…>>::take(std::string const&, int)");
  EXPECT_EQ(shorten_name(name, 30), "app::net::Pool<…>::take(…)");
  EXPECT_EQ(shorten_name(name, 20), "…::Pool<…>::take(…)");
  EXPECT_EQ(shorten_name("Stream<std::basic_string<char>>::operator<<", 24), "Stream<…>::operator<<");
  EXPECT_EQ(shorten_name("llvm::StringMapImpl::LookupBucketFor", 25), "…MapImpl::LookupBucketFor");
  EXPECT_EQ(shorten_name("Some_long_module_name.run.(fun)", 20), "Some_l…ame.run.(fun)");
}

TEST(ShortenName, AlwaysFitsAndStaysValidText) {
  std::mt19937 random(7);
  const std::vector<std::string> parts = {"<", ">", "(", ")", "::", "operator", "名", "é", "name", ".", "-"};
  for (int trial = 0; trial < 3000; ++trial) {
    std::string name;
    for (int count = random() % 30; count > 0; --count) name += parts[random() % parts.size()];
    const size_t width = random() % 40;
    const std::string shorter = shorten_name(name, width);
    ASSERT_LE(display_width(shorter), width) << name;
    ASSERT_EQ(valid_utf8(shorter), shorter) << name;
  }
}

TEST(FitPath, KeepsTheEndsAndTheUsersInnermostFunction) {
  const std::vector<PathFrame> path = {{"main", {}, true}, {"dispatch", {}, true}, {"parse", {}, true},
                                       {"fgets"},          {"_IO_underflow"},      {"read"}};
  EXPECT_EQ(fit_path(path, 80, {}).text, "main › dispatch › parse › fgets › _IO_underflow › read");
  EXPECT_EQ(fit_path(path, 36, {}).text, "main › … › parse › fgets › … › read");
  EXPECT_EQ(fit_path(path, 20, {}).text, "… › parse › … › read");
}

}  // namespace
}  // namespace dwell::test
