#pragma once

// What a page shows: a profile with stacks, and what only C++ can say about it.

#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

struct PageMetric {
  Metric metric;
  std::string facts;
  std::vector<std::string> notes;
  std::string why_empty;  // Empty unless it is.
};

// Where stacks are estimated, `costs` has the true ones by metric: a function's total, or that of the calls.
struct Counted {
  std::optional<uint64_t> calls;
  std::vector<int64_t> costs;
};

struct PageEdge {
  FunctionId caller = kNone;
  FunctionId callee = kNone;
  Counted counted;
};

struct PageSubject {
  Profile profile;
  std::string title;
  // One for each of the profile's metrics. A comparison, whose profile is a paired one, has only one.
  std::vector<PageMetric> metrics;
  std::vector<Counted> functions;  // By FunctionId; empty if the profile has no call edges.
  std::vector<PageEdge> edges;
  bool is_comparison = false;
};

PageSubject page_subject(Profile profile, const std::string& path);

// Throws Error if the two cannot be compared.
PageSubject page_subject(const Profile& old_profile, const std::string& old_path, const Profile& new_profile,
                         const std::string& new_path);

}  // namespace dwell
