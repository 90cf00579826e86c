#!/usr/bin/env bash
# Times the whole `dwell record --mode calls` beside a -pg build, uftrace and callgrind, on 28 million tiny calls.
# The tools take turns, ROUNDS times. uftrace needs about 1 GB in TMPDIR.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/.." && pwd)
dwell=${DWELL:-$root/build/bin/dwell}
rounds=${ROUNDS:-5}
if [[ $(uname -sm) != "Linux x86_64" ]]; then
  echo "calls: skipped, as --mode calls needs x86-64 Linux"
  exit
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cc -O2 "$root/tests/programs/calls/tiny.c" -o plain
cc -O2 -pg "$root/tests/programs/calls/tiny.c" -o gprof
./plain >expected

# measure NAME COMMAND...: appends the name, and wall, user and system seconds, to the file "seconds".
measure() {
  local TIMEFORMAT="$1 %3R %3U %3S"
  shift
  { time "$@" >output 2>messages; } 2>>seconds || { cat messages >&2 && exit 1; }
  cmp output expected
}

for ((round = 0; round < rounds; round++)); do
  measure dwell "$dwell" record --mode calls -o calls.dwell -- ./plain
  measure unprofiled ./plain
  measure -pg ./gprof
  measure uftrace uftrace record --no-libcall ./gprof
  rm -r uftrace.data
  measure callgrind valgrind --tool=callgrind --callgrind-out-file=callgrind.out ./plain
done

"$dwell" report --json calls.dwell | python3 -c '
import json, statistics, sys

calls = sum(f.get("calls", 0) for f in json.load(sys.stdin)["functions"] if f["name"] in ("mix", "flip", "descend"))
assert calls == 28_000_000, f"dwell counted {calls} calls"
runs = {}
for name, wall, user, system in map(str.split, open("seconds")):
    runs.setdefault(name, []).append((float(wall), float(user) + float(system)))

def times_dwell(name, clock):
    ratios = [other[clock] / own[clock] for other, own in zip(runs[name], runs["dwell"])]
    return f"{statistics.median(ratios):.2f}x ({min(ratios):.2f}-{max(ratios):.2f})"

row = "{:<11}{:>9}{:>9}  {:<24}{:<24}{}".format
print(f"{calls:,} calls; medians, with the range over the rounds")
print(row("", "wall ms", "CPU ms", "wall / dwell", "CPU / dwell", "target"))
for name, target in ("unprofiled", ""), ("dwell", ""), ("-pg", "2x"), ("uftrace", "10x"), ("callgrind", "10x"):
    wall, cpu = (round(1000 * statistics.median(clock)) for clock in zip(*runs[name]))
    print(row(name, wall, cpu, times_dwell(name, 0), times_dwell(name, 1), target))
'
