// Every sum over stacks, against the same sum made the slow way from folded text.

#include <gmock/gmock.h>

#include <cmath>

#include "analysis/call_graph.h"
#include "analysis/call_tree.h"
#include "analysis/functions.h"
#include "analysis/places.h"
#include "support/folded.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

Folded tree_as_folded(const Profile& profile, const CallTree& tree) {
  Folded stacks;
  std::vector<std::string> paths(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    const std::string& above = paths[tree[node].parent];
    paths[node] = above + (above.empty() ? "" : ";") + profile.functions()[tree[node].function].name;
    if (tree[node].self.weight != 0) stacks[paths[node]] += tree[node].self.weight;
  }
  return stacks;
}

int64_t weight_holding(const Folded& stacks, const std::string& frames) {
  return std::llround(share_of(stacks, frames) * total_of(stacks) / 100);
}

int64_t weight_ending(const Folded& stacks, const std::string& name) {
  int64_t sum = 0;
  for (const auto& [stack, weight] : stacks) sum += (";" + stack).ends_with(";" + name) ? weight : 0;
  return sum;
}

class RandomStacks : public testing::TestWithParam<int> {
 protected:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  Profile profile_ = make_profile();
  Folded stacks_ = fold(profile_);

  // Totals are summed one way for few samples on many stacks, and another way for many.
  Profile make_profile() {
    Profile profile = random_profile(random_, 6, 60, 12);
    for (int count = GetParam() % 2 == 0 ? 1000 : 0; count > 0; --count) {
      profile.add_sample({.stack = static_cast<StackId>(1 + random_() % (profile.stacks().size() - 1))}, count);
    }
    return profile;
  }

  const std::string& name(FunctionId function) const { return profile_.functions()[function].name; }
};

TEST_P(RandomStacks, AFunctionCountsOnceInEachSample) {
  const std::vector<FunctionCost> costs = function_costs(profile_);
  for (FunctionId function = 1; function < costs.size(); ++function) {
    EXPECT_EQ(costs[function].total.weight, weight_holding(stacks_, name(function)));
    EXPECT_EQ(costs[function].self.weight, weight_ending(stacks_, name(function)));
    EXPECT_EQ(costs[function].calls, std::nullopt);
  }
}

TEST_P(RandomStacks, ACallCountsOnceInEachSample) {
  const CallGraph graph(profile_);
  for (FunctionId caller = 1; caller < profile_.functions().size(); ++caller) {
    std::map<FunctionId, int64_t> found;
    for (const Call& call : graph.callees(caller)) found[call.callee] = call.total.weight;
    for (FunctionId callee = 1; callee < profile_.functions().size(); ++callee) {
      EXPECT_EQ(found[callee], weight_holding(stacks_, name(caller) + ";" + name(callee)));
    }
  }
}

TEST_P(RandomStacks, TheTreeHoldsEveryStack) {
  EXPECT_EQ(tree_as_folded(profile_, call_tree(profile_, Recursion::kKeep)), stacks_);
}

TEST_P(RandomStacks, FoldingKeepsEveryFunctionsSelfAndTotal) {
  const CallTree tree = call_tree(profile_, Recursion::kFold);
  const Folded folded = tree_as_folded(profile_, tree);
  const auto entries = entry_nodes(tree, profile_.functions().size());
  for (FunctionId function = 1; function < entries.size(); ++function) {
    EXPECT_EQ(weight_holding(folded, name(function)), weight_holding(stacks_, name(function)));
    EXPECT_EQ(weight_ending(folded, name(function)), weight_ending(stacks_, name(function)));
    EXPECT_EQ(caller_tree(tree, entries[function], 1, 5)[0].total.weight, weight_holding(stacks_, name(function)));
  }
}

TEST_P(RandomStacks, LinesAddUpToTheirFunctions) {
  std::map<FunctionId, int64_t> self;
  for (const LineCost& line : line_costs(profile_)) {
    self[line.place.function] += line.self.weight;
    EXPECT_LE(line.total.weight, weight_holding(stacks_, name(line.place.function)));
  }
  for (const auto& [function, weight] : self) EXPECT_EQ(weight, weight_ending(stacks_, name(function)));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomStacks, testing::Range(1, 6));

TEST(CallTree, FoldsACycleAndKeepsAHigherOrderFunctionsCallers) {
  const Profile profile = unfold({{"main;a;b;a;b;a;b;leaf", 1}, {"main;iter;f;iter;g", 2}, {"main;r;r;r", 4}});
  EXPECT_EQ(tree_as_folded(profile, call_tree(profile, Recursion::kFold)),
            (Folded{{"main;a;b;leaf", 1}, {"main;iter;f;iter;g", 2}, {"main;r", 4}}));
}

TEST(CallTree, FoldsRecursionAHundredThousandDeep) {
  std::string frames = "main";
  for (int turn = 0; turn < 50'000; ++turn) frames += ";even;odd";
  Profile profile;
  add_milliseconds(profile, frames + ";leaf", 3);
  EXPECT_EQ(tree_as_folded(profile, call_tree(profile, Recursion::kFold)), (Folded{{"main;even;odd;leaf", 3'000'000}}));
  EXPECT_EQ(function_costs(profile)[function_named(profile, "odd")].total.weight, 3'000'000);
}

TEST(CallTree, SplitsAFunctionByItsCallers) {
  const Profile profile =
      unfold({{"main;cheap;shared", 10}, {"main;costly;shared;inner", 90}, {"main;rare;shared", 1}});
  const CallTree tree = call_tree(profile, Recursion::kFold);
  const auto entries = entry_nodes(tree, profile.functions().size());
  const CallTree callers = caller_tree(tree, entries[function_named(profile, "shared")], 5, 10);
  EXPECT_EQ(tree_as_folded(profile, callers), (Folded{{"costly;main", 90}, {"cheap;main", 10}}));
  EXPECT_EQ(callers[0].total.weight, 101);
}

TEST(Modules, GroupOCamlByModuleAndOtherCodeByLibrary) {
  Profile profile;
  add_milliseconds(profile, "Main.entry;Stdlib.List.iter;Main.run.(fun)", 5);
  add_milliseconds(profile, "Main.entry;Stdlib.List.assoc;caml_compare;compare_val;memcmp@libc.so", 2);
  add_milliseconds(profile, "Main.entry;Stdlib.List.assoc;caml_compare;compare_val", 1);
  std::map<std::string, std::pair<int, int>> found;
  for (const auto& [name, self, total] : module_costs(profile)) found[name] = {self.samples, total.samples};
  EXPECT_EQ(found, (decltype(found){
                       {"Main", {5, 8}}, {"Stdlib.List", {0, 8}}, {"[OCaml runtime]", {1, 3}}, {"libc.so", {2, 2}}}));
}

}  // namespace
}  // namespace dwell::test
