#pragma once

#include <optional>
#include <string>

#include "profile/profile.h"

namespace dwell {

// Empty text means no filter. Patterns are those of NamePattern.
struct Filter {
  std::string metric;
  std::string focus;    // Keeps the samples that have a matching frame.
  std::string ignore;   // Drops them.
  std::string hide;     // Removes matching frames, so that their cost falls to their callers.
  std::string thread;   // A pattern for the name, or the whole id.
  std::string process;  // The same; failing both, a pattern for the origin.
  std::string origin;
  std::string region;  // A whole name. Keeps the samples taken in that region or one inside it.
  std::optional<double> from_seconds;
  std::optional<double> to_seconds;
  std::optional<bool> waiting;  // Keeps only the samples of threads that were waiting, or only the others.
  bool fold_runtime = false;    // Removes the OCaml runtime's frames, so that their cost falls to OCaml callers.
};

// Adds a note that says how much of the profile is left. Throws Error for a filter that the profile cannot answer.
void apply_filter(Profile& profile, const Filter& filter);

}  // namespace dwell
