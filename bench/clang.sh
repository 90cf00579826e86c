#!/usr/bin/env bash
# A clang++ compile: the time from its end to a table of names, and the size of the file.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
write_big_cpp
compile=(bash -c "clang++ -O2 -c big.cpp; $mark_end")

for ((round = 0; round < rounds; round++)); do
  dwell -o clang.dwell -- "${compile[@]}" 2>table
  since_end dwell
  note dwell-file $(($(wc -c <clang.dwell) / 1000))
  perf record -q -F 1000 --call-graph dwarf -o perf.data "${compile[@]}"
  perf report --stdio --no-inline -g none >table 2>/dev/null
  since_end perf
  note perf-file $(($(wc -c <perf.data) / 1000))
done
compare "From the program's end to a named table" ms dwell perf
compare "File size" kB dwell-file perf-file
