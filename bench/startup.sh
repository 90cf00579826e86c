#!/usr/bin/env bash
# What a recording costs when the program does nothing, and what each child process adds.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
children='for i in {1..500}; do /bin/true; done'

for ((round = 0; round < rounds; round++)); do
  timed dwell dwell -o true.dwell -- true
  timed perf perf record -o perf.data true
  timed alone bash -c "$children"
  timed profiled dwell -q -o children.dwell -- bash -c "$children"
done
compare "The whole of profiling 'true'" ms dwell perf
paste profiled.values alone.values | awk '{ print ($1 - $2) / 500 }' >added.values
compare "Time added to each child process" ms added
