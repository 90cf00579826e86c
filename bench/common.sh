# shellcheck shell=bash
# What the benchmarks share. It leaves them in an empty folder, with dwell first on PATH.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$root/build/bin:$PATH
# shellcheck disable=SC2034 # The benchmarks use it.
rounds=${ROUNDS:-5}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# sized FULL SMALL: the first, or with SMALL=1 the second, which is only enough to show that a benchmark runs.
sized() { if [[ -z ${SMALL:-} ]]; then echo "$1"; else echo "$2"; fi; }

# build_workload NAME [FLAG...]: one of the tests' programs.
build_workload() {
  local source=$1 compiler=cc
  shift
  [[ $source == *.c ]] || compiler=c++
  $compiler -O2 -g -pthread -DTRUTH_FILE='"truth"' "$root/tests/programs/record/$source" -o "${source%.*}" "$@"
}

# A file that keeps clang++ busy for some seconds.
write_big_cpp() {
  printf '#include <regex>\nbool f(const char* s) { return std::regex_match(s, std::regex(s)); }\n' >big.cpp
}

# note NAME VALUE: one round's measurement.
note() { echo "$2" >>"$1.values"; }

# timed NAME COMMAND...: notes the command's wall time in milliseconds.
timed() {
  local name=$1 start=$EPOCHREALTIME
  shift
  "$@" >output 2>messages || { cat messages >&2 && exit 1; }
  note "$name" "$(awk "BEGIN { print ($EPOCHREALTIME - $start) * 1000 }")"
}

# weighed NAME COMMAND...: as timed, and notes its peak memory in MiB as NAME-memory.
weighed() {
  timed "$1" /usr/bin/time -f %M -o memory "${@:2}"
  note "$1-memory" "$(awk '{ print $1 / 1024 }' memory)"
}

# since_end NAME: notes the milliseconds since a program ran `$mark_end`.
# shellcheck disable=SC2016,SC2034 # The program's shell expands it.
mark_end='echo $EPOCHREALTIME > ended'
since_end() { note "$1" "$(awk "{ print ($EPOCHREALTIME - \$1) * 1000 }" ended)"; }

# The median of the numbers on standard input, and their range.
spread() {
  sort -g | awk -v unit="$1" '{ v[NR] = $1 }
    END { format = v[NR] < 1000 ? "%.3g" : "%.0f"; printf format "%s (" format "-" format ")", v[int((NR + 1) / 2)], unit, v[1], v[NR] }'
}

# compare TITLE UNIT OWN PEER...: each one's values, and each peer's as a multiple of OWN's, round by round.
compare() {
  local unit=$2 own=$3 peer
  printf '%s\n  %-22s %s\n' "$1" "$own" "$(spread " $unit" <"$own.values")"
  shift 3
  for peer in "$@"; do
    printf '  %-22s %-28s %s\n' "$peer" "$(spread " $unit" <"$peer.values")" \
      "$(paste "$peer.values" "$own.values" | awk '{ print $1 / $2 }' | spread x)"
  done
}
