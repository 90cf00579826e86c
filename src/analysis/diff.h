#pragma once

#include <vector>

#include "analysis/cost.h"

namespace dwell {

struct Change {
  Cost before;
  Cost after;
  double margin = 0;          // Of delta(), from sampling.
  bool beyond_noise = false;  // Even allowing for how many functions had a chance to seem so.

  int64_t delta() const { return after.weight - before.weight; }
};

// Judges the changes between the two sides of a paired profile. The chance that sampling alone puts the whole or any
// function's self cost beyond noise, in one direction, is under 1%.
class NoiseTest {
 public:
  NoiseTest(const Cost& whole_before, const Cost& whole_after, size_t function_count);

  Change of_whole() const;
  Change of_part(const Cost& before, const Cost& after) const;
  // The standard deviations by which a part must change.
  double part_deviations() const { return part_deviations_; }

 private:
  Change judge(const Cost& before, const Cost& after, double deviations) const;

  Cost whole_before_;
  Cost whole_after_;
  double part_deviations_;
};

struct FunctionChange {
  FunctionId function = kNone;
  Change self;
  Change total;
  // The callers under which most of the change in `self` arises, outermost first and ending with the function.
  // Given for the largest changes that are beyond noise.
  std::vector<FunctionId> path;
  bool path_reaches_root = false;
};

struct Diff {
  NoiseTest noise;
  Change whole;
  std::vector<FunctionChange> functions;  // The largest change in self first.
  // The longest path from a root that holds most of the change in the whole, if that is beyond noise.
  std::vector<FunctionId> origin;
  Change at_origin;
};

// `paired` comes from pair_profiles().
Diff compare_sides(const Profile& paired);

// Whether the cost has grown beyond noise, and by more than `percent` of the old whole.
bool grew_by_more_than(const Diff& diff, const Change& change, double percent);
// Whether the whole or some function's self cost has.
bool has_regression(const Diff& diff, double percent);

}  // namespace dwell
