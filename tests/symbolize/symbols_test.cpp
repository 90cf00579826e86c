#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/file_stamp.h"
#include "binary/binary.h"
#include "symbolize/naming.h"
#include "symbolize/vdso.h"

namespace dwell::test {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Symbols, MergeClonesAndKeepStaticNamesakesApart) {
  const Sandbox box;
  box.write("a.c", R"(#include <stdlib.h>
volatile int sink;
__attribute__((noinline)) static void helper(int step) { sink += step; }
__attribute__((noinline)) void work(int n) { if (n == 7) abort(); helper(3); sink++; }
void __work_internal(int) __attribute__((alias("work")));
void a_weak_work(int) __attribute__((weak, alias("work")));
void other(void);
int main(int count, char **words) { work(count); other(); })");
  box.write("b.c",
            "extern volatile int sink;\n__attribute__((noipa)) static void helper(void) { sink--; }\nvoid other(void) "
            "{ helper(); }");
  for (const char* debug : {"", "-g"}) {
    box.check(fmt::format("gcc -O2 {} a.c b.c -o a", debug));
    const Naming work({box.path("a")}, symbol_addresses(box, "a", "work|work.cold"));
    EXPECT_THAT(work.names, ElementsAre("work", "work"));
    EXPECT_EQ(work.profile.functions().size(), 2);
    EXPECT_THAT(Naming({box.path("a")}, symbol_addresses(box, "a", "helper.*")).names,
                ElementsAre("helper (a.c)", "helper (b.c)"));
  }
}

TEST(Symbols, NeverLendAnExportedNameToTheCodeAfterIt) {
  const Sandbox box;
  box.write("a.c", R"(volatile int sink;
static void first(void), second(void);
void exported(void) { first(); second(); }
__attribute__((noinline)) static void first(void) { sink += 1; }
__attribute__((noinline)) static void second(void) { sink += 2; })");
  for (const char* variant : {"strip full -o libfoo.so", "llvm-objcopy-19 --strip-sections full libfoo.so",
                              "strip -R .eh_frame_hdr full -o libfoo.so"}) {
    box.check(fmt::format("gcc -O1 -fno-toplevel-reorder -shared -fPIC a.c -o full && {}", variant));
    const std::vector<uint64_t> starts = symbol_addresses(box, "full", "first|second");
    const auto unnamed = [&](int index) { return fmt::format("libfoo.so+{:#x}", starts.at(index)); };
    EXPECT_THAT(Naming({box.path("libfoo.so")}, {starts[0], starts[0] + 5, starts[1] + 5}).names,
                ElementsAre(unnamed(0), unnamed(0), unnamed(1)))
        << variant;
  }
}

TEST(Symbols, NameStubsForEveryLinker) {
  const Sandbox box;
  box.write("a.c",
            "int puts(const char *); int rand(void); void *taken;\nint main(void) { taken = rand; puts(\"\"); return "
            "rand() + 1; }");
  for (const char* build :
       {"gcc", "gcc -no-pie -fno-pie", "gcc -Wl,-z,now", "gcc -fcf-protection -Wl,-z,ibtplt", "clang-19 -fuse-ld=lld",
        "clang-19 -fuse-ld=lld -Wl,-z,force-ibt",
        "clang-19 -target aarch64-linux-gnu -fuse-ld=lld -nostdlib -shared -fPIC",
        "clang-19 -target aarch64-linux-gnu -fuse-ld=lld -nostdlib -shared -fPIC -Wl,-z,force-bti"}) {
    box.check(fmt::format("{} -O1 -fno-builtin a.c -o a", build));
    const std::vector<uint64_t> stubs = addresses_from(
        box,
        R"(llvm-objdump-19 --disassemble-symbols=main --no-show-raw-insn a | awk '$2 ~ /^(callq|bl)$/ { print $3 }')");
    ASSERT_EQ(stubs.size(), 2) << build;
    EXPECT_THAT(Naming({box.path("a")}, {stubs[0], stubs[0] + 4, stubs[1], stubs[1] + 4}).names,
                ElementsAre("puts@plt", "puts@plt", "rand@plt", "rand@plt"))
        << build;
  }
  box.write("b.c", "#include <string.h>\nint main(int count, char **words) { return strlen(words[0]) + 1; }");
  box.check("gcc -O1 -static b.c -o b");
  EXPECT_THAT(
      Naming(
          {box.path("b")},
          addresses_from(
              box,
              R"(llvm-objdump-19 --disassemble-symbols=main --no-show-raw-insn b | awk '$2 ~ /^(callq|bl)$/ { print $3 }')"))
          .names,
      ElementsAre("strlen@plt"));
}

TEST(Modules, TakeEveryKindOfAddress) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  // With lld, a file offset is neither the address nor the distance from the header.
  box.check("clang-19 -O2 -fuse-ld=lld -no-pie -Wl,--image-base=0x700000 a.c -o a");
  const uint64_t address = symbol_addresses(box, "a", "outer").at(0);
  const std::vector<uint64_t> text =
      addresses_from(box, R"(llvm-readelf-19 -l a | awk '/LOAD.*R E/ { print $2; print $3 }')");
  const uint64_t offset = address - text.at(1) + text.at(0);
  ASSERT_NE(offset, address - 0x700000);
  EXPECT_THAT(Naming({.path = box.path("a"), .address_kind = AddressKind::kFileOffset}, {offset, 1 << 30}).names,
              ElementsAre("outer", "[a]"));
  EXPECT_THAT(Naming({.path = box.path("a"), .address_kind = AddressKind::kImageOffset}, {address - 0x700000}).names,
              ElementsAre("outer"));
}

TEST(Modules, AreNeverNamedFromARebuiltFile) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  box.check("gcc -O2 -Wl,--build-id=0x1234 a.c -o a && cp a copy");
  const std::vector<uint64_t> outer = symbol_addresses(box, "a", "outer");
  const FileStamp stamp = *stamp_of(box.path("a"));
  const Module by_id = {box.path("a"), "1234"};
  const Module by_stamp = {box.path("a"), "", stamp.size, stamp.modified_ns};
  for (const Module& module : {by_id, by_stamp}) {
    const Naming naming(module, outer);
    EXPECT_THAT(naming.names, ElementsAre("outer"));
    EXPECT_THAT(naming.profile.recording.notes, IsEmpty());
  }

  box.check("mv a held && gcc -O2 -Wl,--build-id=0x5678 -Douter=wrong a.c -o a");
  ASSERT_EQ(stamp_of(box.path("a"))->size, stamp.size);
  for (const Module& module : {by_id, by_stamp}) {
    for (const std::string& binary : {std::string(), box.path("a")}) {
      const Naming naming(module, outer, {binary});
      EXPECT_THAT(naming.names, ElementsAre("[a]"));
      EXPECT_THAT(naming.profile.recording.notes, ElementsAre(HasSubstr(box.path("a"))));
    }
    EXPECT_THAT(Naming(module, outer, {.binary = box.path("copy")}).names, ElementsAre("outer"));
    EXPECT_THAT(Naming(module, outer, {.open_paths = {{1, box.path("held")}}}).names, ElementsAre("outer"));
  }
}

TEST(Modules, ThatCannotBeReadAreOneEntryAndANote) {
  const Sandbox box;
  box.check("echo text > plain && touch empty && mkfifo pipe && mkdir folder");
  for (const char* name : {"absent", "plain", "empty", "pipe", "folder"}) {
    const Naming naming({box.path(name)}, {1, 2});
    EXPECT_THAT(naming.names, Each(fmt::format("[{}]", name)));
    EXPECT_THAT(naming.profile.recording.notes, ElementsAre(HasSubstr(box.path(name))));
  }
  EXPECT_THAT(Naming({}, {1}).names, ElementsAre("[unknown]"));
}

TEST(Modules, IncludeTheVdsoOfThisKernelOnly) {
  if (own_vdso().empty()) GTEST_SKIP() << "needs a vDSO";
  const Sandbox box;
  box.write("vdso", own_vdso());
  const std::vector<uint64_t> address =
      addresses_from(box, "llvm-nm-19 -D vdso | awk '/clock_getres/ { print $1; exit }'");
  EXPECT_THAT(Naming({"[vdso]", open_binary({own_vdso()})->build_id()}, address).names,
              ElementsAre(testing::EndsWith("clock_getres")));
  EXPECT_THAT(Naming({"[vdso]", "1234"}, address).names, ElementsAre("[vdso]"));
}

TEST(Modules, IncludeTheCodeOfAJit) {
  const Sandbox box;
  box.write("perf-7.map", "1000 100 old\nnonsense\n0x2000 0x10 JS:*sum file.js:3\r\n1080 20 new\n3000 10\n4000 8 cut");
  EXPECT_THAT(Naming({box.path("perf-7.map")}, {0x1000, 0x1080, 0x10a0, 0x200f, 0x2010, 0x3000, 0x4000}).names,
              ElementsAre("old", "new", "old", "JS:*sum file.js:3", "[jit]", "[jit]", "cut"));
}

TEST(SymbolizeCommand, PrintsChainsForLoadedAddresses) {
  const Sandbox box;
  box.write("a.c", kInlinedSource);
  box.check("gcc -g -O2 -fdebug-prefix-map=$(pwd -P)=/src a.c -o a && gcc -c a.c");
  const uint64_t loaded = 0x550000 + call_sites(box, "a", "probe").at(0);
  EXPECT_EQ(box.check(fmt::format("dwell symbolize a --load-address 0x550000 {:x}", loaded)),
            fmt::format("{:#x}  inner  /src/a.c:4\n          inlined in middle  /src/a.c:8\n          inlined in outer "
                        " /src/a.c:12\n",
                        loaded));
  for (const auto& [arguments, cause] : {std::pair("a 0xfg", "0xfg"),
                                         {"absent 1", "absent"},
                                         {"a.c 1", "a.c"},
                                         {"a.o 1", "object file"},
                                         {"a 1 --bytecode", "no OCaml bytecode"},
                                         {"a 1ffffffffffffffff", "hexadecimal"}}) {
    const Outcome outcome = box.run(fmt::format("dwell symbolize {}", arguments));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, testing::MatchesRegex(fmt::format("dwell: [^\n]*{}[^\n]*\n", cause)));
  }
}

}  // namespace dwell::test
