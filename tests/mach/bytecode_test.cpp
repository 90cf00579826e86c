#include "mach/mach_sandbox.h"

namespace dwell::test {

TEST_F(FakeMac, ShowsBytecodeFromTheSavedPosition) {
  sandbox_.write("nest.ml", "let inner x = x * x + 1\nlet outer x = 1 + inner x\nlet () = ignore (outer 2)");
  sandbox_.check(R"sh(ocamlc -g nest.ml -o nest.byte
    place() { seq 0 4 40000 | xargs printf '%x\n' | dwell symbolize nest.byte - | grep " $1 " | tail -1 | cut -d' ' -f1; }
    echo "enum { IN_INNER = $(place Nest.inner), IN_OUTER = $(place Nest.outer) };" > loaded.h
    python3 >> loaded.h -c '
import struct
file = open("nest.byte", "rb").read()
count, = struct.unpack(">I", file[-16:-12])
sections = list(struct.iter_unpack(">4sI", file[-16 - 8 * count:-16]))
names = [name for name, size in sections]
start = len(file) - 16 - 8 * count - sum(size for name, size in sections[names.index(b"CODE"):])
code = file[start:start + dict(sections)[b"CODE"]]
print("static const int kCode[] = {", *(f"{word}," for word, in struct.iter_unpack("<i", code)), "};")'
    clang-19 -target x86_64-apple-macos13 -O2 -fomit-frame-pointer -fno-stack-protector -fuse-ld=lld -nostdlib \
      -Wl,-headerpad,400,-adhoc_codesign,-e,_program_main interpreter.c -o program)sh");
  // From another folder, as the name is relative to the program's.
  const Outcome outcome =
      run("dyld nest.byte & until grep -q '^70000000' /proc/$!/maps; do sleep 0.01; done\n"
          "(out=$PWD/out.dwell; cd / && $record cpu $out --pid $!); wait $!");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_GT(share_of(stacks_, "program_main;Nest.outer;Nest.inner;primitive"), 80)
      << testing::PrintToString(stacks_) << notes();
}

}  // namespace dwell::test
