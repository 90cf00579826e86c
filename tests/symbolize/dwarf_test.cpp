#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "support/paths.h"
#include "symbolize/naming.h"

namespace dwell::test {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

TEST(Dwarf, GivesInlineChainsInEveryForm) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  for (const char* build :
       {"gcc -gdwarf-4", "gcc -gdwarf-5", "gcc -g1", "gcc -g -gdwarf64", "gcc -g -flto", "gcc -g -no-pie",
        "gcc -g -gz=zlib", "gcc -g -gz=zlib-gnu", "gcc -g -Wl,--compress-debug-sections=zstd", "gcc -g -gsplit-dwarf",
        "clang-19 -gdwarf-4", "clang-19 -gdwarf-5 -fuse-ld=lld", "clang-19 -gline-tables-only",
        "clang-19 -g -gsplit-dwarf", "clang-19 -g -target aarch64-linux-gnu -fuse-ld=lld -nostdlib -Wl,-e,main"}) {
    box.check(fmt::format("{} -O2 a.c -o a", build));
    const Naming naming({box.path("a")}, call_sites(box, "a", "probe"));
    EXPECT_THAT(naming.places, ElementsAre(kInlinedPlace)) << build;
    for (size_t i = 1; i < naming.profile.functions().size(); ++i)
      EXPECT_EQ(naming.profile.functions()[i].language, Language::kC) << build;
  }
}

TEST(Dwarf, IgnoresCodeThatTheLinkerDropped) {
  const Sandbox box;
  // Its debug information stays, with addresses from 0 to past the live code.
  box.write("dead.h", R"(void dead(void) { __asm__(".skip 65536"); })");
  box.write("a.c", kInlinedSource);
  box.check("gcc -g -O2 -ffunction-sections -fno-toplevel-reorder -Wl,--gc-sections -include dead.h a.c -o a");
  EXPECT_THAT(Naming({box.path("a")}, call_sites(box, "a", "probe")).places, ElementsAre(kInlinedPlace));
}

TEST(DebugFiles, AreFollowedOnlyWhenTheyBelong) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  for (const char* build_id : {"sha1", "none"}) {
    box.check(fmt::format(R"(gcc -g -O2 -Wl,--build-id={0} a.c -o full && gcc -g -O1 -Wl,--build-id={0} a.c -o other
        mkdir -p .debug && objcopy --only-keep-debug full .debug/a.debug
        objcopy --strip-all --add-gnu-debuglink=.debug/a.debug full a && mkdir -p bin && ln -sf ../a bin/link)",
                          build_id));
    const std::vector<uint64_t> site = call_sites(box, "full", "probe");
    EXPECT_THAT(Naming({box.path("a")}, site).places, ElementsAre(kInlinedPlace));
    EXPECT_THAT(Naming({box.path("bin/link")}, site).places, ElementsAre(kInlinedPlace));
    box.check("objcopy --only-keep-debug other .debug/a.debug");
    EXPECT_THAT(Naming({box.path("a")}, site).places,
                ElementsAre(fmt::format("a+{:#x}", symbol_addresses(box, "full", "outer").at(0))));
  }
}

TEST(DebugFiles, AreFoundByBuildIdEvenWithoutTheProgram) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  box.check(R"(gcc -g -O2 -Wl,--build-id=0xabcdef0123 a.c -o full && strip full -o a
      mkdir -p debug/.build-id/ab && objcopy --only-keep-debug --compress-debug-sections full debug/.build-id/ab/cdef0123.debug)");
  const std::vector<uint64_t> site = call_sites(box, "full", "probe");
  setenv("DWELL_DEBUG_DIRS", box.path("debug").c_str(), 1);
  EXPECT_THAT(Naming({box.path("a")}, site).places, ElementsAre(kInlinedPlace));
  EXPECT_THAT(Naming({box.path("gone"), "abcdef0123"}, site).places, ElementsAre(kInlinedPlace));
  unsetenv("DWELL_DEBUG_DIRS");
}

TEST(DebugFiles, IncludeWhatDwzMovedOut) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  for (const char* form : {"", "--dwarf-5"}) {
    box.check(fmt::format("gcc -g -O2 a.c -o a && cp a b && dwz {} -m shared.debug -M shared.debug a b", form));
    const std::vector<uint64_t> site = call_sites(box, "a", "probe");
    EXPECT_THAT(Naming({box.path("a")}, site).places, ElementsAre(kInlinedPlace)) << form;
    box.check("rm shared.debug");
    EXPECT_THAT(Naming({box.path("a")}, site).places, ElementsAre("outer a.c:12")) << form;
  }
}

TEST(DebugFiles, IncludeMiniDebugInfo) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  box.check(R"(gcc -O2 a.c -o full && objcopy --only-keep-debug full mini && xz mini
      objcopy --strip-all --add-section .gnu_debugdata=mini.xz full a)");
  EXPECT_THAT(Naming({box.path("a")}, call_sites(box, "full", "probe")).places, ElementsAre("outer"));
}

TEST(Dwarf, NamesCppAlikeWhetherInlinedOrNot) {
  const Sandbox box;
  box.write("a.cpp", R"(volatile int sink;
extern "C" __attribute__((noinline)) void probe() { sink = 1; }
#define BODY { probe(); sink = __LINE__; }
namespace ns {
__attribute__((noinline)) void twice(int) BODY
__attribute__((noinline)) void twice(double) BODY
namespace { struct Box { __attribute__((always_inline)) void open() BODY }; }
template <typename T> __attribute__((always_inline)) inline void shared(T) BODY
}
auto volatile open_pointer = &ns::Box::open;
auto shared_pointer = &ns::shared<char>;
int main() {
  auto closure = []() __attribute__((always_inline)) BODY;
  ns::Box().open();
  ns::shared('c');
  closure();
  (ns::Box().*open_pointer)();
})");
  for (const std::string compiler : {"g++", "clang++-19"}) {
    box.check(compiler + " -g -O2 a.cpp -o a");
    const Naming naming({box.path("a")}, call_sites(box, "a", "probe"));
    const std::string open = "ns::(anonymous namespace)::Box::open";
    EXPECT_THAT(naming.names, UnorderedElementsAre("ns::twice(int)", "ns::twice(double)", open, "main;" + open,
                                                   "ns::shared<char>", "main;ns::shared<char>",
                                                   compiler == "g++" ? "main;main::{lambda}::operator()"
                                                                     : "main;main::$_0::operator()"));
    EXPECT_EQ(naming.profile.functions().size(), 1 + 6) << compiler;
    for (size_t i = 1; i < naming.profile.functions().size(); ++i)
      EXPECT_EQ(naming.profile.functions()[i].language, Language::kCpp);
  }
}

TEST(Dwarf, KeepsChainsThatFollowALocalClass) {
  const Sandbox box;
  box.write("a.cpp", R"(volatile int sink;
extern "C" __attribute__((noinline)) void probe() { sink = 1; }
__attribute__((always_inline)) inline void inner() { probe(); sink = 2; }
int main() {
  struct Local { __attribute__((noinline)) static void run() { inner(); } };
  Local::run();
  { volatile int first = 0; { volatile int second = first; { volatile int third = second; inner(); sink = third; } } }
})");
  box.check("g++ -g -O2 a.cpp -o a");
  EXPECT_THAT(Naming({box.path("a")}, call_sites(box, "a", "probe")).names,
              UnorderedElementsAre("main::Local::run;inner", "main;inner"));
}

TEST(Dwarf, AgreesWithLlvmSymbolizerOnLibraryCode) {
  const Sandbox box;
  box.write("a.cpp", R"(#include <algorithm>
#include <map>
#include <vector>
int main(int count, char**) {
  std::map<int, std::vector<int>> lists;
  for (int i = 0; i < count * 9; ++i) lists[i % count].push_back(-i);
  std::stable_sort(lists[0].begin(), lists[0].end(), [](int a, int b) { return a % 7 < b % 7; });
  return lists[0][0];
})");
  box.check("clang++-19 -g -O2 a.cpp -o a");
  const std::vector<uint64_t> addresses = addresses_from(box, R"(llvm-objdump-19 -d a |
      awk '/>:$/ { wanted = /<(main|_Z.*)>/ && !/@plt/ } wanted && /^ +[0-9a-f]+:/ && !/nop|int3/ { print "0x" $1 }' | tr -d : | tee list)");
  ASSERT_GT(addresses.size(), 500);
  // Each gives the lines of a chain, innermost first.
  const std::string reference = box.check(R"(llvm-symbolizer-19 -e a --functions=none < list |
      awk -F: '$0 == "" { print lines; lines = ""; next } { lines = lines " " $2 }')");
  const std::string ours = box.check(R"(dwell symbolize a --json - < list | python3 -c 'import json, sys
for entry in json.load(sys.stdin): print("".join(" %d" % frame.get("line", 0) for frame in entry["frames"]))')");
  EXPECT_EQ(ours, reference);
}

TEST(Dwarf, NamesRust) {
  const Sandbox box;
  if (box.run("rustc --version").status != 0) GTEST_SKIP() << "needs rustc";
  box.write("a.rs", R"(#[no_mangle] #[inline(never)] pub extern "C" fn probe() { std::hint::black_box(1); }
struct Meter;
trait Read { fn read(&self); }
impl Read for Meter { #[inline(always)] fn read(&self) { probe(); std::hint::black_box(2); } }
#[inline(never)] fn run() { Meter.read(); std::hint::black_box(3); }
fn main() { run(); }
)");
  for (const char* scheme : {"", "-C symbol-mangling-version=v0"}) {
    box.check(fmt::format("rustc -g -O -C relocation-model=static -C relro-level=off {} a.rs", scheme));
    const Naming naming({box.path("a")}, call_sites(box, "a", "probe"));
    EXPECT_THAT(naming.places, ElementsAre("a::run a.rs:5;<a::Meter as a::Read>::read a.rs:4"));
    EXPECT_EQ(naming.profile.functions().back().language, Language::kRust);
  }
}

TEST(Dwarf, NamesGo) {
  const Sandbox box;
  const std::string go = tool_path("go/bin/go");
  DWELL_REQUIRE(box.run(go + " version").status == 0, "Go");
  box.write("a.go", R"(package main
var sink int
type Meter struct{}
//go:noinline
func probe() { sink++ }
func step() { probe() }
//go:noinline
func (m *Meter) Read() { step() }
func main() { new(Meter).Read() }
)");
  box.check(fmt::format("CGO_ENABLED=0 {} build -o a a.go", go));
  const Naming naming(
      {box.path("a")},
      addresses_from(
          box,
          R"(llvm-objdump-19 '--disassemble-symbols=main.(*Meter).Read' a | awk -F: '/<main.probe>/ { print $1 }')"));
  EXPECT_THAT(naming.places, ElementsAre("main.(*Meter).Read a.go:8;main.step a.go:6"));
  EXPECT_EQ(naming.profile.functions().back().language, Language::kGo);
}

}  // namespace dwell::test
