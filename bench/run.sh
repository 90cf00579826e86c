#!/usr/bin/env bash
# Runs the named benchmarks, or all of them. ROUNDS sets how often the tools take turns, and SMALL=1 shrinks the inputs.
set -euo pipefail
cd "$(dirname "$0")"
all=$(find . -maxdepth 1 -name '*.sh' ! -name run.sh ! -name common.sh | sed 's|^\./||; s|\.sh$||' | sort | xargs)
names=${*:-$all}
for name in $names; do
  if [[ " $all " != *" $name "* ]]; then
    echo "dev: there is no benchmark '$name'; there are: $all" >&2
    exit 2
  fi
  echo "== $name"
  "./$name.sh"
done
