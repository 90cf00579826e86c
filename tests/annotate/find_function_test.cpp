#include "report/annotate/find_function.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/folded.h"

namespace dwell {
namespace {

using testing::HasSubstr;

std::string found_or_refusal(const Profile& profile, const std::string& wanted) {
  try {
    const Function& function = profile.functions()[find_function(profile, function_costs(profile), wanted)];
    return function.name + profile.files()[function.file];
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(FindFunction, PrefersAWholeNameThenItsLastPartsThenAPattern) {
  const Profile profile = test::unfold(
      {{"run;Ledger.run;Ledger.descend;Ledger.descend_all", 1}, {"ns::sort<int>;ns::sorted", 1}, {"Ledger.(+|)", 1}});
  EXPECT_EQ(found_or_refusal(profile, "run"), "run");
  EXPECT_EQ(found_or_refusal(profile, "descend"), "Ledger.descend");
  EXPECT_EQ(found_or_refusal(profile, "sort"), "ns::sort<int>");
  EXPECT_EQ(found_or_refusal(profile, "(+|)"), "Ledger.(+|)");
  EXPECT_EQ(found_or_refusal(profile, "d_a.l$"), "Ledger.descend_all");
  EXPECT_THAT(found_or_refusal(profile, "absent["), HasSubstr("no function with samples matches 'absent['"));
}

TEST(FindFunction, ListsCandidatesCostliestFirst) {
  const Profile profile = test::unfold({{"f(int)", 1}, {"f(double)", 5}, {"fun", 9}});
  EXPECT_EQ(found_or_refusal(profile, "f"), "'f' is ambiguous; name one of 'f(double)', 'f(int)'");
}

TEST(FindFunction, EachCandidateOfOneNameCanBeAskedFor) {
  Profile profile = test::unfold({});
  int64_t weight = 9;
  for (const char* file : {"/src/a.c", "/old/b.c", "/new/b.c"}) {
    const FunctionId id = profile.add_function({.name = "init", .file = profile.add_file(file)});
    profile.add_sample({.stack = profile.add_frame(kNone, profile.add_location({.function = id}))}, weight--);
  }
  EXPECT_EQ(found_or_refusal(profile, "init"), "'init' is ambiguous; name one of init@a.c, init@2, init@3");
  EXPECT_EQ(found_or_refusal(profile, "init@a.c"), "init/src/a.c");
  EXPECT_EQ(found_or_refusal(profile, "init@3"), "init/new/b.c");
}

}  // namespace
}  // namespace dwell
