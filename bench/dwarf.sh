#!/usr/bin/env bash
# A C++ program with 300 MB of DWARF, Debian's wb_command: the time from its end to a table with inlined calls, and the
# cost of naming the same addresses.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
if [[ -n ${SMALL:-} ]]; then
  build_workload soak.cpp
  program=$work/soak
  job="./soak exceptions"
else
  # shellcheck source=scripts/setup.sh
  (cd "$root" && source scripts/setup.sh && install_packages bench_dwarf)
  export OMP_NUM_THREADS=1
  program=/usr/bin/wb_command
  job="wb_command -surface-create-sphere 160000 s.surf.gii && wb_command -surface-curvature s.surf.gii -mean m.func.gii &&
       wb_command -metric-smoothing s.surf.gii m.func.gii 1 o.func.gii"
fi

for ((round = 0; round < rounds; round++)); do
  dwell -o job.dwell -- bash -c "$job; $mark_end" 2>table
  since_end dwell
  perf record -q -F 1000 --call-graph dwarf -o perf.data bash -c "$job; $mark_end"
  perf report --stdio --inline >table 2>/dev/null
  since_end perf
done
compare "From the program's end to a named table" ms dwell perf

perf script --no-inline -F ip,dso | awk -v program="($program)" '$2 == program { print "0x" $1 }' | sort -u >addresses
[[ -s addresses ]]
rm ./*.values
for ((round = 0; round < rounds; round++)); do
  weighed dwell dwell symbolize "$program" - <addresses
  weighed llvm-symbolizer llvm-symbolizer-19 --obj="$program" <addresses
done
compare "Naming its $(wc -l <addresses) addresses" ms dwell llvm-symbolizer
compare "Their peak memory" MiB dwell-memory llvm-symbolizer-memory
