#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "fuzz/targets/targets.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace dwell::test {
namespace {

namespace fs = std::filesystem;

// A target that refused its seeds would never get past its parser's first check.
TEST(Fuzzing, EveryTargetAcceptsItsSeeds) {
  const Sandbox seeds;
  DWELL_REQUIRE(seeds.run("command -v clang-19 && command -v ocamlopt").status == 0, "clang-19 and OCaml");
  fuzz::make_seeds(seeds.path());
  for (const fuzz::Target& target : fuzz::all_targets()) {
    EXPECT_FALSE(fs::is_empty(seeds.path(std::string(target.name)))) << target.name;
    for (const fs::path& seed : fs::directory_iterator(seeds.path(std::string(target.name)))) {
      EXPECT_NO_THROW(target.run({read_file(seed)})) << seed;
    }
  }
}

// Each is in a folder named for its target. Most showed only under the sanitizers.
TEST(Fuzzing, WhatItOnceFoundIsNowReadOrRefused) {
  int count = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(source_path("tests/fuzz/findings"))) {
    if (fs::is_directory(file)) continue;
    const auto targets = fuzz::all_targets();
    const auto target = std::ranges::find(targets, file.parent_path().filename().string(), &fuzz::Target::name);
    ASSERT_NE(target, targets.end()) << file;
    const auto run = [&] {
      try {
        target->run({read_file(file)});
      } catch (const Error&) {
        return;
      }
    };
    EXPECT_NO_THROW(run()) << file;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace dwell::test
