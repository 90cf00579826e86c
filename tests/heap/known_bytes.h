#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/folded.h"

namespace dwell::test {

MATCHER_P2(IsWithinPercent, percent, truth, "") { return std::abs(1.0 * arg - truth) <= percent / 100.0 * truth; }

// Shares within 2 points of those that a program has `told`, and the total within 5%. From 3 GB, each bound is about
// five standard errors.
inline void expect_known_bytes(const std::string& told, const Folded& measured) {
  const Folded truth = parse_folded(told);
  ASSERT_FALSE(truth.empty());
  for (const auto& [part, bytes] : truth) {
    fmt::print("{}: {:.1f}%, truly {:.1f}%\n", part, share_of(measured, part), share_of(truth, part));
    EXPECT_NEAR(share_of(measured, part), share_of(truth, part), 2) << part;
  }
  fmt::print("total: {:.1f}% of the truth\n", 100.0 * total_of(measured) / total_of(truth));
  EXPECT_THAT(total_of(measured), IsWithinPercent(5, total_of(truth)));
}

}  // namespace dwell::test
