#!/usr/bin/env bash
# How long one sample holds the program up, as the program itself sees it.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
cc -O2 "$root/bench/programs/gaps.c" -o gaps
profiler=$(cc -print-file-name=libprofiler.so)

for depth in 50 5000; do
  rm -f ./*.values
  for ((round = 0; round < rounds; round++)); do
    note dwell "$(dwell -q -o /dev/null --rate 1000 -- ./gaps $depth 1000)"
    note empty-handler "$(./gaps $depth 1000 empty)"
    # Its timer fires no faster than the kernel's tick.
    note gperftools "$(LD_PRELOAD=$profiler CPUPROFILE=gperftools.out CPUPROFILE_FREQUENCY=100 ./gaps $depth 100 2>/dev/null)"
  done
  compare "Pause per sample, $depth frames" us dwell empty-handler gperftools
done
