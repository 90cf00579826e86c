#include <fmt/core.h>
#include <gmock/gmock.h>

#include "symbolize/inspect/inspection.h"
#include "symbolize/naming.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// Joined by spaces.
std::string instrumentation_of(const Sandbox& box, const std::string& file) {
  std::string kinds;
  for (const Instrumentation& found : inspect_file(box.path(file)).instrumentation) {
    kinds.append(kinds.empty() ? "" : " ").append(found.kind);
    EXPECT_FALSE(found.evidence.empty());
  }
  return kinds;
}

class InspectOCaml : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::optional<std::string> found = ocaml_in(box, GetParam());
    DWELL_REQUIRE(found, "OCaml " + GetParam());
    setup = *found;
    box.write("a.ml",
              "let rec count n = if n = 0 then [] else n :: count (n - 1)\nlet version = \"4.99.9\"\nlet () = ignore "
              "(count 3, version)\n");
  }

  Sandbox box;
  std::string setup;
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(Releases, InspectOCaml, testing::Values("4.06", "4.11", "4.13", "4.14", "5.3"));

TEST_P(InspectOCaml, DatesEveryKindOfFile) {
  box.write("b.ml", "let () = print_string Sys.os_type; Sys.catch_break true");
  box.check(
      setup +
      R"(ocamlopt a.ml -o native; strip native -o stripped; ocamlopt b.ml -o with_sys; ocamlc a.ml -o byte; ocamlc -custom a.ml -o custom
      ocamlc -a a.cmo -o a.cma; ocamlc b.ml -o byte_with_sys)");
  std::vector<std::pair<std::string, std::string>> files = {
      {"native", "elf"}, {"stripped", "elf"}, {"a.cmo", "cmo"},           {"a.cma", "cma"}, {"a.cmx", "cmx"},
      {"a.o", "elf"},    {"a.cmi", "cmi"},    {"byte", "ocaml-bytecode"}, {"custom", "elf"}};
  if (GetParam() != "4.06") {
    box.check(setup + "ocamlopt -a a.cmx -o a.cmxa; ocamlc -output-complete-exe a.cmo -o complete");
    files.insert(files.end(), {{"a.cmxa", "cmxa"}, {"a.a", "archive"}, {"complete", "elf"}});
  }
  for (const auto& [name, format] : files) {
    const Inspection file = inspect_file(box.path(name));
    EXPECT_EQ(file.format, format);
    EXPECT_EQ(file.languages[0], "OCaml");
    EXPECT_THAT(file.ocaml.value().version, HasSubstr(GetParam())) << name;
    EXPECT_EQ(instrumentation_of(box, name), "") << name;
  }
  for (const char* name : {"with_sys", "byte_with_sys"}) {
    EXPECT_THAT(box.check(setup + "ocamlopt -version"), StartsWith(inspect_file(box.path(name)).ocaml->version + "\n"))
        << name;
  }
}

TEST_P(InspectOCaml, SeesWhichModulesHaveDebugInformation) {
  for (const bool with_g : {false, true}) {
    box.check(setup + fmt::format("ocamlopt {0} a.ml -o native; ocamlc {0} a.ml -o byte", with_g ? "-g" : ""));
    for (const char* name : {"a.o", "a.cmo", "byte"}) {
      const Inspection file = inspect_file(box.path(name));
      // A compiler with frame pointers always writes lines.
      EXPECT_EQ(file.ocaml->units_with_debug_info != 0, with_g || has_property(file, "frame-pointers")) << name;
    }
    if (GetParam() == "4.06") continue;
    EXPECT_EQ(box.check("dwell inspect native").find("ocamlopt -g") == std::string::npos, with_g);
  }
}

TEST_P(InspectOCaml, FindsItsInstrumentation) {
  box.check(setup +
            "ocamloptp a.ml -o native; strip native -o stripped; ocamlcp a.ml -o byte; ocamlc -a a.cmo -o a.cma");
  for (const char* name : {"native", "stripped", "byte", "a.cmo", "a.cma", "a.o", "a.cmx"})
    EXPECT_EQ(instrumentation_of(box, name), "ocamlprof") << name;

  box.check(setup + "ocamlopt -afl-instrument a.ml -o native; objcopy --strip-all -R .dynsym native stripped");
  for (const char* name : {"native", "stripped", "a.o"}) EXPECT_EQ(instrumentation_of(box, name), "afl") << name;

  if (GetParam() != "4.06") return;
  box.check(setup + "ocamlopt -p a.ml -o native");
  for (const char* name : {"native", "a.o"}) EXPECT_EQ(instrumentation_of(box, name), "gprof") << name;
}

TEST_P(InspectOCaml, IsNotMisledByNames) {
  box.write("profiling.ml",
            "let counters = ref [ \"\" ]\nlet incr table i = table.(i) <- 1\nlet mcount () = \"ocamlprof.dump\"");
  box.write("landmark.ml", "let[@inline never] register name = print_string name");
  box.write("b.ml", "let () = Profiling.counters := [ Profiling.mcount () ]; Landmark.register \"tower\"");
  box.check(setup +
            "ocamlopt profiling.ml landmark.ml b.ml -o native; strip native -o stripped; ocamlc -g profiling.ml "
            "landmark.ml b.ml -o byte");
  for (const char* name : {"native", "stripped", "byte", "b.cmo", "b.o", "profiling.cmo"})
    EXPECT_EQ(instrumentation_of(box, name), "") << name;
}

TEST(Inspect, FindsLandmarksByItsSettingAndItsRegistrations) {
  const Sandbox box;
  box.write("landmark.ml",
            "let on = Sys.getenv_opt \"OCAML_LANDMARKS\"\nexception LandmarkFailure\nlet[@inline never] register "
            "~location name = print_string (location ^ name)");
  box.write("a.ml", "let () = Landmark.register ~location:\"a.ml:1\" \"f\"");
  box.check("ocamlopt landmark.ml a.ml -o native; ocamlc landmark.ml a.ml -o byte");
  for (const char* name : {"native", "byte", "a.cmo", "a.o"})
    EXPECT_EQ(instrumentation_of(box, name), "landmarks") << name;
}

TEST(Inspect, FindsWhatACCompilerAdded) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  for (const auto& [build, kinds] : {std::pair("gcc", ""),
                                     {"gcc -static", ""},
                                     {"gcc -static -Wl,-u,mcount", ""},
                                     {"gcc -pg", "gprof"},
                                     {"gcc -pg -static", "gprof"},
                                     {"gcc -pg -mfentry", "gprof"},
                                     {"gcc -finstrument-functions", "instrument-functions"},
                                     {"gcc --coverage", "coverage"},
                                     {"gcc -fsanitize=address", "asan"},
                                     {"gcc -fsanitize=thread", "tsan"},
                                     {"gcc -fsanitize=undefined", "ubsan"}}) {
    box.check(
        fmt::format("{0} -O1 -c a.c && {0} a.o -o a && strip a -o stripped && rm -f a.a && ar rc a.a a.o", build));
    for (const char* name : {"a", "stripped", "a.o", "a.a"})
      EXPECT_EQ(instrumentation_of(box, name), kinds) << build << " " << name;
  }
  for (const auto& [options, kinds] : {std::pair("-fprofile-instr-generate", "coverage"),
                                       {"-fsanitize=memory", "msan"},
                                       {"-fsanitize-coverage=trace-pc-guard", "sancov"},
                                       {"-fxray-instrument -fxray-instruction-threshold=1", "xray"},
                                       {"-fpatchable-function-entry=5", "patchable-entries"},
                                       {"-target arm64-apple-macos13 -fsanitize=address", "asan"},
                                       {"-target x86_64-apple-macos13 -pg", "gprof"}}) {
    box.check(fmt::format("clang-19 {} -c a.c", options));
    EXPECT_EQ(instrumentation_of(box, "a.o"), kinds) << options;
  }
  box.check(
      "ln -s $(gcc -print-file-name=libc.so.6) libc; ln -s $(which dwell) self; ln -s $(which ocamlopt.opt) compiler; "
      "ln -s $(which ocamlrun) runtime");
  for (const char* name : {"libc", "self", "compiler", "runtime"}) EXPECT_EQ(instrumentation_of(box, name), "") << name;
}

TEST(Inspect, AnswersByExitStatus) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  struct Question {
    const char* kind;
    const char* with;
    const char* without;
  };
  for (const Question& question : {Question{"frame-pointers", "-fno-omit-frame-pointer", "-fomit-frame-pointer"},
                                   {"unwind-tables", "", "-fno-asynchronous-unwind-tables"},
                                   {"debug-info", "-g", ""},
                                   {"gprof", "-pg", ""},
                                   {"sanitizer", "-fsanitize=undefined", "-pg"}}) {
    for (const char* output : {"", "-c", "-shared -fPIC -fno-semantic-interposition"}) {
      const auto status = [&](const char* option) {
        return box.run(fmt::format("gcc -O2 {} {} a.c -o a && dwell inspect a --has {}", option, output, question.kind))
            .status;
      };
      EXPECT_EQ(status(question.with), 0) << question.kind << output;
      EXPECT_EQ(status(question.without), 1) << question.kind << output;
    }
  }
  EXPECT_EQ(box.run("dwell inspect a --has nonsense").status, 2);
}

TEST(Inspect, WritesJsonAndNeverRunsTheFile) {
  const Sandbox box;
  box.write("a.cpp", "#include <fstream>\nint main() { std::ofstream(\"ran\"); }");
  box.write("script", "#!/bin/sh\ntouch ran\n");
  EXPECT_EQ(box.check(R"(g++ -pg -s a.cpp -o a && dwell inspect a --json | python3 -c 'import json, sys
file = json.load(sys.stdin)
print(*(file[key] for key in ("format", "language", "ocaml", "instrumentation", "debug_info")))')"),
            "elf C++ None ['gprof'] False\n");
  const Outcome script = box.run("chmod +x script && dwell inspect script");
  EXPECT_EQ(script.status, 2);
  EXPECT_THAT(script.err, HasSubstr("cannot inspect script: it is a script"));
  EXPECT_NE(box.run("test -e ran").status, 0);
}

}  // namespace dwell::test
