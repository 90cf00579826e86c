// Profiles that have call edges and no stacks.

#include <gtest/gtest.h>

#include "analysis/call_graph.h"
#include "analysis/estimated_stacks.h"
#include "analysis/filter.h"
#include "analysis/functions.h"
#include "profile/validate.h"
#include "support/folded.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

struct NamedEdge {
  std::string caller;
  std::string callee;
  uint64_t calls = 1;
  std::vector<int64_t> inclusive;
};

Profile without_stacks(const Folded& self, const std::vector<NamedEdge>& edges) {
  Profile profile = unfold(self);
  profile.recording.has_stacks = false;
  for (Sample& sample : profile.samples) sample.count = 0;
  for (const auto& [caller, callee, calls, inclusive] : edges) {
    profile.edges.push_back(
        {profile.add_named_location(caller), profile.add_function({.name = callee}), calls, inclusive});
  }
  return profile;
}

int64_t total_named(const Profile& profile, const std::string& name) {
  return function_costs(profile)[function_named(profile, name)].total.weight;
}

Profile shared_callee() {
  return without_stacks({{"main", 10}, {"costly", 40}, {"cheap", 50}, {"shared", 1000}},
                        {{"main", "costly", 1, {940}},
                         {"main", "cheap", 1, {150}},
                         {"costly", "shared", 1, {900}},
                         {"cheap", "shared", 99, {100}}});
}

TEST(Edges, GiveTotalsByWhatWasMeasuredAndNotByCalls) {
  const Profile profile = shared_callee();
  EXPECT_EQ(total_named(profile, "main"), 1100);
  EXPECT_EQ(total_named(profile, "costly"), 940);
  const CallGraph graph(profile);
  const std::span<const Call> callers = graph.callers(function_named(profile, "shared"));
  ASSERT_EQ(callers.size(), 2);
  EXPECT_EQ(callers[0].caller, function_named(profile, "costly"));
  EXPECT_EQ(callers[0].total.weight, 900);
  EXPECT_EQ(callers[1].calls, 99);
  const std::vector<FunctionCost> costs = function_costs(profile);
  EXPECT_EQ(costs[function_named(profile, "shared")].calls, 100);
  EXPECT_EQ(costs[function_named(profile, "main")].calls, std::nullopt);
}

TEST(Edges, CountACycleOnce) {
  const Profile profile = without_stacks(
      {{"main", 500}, {"even", 100}, {"odd", 100}, {"leaf", 50}},
      {{"main", "even", 1, {250}}, {"even", "odd", 50, {9000}}, {"odd", "even", 49, {8800}}, {"odd", "leaf", 1, {50}}});
  EXPECT_EQ(total_named(profile, "even"), 250);
  EXPECT_EQ(total_named(profile, "odd"), 250);
  EXPECT_EQ(total_named(profile, "main"), 750);
}

TEST(Edges, WithNoCostsSplitByCallsAsGprofDoes) {
  const Profile profile =
      without_stacks({{"shared", 1000}},
                     {{"main", "a"}, {"main", "b"}, {"a", "shared", 1}, {"b", "shared", 3}, {"shared", "shared", 7}});
  EXPECT_EQ(total_named(profile, "a"), 250);
  EXPECT_EQ(total_named(profile, "b"), 750);
  EXPECT_EQ(total_named(profile, "main"), 1000);
}

TEST(EstimatedStacks, FollowTheEdges) {
  Profile profile = shared_callee();
  estimate_stacks(profile);
  EXPECT_EQ(fold(profile), (Folded{{"main", 10},
                                   {"main;cheap", 50},
                                   {"main;cheap;shared", 100},
                                   {"main;costly", 40},
                                   {"main;costly;shared", 900}}));
}

TEST(EstimatedStacks, LetFiltersWork) {
  Profile profile = shared_callee();
  apply_filter(profile, {.focus = "cheap"});
  EXPECT_EQ(fold(profile), (Folded{{"main;cheap", 50}, {"main;cheap;shared", 100}}));
  const std::vector<FunctionCost> costs = function_costs(profile);
  EXPECT_EQ(costs[function_named(profile, "cheap")].calls, 1);
  EXPECT_EQ(costs[function_named(profile, "shared")].calls, std::nullopt) << "100 calls are not those of this part";
}

// Thirty layers in which each function calls all of the next have 3^30 paths.
TEST(EstimatedStacks, KeepSelfExactAndTotalsCloseInADenseGraph) {
  std::mt19937 random(3);
  Folded self;
  std::vector<NamedEdge> edges;
  const auto name = [](int layer, int index) { return "f" + std::to_string(3 * layer + index); };
  for (int layer = 0; layer < 30; ++layer) {
    for (int index = 0; index < 3; ++index) {
      self[name(layer, index)] = 1 + random() % 1'000'000;
      for (int caller = 0; caller < 3 && layer > 0; ++caller)
        edges.push_back({name(layer - 1, caller), name(layer, index), 1 + random() % 9});
    }
  }
  const Profile profile = without_stacks(self, edges);
  const WithStacks estimated(profile);
  validate(estimated.get());
  const std::vector<FunctionCost> exact = function_costs(profile);
  const std::vector<FunctionCost> found = function_costs(estimated.get());
  for (FunctionId function = 1; function < exact.size(); ++function) {
    EXPECT_EQ(found[function].self.weight, exact[function].self.weight);
    EXPECT_NEAR(found[function].total.weight, exact[function].total.weight, 0.005 * total_of(self));
  }
}

TEST(EstimatedStacks, KeepSelfExactInAnyGraph) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const auto name = [&] { return "f" + std::to_string(random() % 7); };
    Folded self;
    std::vector<NamedEdge> edges;
    for (int count = 0; count < 12; ++count) {
      self[name()] += random() % 1000;
      edges.push_back({name(), name(), random() % 3, {static_cast<int64_t>(random() % 3000)}});
    }
    Profile profile = without_stacks(self, edges);
    for (const FunctionCost& cost : function_costs(profile)) EXPECT_LE(cost.total.weight, total_of(self));
    estimate_stacks(profile);
    for (const auto& [function, weight] : self) {
      EXPECT_EQ(function_costs(profile)[function_named(profile, function)].self.weight, weight);
    }
  }
}

}  // namespace
}  // namespace dwell::test
