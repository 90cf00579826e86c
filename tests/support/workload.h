#pragma once

#include "support/folded.h"
#include "support/sandbox.h"

namespace dwell::test {

// A sandbox for the programs of tests/programs/record, which time their own parts.
class Workload : public Sandbox {
 public:
  Workload();

  // Makes ./NAME from NAME.c or NAME.cpp.
  void build(const std::string& source, const std::string& flags = "") const;
  // Makes ./program. `setup` is from ocaml_setup().
  void build_ocaml(const std::string& setup, const std::string& sources) const;
  // Words that run the rest of a command, dwell included, without privileges.
  std::string unprivileged() const;

  // `script` must leave a profile in the folder, and succeed.
  Folded profile(const std::string& script) const;
  Folded newest_profile() const;
  // A number from the top level of `dwell report --json`.
  int64_t reported(const std::string& field) const;

  // Nanoseconds by part, as the program told them.
  Folded truth() const { return parse_folded(read("truth")); }
  // Each part's share of all the parts must be within `points` of the truth.
  // Their sum must be within the fraction `sum_error` of its own.
  void expect_true_shares(const Folded& stacks, double points, double sum_error = 0.05) const;
};

int64_t weight_of(const Folded& stacks, const std::string& frames);

// Shell code that waits for a program to make the file "ready".
inline constexpr const char* kAwaitReady =
    "for i in $(seq 3000); do [ -e ready ] || sleep 0.01; [ -e ready ] && break; done\n";

}  // namespace dwell::test
