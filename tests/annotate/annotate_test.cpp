// dwell annotate on programs that real compilers built and dwell recorded.

#include <gmock/gmock.h>
#include <simdjson.h>

#include <sstream>

#include "base/subprocess.h"
#include "report/numbers.h"
#include "support/ocaml.h"
#include "support/sandbox.h"

namespace dwell {
namespace {

using testing::HasSubstr;
using testing::Not;

// In each program, `work` spends nearly all its time in a call from the line marked CALL to `spin`, which spends it on
// the line marked LOOP.
constexpr const char* kCProgram = R"(static volatile unsigned long sink;
static inline unsigned long mix(unsigned long x) {
	return x / (sink | 3) + x * 7; // MIX
}
__attribute__((noinline)) void spin(long n) {
  sink = 1;
  for (long i = 0; i < n; i++) sink = mix(i); // LOOP
}
__attribute__((noinline)) void work(long n) {
  spin(n); // CALL
  sink = 2;
}
int main(int argc, char** argv) { work(argv[0] ? 50000000L * argc : 0); }
)";

constexpr const char* kRustProgram = R"(use std::hint::black_box;
#[inline(never)]
fn spin(n: u64) -> u64 {
    let (mut i, mut sum) = (0, 1);
    while i < n { sum = sum * 7 / (i | 3) + i; i += 1; } // LOOP
    sum
}
#[inline(never)]
fn work(n: u64) -> u64 {
    let sum = spin(n); // CALL
    sum + 1
}
fn main() { black_box(work(black_box(30_000_000))); }
)";

constexpr const char* kOCamlProgram = R"(let[@inline never] spin n =
  let sum = ref 1 in
  for i = 0 to n do sum := (!sum * 7 / (i lor 3)) + i done; (* LOOP *)
  !sum
let[@inline never] work n =
  let sum = spin n in (* CALL *)
  sum + 1
let () = ignore (Sys.opaque_identity (work 30_000_000))
)";

std::string line_holding(const std::string& text, const std::string& marker) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(marker) != std::string::npos) return line;
  }
  return "no line holds " + marker;
}

// The last percentage before `marker`, which in a listing is the line's total.
double total_percent(const std::string& text, const std::string& marker) {
  const std::string line = line_holding(text, marker);
  const size_t end = line.rfind("%  ", line.find(marker));
  return end == std::string::npos ? 0 : std::stod(line.substr(line.rfind(' ', end)));
}

class Annotate : public testing::Test {
 protected:
  void record(const std::string& file, const std::string& program, const std::string& build) {
    sandbox_.write(file, program);
    sandbox_.check(build + " " + file + " -o app && dwell record --quiet -o app.dwell -- ./app");
  }

  // The line that the report finds costliest must be the marked one, with the report's numbers.
  void expect_marked_line(const std::string& function, const std::string& marker) {
    const std::string json = sandbox_.check("dwell report --json --view lines");
    simdjson::dom::parser parser;
    const simdjson::dom::element report = parser.parse(json);
    int64_t total = 0;
    int64_t self = 0;
    int64_t number = 0;
    for (const simdjson::dom::element line : report["lines"]) {
      if (!std::string_view(line["name"]).ends_with(function) || int64_t(line["total"]) <= total) continue;
      total = line["total"];
      self = line["self"];
      number = line["line"];
    }
    const std::string shown = line_holding(sandbox_.check("dwell annotate " + function), marker);
    const std::string share = format_share(static_cast<double>(total) / int64_t(report["total"]));
    EXPECT_THAT(shown, HasSubstr(share + " "));
    EXPECT_THAT(shown, HasSubstr(" " + std::to_string(number) + "  "));
    EXPECT_THAT(shown, HasSubstr(format_amount(total, Unit::kNanoseconds)));
    if (self != 0) {
      EXPECT_THAT(shown, HasSubstr(format_amount(self, Unit::kNanoseconds)));
    }
    EXPECT_GT(total_percent(shown, marker), 50);
  }

  void expect_lines_and_instructions() {
    expect_marked_line("spin", "LOOP");
    expect_marked_line("work", "CALL");
    const std::string caller = sandbox_.check("dwell annotate app.dwell work --asm");
    EXPECT_GT(total_percent(caller, "spin>"), 50) << caller;
    EXPECT_LT(caller.find("CALL"), caller.find("spin>")) << caller;
    EXPECT_THAT(sandbox_.check("dwell annotate spin --asm"), testing::AllOf(HasSubstr("LOOP"), HasSubstr("div")));
  }

  test::Sandbox sandbox_;
};

TEST_F(Annotate, C) {
  record("app.c", kCProgram, "gcc -O2 -g");
  expect_lines_and_instructions();
}

TEST_F(Annotate, Cpp) {
  DWELL_REQUIRE(find_program("clang++"), "clang++");
  record("app.cpp", kCProgram, "clang++ -O2 -g");
  expect_lines_and_instructions();
}

TEST_F(Annotate, Rust) {
  if (sandbox_.run("rustc --version").status != 0) GTEST_SKIP() << "needs rustc";
  record("app.rs", kRustProgram, "rustc -O -g");
  expect_lines_and_instructions();
}

TEST_F(Annotate, OCaml) {
  for (const char* version : {"4.13", "5"}) {
    const std::optional<std::string> setup = test::ocaml_setup(version);
    DWELL_REQUIRE(setup, std::string("OCaml ") + version);
    record("app.ml", kOCamlProgram, *setup + "\nocamlopt -g");
    expect_lines_and_instructions();
  }
}

TEST_F(Annotate, InstructionsAreThoseThatObjdumpFinds) {
  record("app.c", kCProgram, "gcc -O2 -g");
  const std::string theirs =
      sandbox_.check(R"(objdump --disassemble=spin --no-show-raw-insn app | sed -nE 's/^ +([0-9a-f]+):.*/\1/p')");
  EXPECT_THAT(theirs, Not(testing::IsEmpty()));
  EXPECT_EQ(sandbox_.check(R"(dwell annotate spin --asm | sed -nE 's/.* ([0-9a-f]{3,})    [a-z].*/\1/p')"), theirs);
}

TEST_F(Annotate, AnInlinedFunctionHasItsOwnLinesAndInstructions) {
  record("app.c", kCProgram, "gcc -O2 -g");
  EXPECT_GT(total_percent(sandbox_.check("dwell annotate mix"), "MIX"), 0);
  const std::string inlined = sandbox_.check("dwell annotate mix --asm");
  EXPECT_THAT(inlined, testing::AllOf(HasSubstr("Inlined into spin"), HasSubstr("div"), Not(HasSubstr("LOOP"))));
  EXPECT_THAT(sandbox_.check("dwell annotate spin --asm"), HasSubstr("[inlined mix]"));
}

TEST_F(Annotate, SaysWhenTheSourceHasChangedOrMoved) {
  record("app.c", kCProgram, "gcc -O2 -g");
  EXPECT_THAT(sandbox_.check("dwell annotate work"), Not(HasSubstr("changed")));
  const std::string missing = sandbox_.check("mkdir moved && mv app.c moved && dwell annotate work");
  EXPECT_THAT(missing, HasSubstr("app.c is missing"));
  EXPECT_THAT(missing, testing::ContainsRegex("% +10\n"));
  EXPECT_THAT(sandbox_.check("dwell annotate work --source-dir moved"), HasSubstr("CALL"));

  const std::string edited = sandbox_.check(
      R"(sed 's/CALL/\x1b[2J/' moved/app.c > app.c && touch -d '+1 minute' app.c && dwell annotate work)");
  EXPECT_THAT(edited, HasSubstr("app.c has changed since the build"));
  EXPECT_THAT(edited, HasSubstr(R"(// \x1b[2J)"));
}

TEST_F(Annotate, InstructionsComeOnlyFromTheProgramThatRan) {
  record("app.c", kCProgram, "gcc -O2");
  EXPECT_THAT(sandbox_.check("dwell annotate work"), HasSubstr("Build it with -g"));
  const test::Outcome rebuilt = sandbox_.run("mv app kept && gcc -O1 app.c -o app && dwell annotate work --asm");
  EXPECT_EQ(rebuilt.status, 2);
  EXPECT_EQ(rebuilt.out, "");
  EXPECT_THAT(rebuilt.err, testing::MatchesRegex("dwell: app.dwell: [^\n]*/app [^\n]*\n"));
  EXPECT_GT(total_percent(sandbox_.check("dwell annotate work --asm --binary kept"), "spin>"), 50);
}

TEST_F(Annotate, DoesNotTakeTheUsersFileForTheStandardLibrarys) {
  sandbox_.write("callgrind.out", "events: Ir\nfl=list.ml\nfn=Stdlib.List.map\n1 5\nfn=List.own\n1 5\n");
  sandbox_.write("list.ml", "let own = ()\n");
  EXPECT_THAT(sandbox_.check("dwell annotate callgrind.out own"), HasSubstr("let own"));
  EXPECT_THAT(sandbox_.check("dwell annotate callgrind.out map"), HasSubstr("list.ml is missing"));
}

TEST_F(Annotate, RefusesInOneLine) {
  sandbox_.write("stacks.txt", "main;A.f 2\nmain;B.f 1\n");
  for (const auto& [arguments, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"stacks.txt f", "stacks.txt: 'f' is ambiguous; name one of A.f, B.f"},
           {"stacks.txt A.f --asm", "stacks.txt: --asm needs addresses, and there are none for A.f"},
           {"", "annotate needs a function's name; see 'dwell annotate --help'"},
           {"app.1.dwell", "annotate needs a function's name; see 'dwell annotate --help'"}}) {
    const test::Outcome outcome = sandbox_.run("dwell annotate " + arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.err, "dwell: " + message + "\n");
  }
}

}  // namespace
}  // namespace dwell
