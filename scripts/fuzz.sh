#!/usr/bin/env bash
# Runs one fuzz target, or each in turn: scripts/fuzz.sh [NAME|all] [SECONDS]
# What a target learns stays in build-sanitize/fuzzing/corpus, and what it finds in build-sanitize/fuzzing/found.
set -euo pipefail
cd "$(dirname "$0")/../build-sanitize"
fuzzer=$PWD/tests/fuzz/fuzzer
names=${1:-all}
seconds=${2:-60}

mkdir -p fuzzing/found
cd fuzzing
rm -rf seeds
"$fuzzer" --seeds=seeds
known=$(cd seeds && echo *)
[ "$names" != all ] || names=$known
status=0
for name in $names; do
  if [ ! -d "seeds/$name" ]; then
    echo "dev: there is no target $name; there are: $known" >&2
    exit 2
  fi
  mkdir -p "corpus/$name"
  if "$fuzzer" --target="$name" -max_total_time="$seconds" -timeout=25 -rss_limit_mb=2048 \
    -entropic_scale_per_exec_time=1 \
    -artifact_prefix="$PWD/found/$name-" "corpus/$name" "seeds/$name" >"$name.log" 2>&1; then
    echo "$name: $(tail -n 1 "$name.log")"
  else
    grep -v '^#[0-9]*[[:space:]]' "$name.log" | tail -n 100
    echo "$name: FOUND a fault; the log is $PWD/$name.log"
    status=1
  fi
done
exit $status
