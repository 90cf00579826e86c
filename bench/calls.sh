#!/usr/bin/env bash
# Times the whole `dwell record --mode calls` beside a -pg build, uftrace and callgrind, on 28 million tiny calls.
# uftrace needs about 1 GB in TMPDIR.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
if [[ $(uname -sm) != "Linux x86_64" ]]; then
  echo "skipped, as --mode calls needs x86-64 Linux"
  exit
fi
cc -O2 "$root/tests/programs/calls/tiny.c" -o plain
cc -O2 -pg "$root/tests/programs/calls/tiny.c" -o gprof

for ((round = 0; round < rounds; round++)); do
  timed unprofiled ./plain
  mv output expected
  timed dwell dwell record --mode calls -o calls.dwell -- ./plain
  cmp output expected
  timed gprof ./gprof
  timed uftrace uftrace record --no-libcall ./gprof
  rm -r uftrace.data
  timed callgrind valgrind --tool=callgrind --callgrind-out-file=callgrind.out ./plain
done
dwell report --json calls.dwell | python3 -c '
import json, sys
calls = sum(f.get("calls", 0) for f in json.load(sys.stdin)["functions"] if f["name"] in ("mix", "flip", "descend"))
assert calls == 28_000_000, f"dwell counted {calls} calls"'
compare "Counting 28 million calls" ms dwell unprofiled gprof uftrace callgrind
