#include <gmock/gmock.h>

#include "support/folded.h"
#include "support/ocaml.h"
#include "support/sandbox.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Commands : public testing::Test {
 protected:
  void SetUp() override {
    box_.write("old.txt", "main;load;copy 1000\nmain;save;copy 3000\nmain;walk;walk;walk 1000\n");
    box_.write("new.txt", "main;load;copy 3000\nmain;save;copy 3010\nmain;walk;walk;walk 990\n");
  }

  // The value of a Python expression in `j`, the command's JSON.
  std::string query(const std::string& command, const std::string& expression) const {
    box_.write("query.py", "import json, sys\nj = json.load(sys.stdin)\nprint(" + expression + ", end='')");
    return box_.check(command + " | python3 query.py");
  }

  void expect_refusal(const std::string& command, const std::string& words) const {
    const Outcome outcome = box_.run(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(words));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }

  Sandbox box_;
};

TEST_F(Commands, JsonKeepsItsContract) {
  EXPECT_EQ(query("dwell report old.txt --json", "j['unit'], j['total'], j['samples'], j['complete_samples']"),
            "count 5000 5000 5000");
  EXPECT_EQ(query("dwell report - --json < old.txt",
                  "[(f['name'], f['self'], f['total'], 'calls' in f) for f in j['functions'][:3]]"),
            "[('copy', 4000, 4000, False), ('walk', 1000, 1000, False), ('main', 0, 5000, False)]");
  EXPECT_EQ(query("dwell report old.txt --json --view graph",
                  "[(e['caller'], e['total']) for e in j['edges'] if e['callee'] == 'copy']"),
            "[('load', 1000), ('save', 3000)]");
  EXPECT_EQ(query("dwell report old.txt --json --view tree", "len(j['tree']), sum(n['self'] for n in j['tree'])"),
            "6 5000");
}

TEST_F(Commands, FiltersMeanTheSameInEveryCommand) {
  const std::string filters = " --focus copy --ignore save --hide copy";
  EXPECT_EQ(box_.check("dwell export old.txt --format folded" + filters), "main;load 1000\n");
  EXPECT_EQ(query("dwell report old.txt --json" + filters, "j['total']"), "1000");
  EXPECT_EQ(query("dwell diff old.txt new.txt --json" + filters, "j['total']['change']"), "2000");
  EXPECT_EQ(box_.check("dwell merge old.txt new.txt -o m.dwell" + filters + " && dwell export --format folded"),
            "main;load 4000\n");
}

TEST_F(Commands, ReadersTakeTheNewestProfiles) {
  expect_refusal("dwell report", "no .dwell file");
  box_.check("dwell export new.txt --format dwell -o a.dwell");
  expect_refusal("dwell diff", "a.dwell is the only");
  box_.check("dwell export old.txt --format dwell -o b.dwell && touch -t 202001010000 b.dwell");
  EXPECT_EQ(query("dwell report --json", "j['total']"), "7000");
  EXPECT_EQ(query("dwell diff --json", "j['old_file'], j['new_file']"), "b.dwell a.dwell");
}

TEST_F(Commands, BadUsageGetsOneLine) {
  expect_refusal("dwell report old.txt --focus '('", "--focus takes a regular expression");
  expect_refusal("dwell report old.txt --metric nope", "old.txt: the profile has no metric 'nope'");
  expect_refusal("dwell report missing.txt", "missing.txt");
  expect_refusal("dwell export old.txt --format svg -o no/such/folder.svg", "no/such/folder.svg");
  expect_refusal("dwell diff old.txt", "two profiles");
  expect_refusal("dwell diff old.txt new.txt --fail-above lots", "--fail-above takes a number");
}

TEST_F(Commands, DiffGatesByExitStatus) {
  const Outcome failed = box_.run("dwell diff old.txt new.txt --fail-above 10");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("Failed: the total and copy grew by more than 10% of the old total."));
  EXPECT_THAT(failed.out, HasSubstr("in main › load"));
  EXPECT_THAT(failed.out, Not(HasSubstr("walk")));
  EXPECT_EQ(box_.run("dwell diff old.txt new.txt --fail-above 10 --format svg").status, 1);
  EXPECT_EQ(box_.run("dwell diff old.txt new.txt --fail-above 50").status, 0);
  EXPECT_EQ(box_.run("dwell diff new.txt old.txt --fail-above 10").status, 0);
  EXPECT_EQ(box_.run("dwell diff old.txt new.txt").status, 0);
}

TEST_F(Commands, MarkdownKeepsNamesInTheirCell) {
  box_.write("odd.txt", "main;a|b`c 9000\n");
  EXPECT_THAT(box_.check("dwell diff old.txt odd.txt --format markdown"), HasSubstr("| `` a\\|b`c `` | +9,000 "));
}

TEST_F(Commands, AMergeKeepsEachOrigin) {
  box_.check("dwell merge old.txt new.txt -o both.dwell");
  EXPECT_EQ(query("dwell report both.dwell --json", "[(p['origin'], p['total']) for p in j['processes']]"),
            "[('old.txt', 5000), ('new.txt', 7000)]");
  EXPECT_EQ(parse_folded(box_.check("dwell export both.dwell --format folded --origin new")),
            parse_folded(box_.read("new.txt")));
}

TEST_F(Commands, AFlameGraphIsXmlWithTheRightNamesAndWidths) {
  box_.write("odd.txt", "main;a<b>&c\"q\"\\n]]></script>\x1b\uFFFF 1\nmain;rest 3\n");
  box_.write("frames.py", R"(import sys, xml.etree.ElementTree as xml
for frame in xml.parse(sys.stdin).getroot().findall('{*}svg/{*}svg'):
    print(frame.get('x'), frame.get('width'), ascii(frame.find('{*}text').text)))");
  EXPECT_EQ(box_.check("dwell export odd.txt --format svg | python3 frames.py"), R"(0.00000% 100.00000% 'all'
0.00000% 100.00000% 'main'
0.00000% 25.00000% 'a<b>&c"q"\\n]]></script>\\x1b\ufffd'
25.00000% 75.00000% 'rest'
)");
  EXPECT_THAT(box_.check("dwell diff odd.txt old.txt --format svg | python3 frames.py"), HasSubstr("'rest'"))
      << "though it is gone";
}

TEST_F(Commands, AClickZoomsAFlameGraphInABrowser) {
  DWELL_REQUIRE(box_.run("command -v chromium").status == 0, "Chromium");
  std::string svg = box_.check("dwell export old.txt --format svg");
  svg.insert(svg.rfind("</svg>"), R"(<script>
const boxes = [...document.querySelectorAll("#frames > svg")];
const label = (box) => box.querySelector("text").textContent;
boxes.find((box) => label(box) === "save").dispatchEvent(new Event("click"));
const widths = boxes.map((box) => label(box) + "=" + Math.round(box.width.baseVal.value));
document.documentElement.setAttribute("widths", widths.slice(0, 5).join());
</script>)");
  box_.write("flame.svg", svg);
  EXPECT_THAT(box_.check("chromium --headless --no-sandbox --user-data-dir=browser --dump-dom flame.svg"),
              HasSubstr("widths=\"all=1184,main=1184,load=0,save=1184,walk=0\""));
}

TEST_F(Commands, GraphvizDrawsTheNamesAndNumbers) {
  DWELL_REQUIRE(box_.run("command -v dot").status == 0, "Graphviz");
  box_.write("odd.txt", "main;a<b>&lt \"q\"\\n{x}\\ 1\nmain;rest 3\n");
  const std::string drawn =
      query("dwell export odd.txt --format dot | dot -Tjson",
            "*[op['text'] for o in j['objects'] + j['edges'] for op in o['_ldraw_'] if 'text' in op], sep='|'");
  EXPECT_THAT(drawn, HasSubstr("a<b>&lt \"q\"\\n{x}\\|self 1 (25.0%)|total 1 (25.0%)"));
  EXPECT_THAT(drawn, HasSubstr("main|self 0 (0.0%)|total 4 (100.0%)"));
}

TEST_F(Commands, ColourIsOnlyForATerminal) {
  box_.write("on_terminal.py", "import pty, sys\npty.spawn(sys.argv[1:])");
  EXPECT_THAT(box_.check("env -u NO_COLOR TERM=xterm python3 on_terminal.py dwell report old.txt"), HasSubstr("\x1b["));
  EXPECT_THAT(box_.check("NO_COLOR=1 TERM=xterm python3 on_terminal.py dwell report old.txt"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(box_.check("env -u NO_COLOR TERM=xterm dwell report old.txt"), Not(HasSubstr("\x1b")));
}

class RealOCaml : public Commands, public testing::WithParamInterface<const char*> {};

// Each argument makes the program spend 40% of its time or more in the class, so 25% is far outside the noise.
TEST_P(RealOCaml, TheRuntimesCostIsChargedToItsCause) {
  const std::optional<std::string> setup = ocaml_setup(GetParam());
  DWELL_REQUIRE(setup, std::string("OCaml ") + GetParam());
  box_.copy_program("runtime_costs.ml");
  box_.check(*setup + "\nocamlopt -g runtime_costs.ml -o costs");
  const auto largest = [&](const std::string& argument) {
    return query("dwell record -q -- ./costs " + argument + " && dwell report --json",
                 "*[(c['class'], c['causes'][0]['name'], c['causes'][0]['line']) for c in j['runtime'] "
                 "if c['causes'] and c['total'] > 0.25 * j['total']][:1]");
  };
  EXPECT_EQ(largest("compare"), "('polymorphic compare', 'Runtime_costs.lookup', 5)");
  EXPECT_THAT(largest("hash"), HasSubstr("('polymorphic hash', 'Runtime_costs.digest'"));
  EXPECT_EQ(largest("barrier"), "('write barrier', 'Runtime_costs.store', 12)");
  EXPECT_THAT(largest("gc"), HasSubstr("or GC', 'Runtime_costs.retain'"));
}

INSTANTIATE_TEST_SUITE_P(Versions, RealOCaml, testing::Values("4.13", "5"));

}  // namespace
}  // namespace dwell::test
