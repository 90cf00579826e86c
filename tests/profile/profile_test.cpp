#include "profile/profile.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "profile/rewrite.h"
#include "profile/validate.h"
#include "support/folded.h"

namespace dwell::test {

TEST(Profile, InternsEqualValuesOnly) {
  // Enough for some of the 32-bit hashes to collide.
  constexpr uint64_t kCount = 300'000;
  Profile profile;
  for (int pass = 0; pass < 2; ++pass) {
    for (uint64_t address = 1; address <= kCount; ++address) {
      ASSERT_EQ(profile.add_location({.address = address}), address);
    }
  }
}

TEST(Profile, ReplacesALocationByManyOrNone) {
  Profile profile = unfold({{"main;a;b", 1}, {"main;b", 2}, {"main;a", 4}});
  const auto at = [&](const char* name) { return profile.add_named_location(name); };
  replace_locations(profile, {{at("a"), {}}, {at("b"), {at("outer"), at("inner")}}});
  EXPECT_EQ(fold(profile), (Folded{{"main;outer;inner", 3}, {"main", 4}}));
}

TEST(Profile, ValidationRejectsBadIdsAndWeights) {
  EXPECT_NO_THROW(validate(unfold({{"a", 1}})));
  EXPECT_THROW(validate(unfold({{"a", -1}})), Error);
  EXPECT_THROW(validate(unfold({{"a", INT64_MAX}, {"b", 1}})), Error);
  Profile profile = unfold({{"a", 1}});
  profile.samples[0].thread = 9;
  EXPECT_THROW(validate(profile), Error);
}

}  // namespace dwell::test
