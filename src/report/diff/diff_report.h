#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff.h"
#include "base/output.h"
#include "report/terminal.h"

namespace dwell {

// A comparison of two profiles, and the words that every form of it shares. Text is not yet printable().
struct DiffReport {
  struct Side {
    std::string path;
    std::string measurement;
  };

  // Throws Error if the two cannot be compared.
  DiffReport(const Profile& old_profile, const std::string& old_path, const Profile& new_profile,
             const std::string& new_path);

  bool fails() const { return fail_above && has_regression(diff, *fail_above); }

  // The largest changes in self cost that are beyond noise, in one direction, and how many there are in all.
  std::pair<std::vector<const FunctionChange*>, size_t> changes(bool grown) const;
  // "Slower" and "Faster" for time; "Grew" and "Shrank" for the rest.
  std::string_view direction(bool grown) const;

  std::string amount(double weight) const;
  std::string signed_amount(int64_t delta) const;
  // "±12 ms", or "" for an exact change.
  std::string margin(const Change& change) const;
  // "+35.0%", "×3.2", "new" or "gone".
  static std::string ratio(const Change& change);
  // "Slower by 405 ms ±83 ms (+19.9%)", or that no change shows.
  std::string headline() const;
  // What --fail-above found.
  std::string verdict() const;

  Profile paired;
  Diff diff;
  std::array<Side, 2> sides;
  std::string metric;
  std::vector<std::string> warnings;
  std::optional<double> fail_above;
  size_t limit = 10;  // Of functions in each direction; 0 for all.
};

void print_diff_text(const DiffReport& report, const Terminal& terminal, Output& out);
void write_diff_markdown(const DiffReport& report, Output& out);
void write_diff_json(const DiffReport& report, Output& out);

}  // namespace dwell
