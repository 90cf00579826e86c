#!/usr/bin/env bash
# The top table of a pprof file of 100,000 stacks, beside Go's pprof.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
PATH=$HOME/.cache/dwell/go/bin:$PATH
pprof=$(CGO_ENABLED=0 go tool -n pprof)
awk 'BEGIN {
  srand(1)
  for (stack = 0; stack < 100000; stack++) {
    line = "main"
    for (depth = 5 + int(rand() * 30); depth > 0; depth--) line = line ";pkg.function" int(rand() ^ 3 * 5000)
    print line, 1 + int(rand() * 1000)
  }
}' | dwell export - --format pprof -o big.pprof

for ((round = 0; round < rounds; round++)); do
  weighed dwell dwell report --view top big.pprof
  weighed pprof "$pprof" -top big.pprof
done
compare "Top table" ms dwell pprof
compare "Its peak memory" MiB dwell-memory pprof-memory
