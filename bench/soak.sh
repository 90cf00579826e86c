#!/usr/bin/env bash
# A minute at 10 kHz on threads that allocate, load libraries, fork and throw. It fails on a crash, a hang or a loss.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
export SOAK_SECONDS=${SOAK_SECONDS:-$(sized 60 4)}
build_workload soak.cpp -Wl,-rpath,"$work"
for name in one two; do
  build_workload plugin.c -shared -fPIC -DNAME="in_$name"
  mv plugin "lib$name.so"
done

timeout $((SOAK_SECONDS * 2 + 30)) dwell --rate 10000 -o soak.dwell -- bash -c './soak everything; times > used' 2>&1 | sed '/^$/,$d'
used=$(tr ms '  ' <used | awk '{ t += 60 * ($1 + $3) + $2 + $4 } END { print t }')
dwell export --format folded soak.dwell | awk -v used="$used" '
  { total += $NF / 1e9 }
  /^\[/ { unplaced += $NF / 1e9 }
  /through_one.*in_two|through_two.*in_one/ { misnamed++ }
  END {
    printf "The profile holds %.1f s of the %.1f s used; %.1f%% is under a label; %d stacks are misnamed.\n",
      total, used, 100 * unplaced / total, misnamed
    exit total < 0.98 * used || total > 1.02 * used || misnamed > 0
  }'
