#!/usr/bin/env bash
# Makes the seeds that come from compilers and from the tests' files, in a folder for each target under this one.
# They are small, as a fuzzer is fast only on small inputs.
set -euo pipefail
tests=$(dirname "$0")/..
programs=$tests/programs
texts=$tests/formats/fixtures/text
mkdir -p addresses apple bytecode callgrind cfi compact_unwind dwarf elf folded frametables instructions json macho \
  marshal names perf work

# link CPU OUTPUT ARGUMENT...: an ELF file with no padding.
link() {
  clang-19 -target "$1-linux-gnu" -O2 -fPIC -fuse-ld=lld -nostdlib -shared -Wl,--nmagic,--build-id -o "$2" "${@:3}"
}

# words SIZE NUMBER...: little-endian.
words() {
  python3 -c 'import sys; size, *rest = (int(word, 0) for word in sys.argv[1:])
sys.stdout.buffer.write(b"".join(number.to_bytes(size, "little") for number in rest))' "$@"
}

text_files() {
  cp "$texts"/{sample,instruments,xctrace} apple
  cp "$texts"/{speedscope,gecko,firefox48,firefox70,landmarks} json
  cp "$texts/callgrind" callgrind
  cp "$texts/perf" perf
  cp "$texts/heap" addresses
  printf 'cc1 9/9 11.0: 5 cpu-clock:\n\t10 f (/absent)\n  a.c:12\ncc1 9/9 11.5: PERF_RECORD_LOST lost 7\n' >perf/lines
  printf '$ cat profile\r\n# a comment\r\nmain;f 1,000\r\n[incomplete];_Z1gi 0.5\r\n' >folded/pasted
  gzip <folded/pasted >folded/packed
  {
    words 8 0 3 0 10000 0 5 3 0x1010 0x1020 0x9000 0 1 0
    tail -n 1 "$texts/heap"
  } >addresses/cpu
  {
    printf gmon && words 4 1 0 0 0
    printf '\0' && words 8 0x1000 0x1010 && words 4 4 100 && printf 'seconds\0\0\0\0\0\0\0\0s' && words 2 1 0 7 2
    printf '\1' && words 8 0x1004 0x1008 && words 4 9
  } >addresses/gmon
}

native_files() {
  local cpu
  for cpu in x86_64 aarch64; do
    link $cpu cfi/$cpu -s -fomit-frame-pointer "$programs"/fuzz/{scopes.cpp,rules.s}
    link $cpu elf/$cpu "$programs/fuzz/scopes.cpp"
    link $cpu work/frames "$programs/macho/frames.c"
    llvm-objcopy-19 -O binary -j .text work/frames work/text
    split -b 256 work/text instructions/$cpu-
  done
  link x86_64 elf/packed -g -Wl,--compress-debug-sections=zlib "$programs/fuzz/scopes.cpp"
  link x86_64 dwarf/clang -g "$programs/fuzz/scopes.cpp"
  g++ -O2 -fPIC -gdwarf-4 -c "$programs/fuzz/scopes.cpp" -o work/gcc.o
  link "$(uname -m)" dwarf/gcc work/gcc.o
}

mach_files() {
  local cpu mach
  for cpu in x86_64 arm64; do
    mach=(clang-19 -target "$cpu-apple-macos13" -O2 -fno-stack-protector -fno-stack-check)
    "${mach[@]}" -g -c "$programs/fuzz/scopes.cpp" -o macho/$cpu.o
    mach+=(-fuse-ld=lld -nostdlib -shared "-Wl,-undefined,dynamic_lookup")
    "${mach[@]}" macho/$cpu.o -o macho/$cpu
    "${mach[@]}" -fomit-frame-pointer "$programs/macho/frames.c" -o compact_unwind/$cpu
    "${mach[@]}" -DDWARF_ONLY "$programs/macho/frames.c" -o compact_unwind/$cpu-dwarf
  done
  llvm-lipo-19 -create macho/{x86_64,arm64}.o -output macho/universal
}

ocaml_files() (
  cp "$programs/fuzz/tiny.ml" work
  cd work
  ocamlopt -g -nopervasives -c tiny.ml
  link "$(uname -m)" ../frametables/named -Wl,-S tiny.o "$programs/fuzz/tables.s"
  clang-19 -fuse-ld=lld -nostdlib -static -Wl,--nmagic,-s,-e0,--unresolved-symbols=ignore-all tiny.o \
    "$programs/fuzz/tables.s" -o ../frametables/stripped
  llvm-objcopy-19 -O binary -j .text tiny.o ../instructions/ocaml
  llvm-ar-19 rc ../elf/archive tiny.o
  ocamlc -g -nopervasives tiny.ml -o ../bytecode/tiny
  ocamlc -nopervasives -a tiny.ml -o ../marshal/library
  cp tiny.cmo ../marshal/object
  ocaml -stdin >../marshal/counts <<<'output_value stdout ["a", ("f", [|3; 70000|]); "b", ("", [||])]'
  printf E >../marshal/events
  ocaml -stdin >>../marshal/events <<<'output_value stdout [8, "A", (("a.ml", 3, 0, 1), 2.5, 1L), 0, "A.f"];;
    output_value stdout ["/absent"]'
)

symbols() {
  local number=0 symbol
  for symbol in $(nm -j work/gcc.o work/tiny.o | grep '^_Z\|^camlTiny.*[a-z]') \
    _ZNKSt6vectorIiSaIiEE4sizeB5cxx11Ev.isra.0 _ZThn8_N1a1fIJiPFvvEEEEDTcl1gfp_EEDpT_ \
    "_ZN1a9\$LT\$b\$GT\$17h0123456789abcdefE" a::f::h0123456789abcdef "camlDune__exe__A.\$2b_12" \
    _RINvNtCs1a_1a1b1fRShTB2_mEKj3_FG_UKCEuDNtB4_1Tp1XeEL_E _RNCNvXs_C1aNtB6_u5f_gkaNtB6_1T1f0; do
    number=$((number + 1))
    printf '0x10 20 %s\n40 8 f.cold\n80 10 %s' "$symbol" "$symbol" >names/$number
  done
}

text_files
native_files
mach_files
ocaml_files
symbols
rm -r work
