#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// Where each id of one profile went in another.
struct ImportedIds {
  std::vector<FunctionId> functions;
  std::vector<LocationId> locations;
  std::vector<StackId> stacks;
};

// Adds the code and stack tree of `source` to `target`. Where `functions` has an entry that is not kNone, that function
// of `target` stands for the one of `source`.
ImportedIds import_stacks(Profile& target, const Profile& source, std::vector<FunctionId> functions = {});

// Every id stays the same.
Profile copy_profile(const Profile& profile);

// Joins profiles one at a time, so that only the result and one input need be in memory.
class ProfileMerger {
 public:
  // `origin` labels the processes that have no origin yet. Throws Error if the metrics differ from those so far.
  void add(const Profile& profile, const std::string& origin);
  Profile finish() { return std::move(merged_); }

 private:
  std::vector<size_t> metric_columns(const Profile& profile, const std::string& origin) const;
  std::vector<FunctionId> known_functions(const Profile& profile);
  std::vector<RegionId> add_regions(const Profile& profile);
  void add_recording(const Recording& recording, bool is_first);

  Profile merged_;
  std::string first_origin_;
};

}  // namespace dwell
