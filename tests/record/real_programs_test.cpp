// Debian's own stripped programs, without frame pointers.

#include <fmt/core.h>

#include "support/workload.h"

namespace dwell::test {

void expect_whole_stacks(const Workload& box, const std::string& command) {
  box.check("dwell -q -- " + command + " > /dev/null");
  const int64_t samples = box.reported("samples");
  const int64_t complete = box.reported("complete_samples");
  fmt::print("{} of {} samples are whole\n", complete, samples);
  EXPECT_GT(samples, 500);
  EXPECT_GE(100.0 * complete / samples, 99.5) << box.check("dwell report --view tree --focus incomplete");
  // A whole stack must begin at an entry point, of which there are few.
  std::set<std::string> roots;
  for (const auto& [stack, weight] : box.newest_profile()) {
    if (!stack.starts_with('[')) roots.insert(stack.substr(0, stack.find(';')));
  }
  EXPECT_LE(roots.size(), 4) << testing::PrintToString(roots);
}

TEST(RealPrograms, Ocamlopt) {
  const Workload box;
  box.check("cp $(/usr/bin/ocamlopt -where)/camlinternalFormat.ml big.ml");
  expect_whole_stacks(box, "/usr/bin/ocamlopt.opt -c -w -a big.ml");
}

TEST(RealPrograms, Sqlite) {
  expect_whole_stacks(
      Workload(),
      "/usr/bin/sqlite3 :memory: 'create table t as with recursive n(i) as (select 1 union all select i + 1 "
      "from n where i < 400000) select i, hex(randomblob(8)) h from n; create index x on t(h); "
      "select count(distinct substr(h, 1, 5)) from t'");
}

TEST(RealPrograms, Python) {
  expect_whole_stacks(
      Workload(),
      "/usr/bin/python3 -c 'import json, decimal, sqlite3\n"
      "for i in range(60000): json.loads(json.dumps({str(k): str(decimal.Decimal(i) / 7) for k in range(5)}))'");
}

TEST(RealPrograms, Clang) {
  const Workload box;
  box.write("big.cpp", "#include <regex>\nbool f(const char* s) { return std::regex_match(s, std::regex(s)); }\n");
  expect_whole_stacks(box, "clang++ -c big.cpp");
}

}  // namespace dwell::test
