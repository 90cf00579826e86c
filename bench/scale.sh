#!/usr/bin/env bash
# Every command on four shapes of input, each at a tenth of a large size and at that size. It prints processor time and
# peak memory, and marks with ! what grows over 1.5 times faster than its input. SHAPES picks some of them.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
formats="folded pprof callgrind speedscope firefox"

# Each of these makes the file $2 at size $1. The first takes tenths of a second.
make_long() {
  write_big_cpp
  dwell -q -o "$2" --rate 10000 -- bash -c "timeout ${1}e-1 bash -c 'while :; do clang++ -O2 -c big.cpp; done'
    awk '/VmHWM/ { printf \"%.0f\", \$2 / 1024 }' /proc/\$PPID/status > $2.recorder"
}
make_threads() {
  build_workload blocking.c
  THREADS=$1 dwell -q -o "$2" --mode wall -- bash -c "timeout $(sized 20 1) ./blocking hangs; true"
}
make_deep() {
  build_workload shares.c
  DEPTH=$1 dwell -q -o "$2" -- ./shares deep
}
make_folded() {
  awk -v bytes="$1" 'BEGIN {
    srand(1)
    for (stack = 0; stack < bytes / 5000; stack++) {
      line = "main"
      for (depth = 5 + int(rand() * 30); depth > 0; depth--) line = line ";package::Class::function" int(rand() ^ 3 * 20000)
      stacks[stack] = line
    }
    for (size = 0; size < bytes; size += length(line) + 4) print line = stacks[int(rand() * stack)], 1 + int(rand() * 99)
  }' >"$2"
}

# row TITLE ARGUMENT...: dwell's cost at both sizes; @ in an argument stands for the input.
row() {
  local title=$1 input
  shift
  for input in small large; do
    /usr/bin/time -f '%U %S %M' -o "$input.cost" dwell "${@//@/$input}" >/dev/null 2>messages || { cat messages >&2 && exit 1; }
  done
  paste small.cost large.cost | awk -v title="$title" '{
    small = $1 + $2; large = $4 + $5
    printf "  %-22s %6.2f %6.2f s%s %6.0f %6.0f MiB%s\n", title, small, large,
      (large > 15 * (small + 0.01) ? "!" : " "), $3 / 1024, $6 / 1024, ($6 > 15 * $3 ? "!" : "") }'
}

# sweep SHAPE SIZE TITLE FUNCTION
sweep() {
  [[ " ${SHAPES:-$1} " == *" $1 "* ]] || return 0
  rm -f small* large*
  "make_$1" "$(($2 / 10))" small
  "make_$1" "$2" large
  echo "$3"
  [[ ! -e large.recorder ]] || printf '  %-38s %6s %6s MiB\n' record "$(cat small.recorder)" "$(cat large.recorder)"
  for view in summary top tree callers graph lines threads modules; do row "report $view" report @ --view $view; done
  row "report --json" report @ --json
  row "report with filters" report @ --focus "$4" --hide '[aeiou]$'
  row diff diff @ @
  row merge merge @ @ -o merged
  row view view @ -o page.html
  [[ $1 != deep ]] || row annotate annotate @ "$4" --asm
  for format in svg dot $formats; do row "export $format" export @ --format "$format" -o "@.$format"; done
  for format in $formats; do row "read $format" report "@.$format" --view top; done
}

sweep long "$(sized 600 10)" "clang++, in as many samples as ten minutes give" main
sweep threads "$(sized 2000 20)" "2,000 threads, by the wall clock" takes_lock
sweep deep "$(sized 100000 100)" "A recursion 100,000 deep" ping
sweep folded "$(sized 1000000000 1000000)" "1 GB of folded stacks" main
