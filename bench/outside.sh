#!/usr/bin/env bash
# Sampling a running process: the stall beside a gdb backtrace, and the cost of watching 500 sleeping threads.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
cc -O2 -g "$root/bench/programs/gaps.c" -o gaps
build_workload blocking.c

start() {
  rm -f ready
  "$@" >result &
  target=$!
  until [ -e ready ]; do sleep 0.001; done
}

for ((round = 0; round < rounds; round++)); do
  start ./gaps 50 500
  dwell record -q -o /dev/null --rate 1000 --pid $target
  wait $target
  note dwell "$(cat result)"

  start ./gaps 50 1
  gdb -nx -batch -p $target -ex bt >/dev/null 2>&1
  wait $target
  note gdb "$(cat result)"

  THREADS=500 start ./blocking hangs
  TIMEFORMAT='%R %U %S'
  { time dwell record -q -o idle.dwell --mode wall --duration 4 --pid $target; } 2>seconds
  kill $target
  wait $target || true
  note watching "$(awk '{ print 100 * ($2 + $3) / $1 }' seconds)"
done
compare "Stall per sample, 50 frames" us dwell gdb
compare "dwell's share of a core, over 500 sleeping threads" % watching
