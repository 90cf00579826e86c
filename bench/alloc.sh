#!/usr/bin/env bash
# Times the whole `dwell record --mode alloc` beside heaptrack, on programs that do little but allocate.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
if [[ $(uname -s) != Linux ]]; then
  echo "skipped, as heaptrack needs Linux"
  exit
fi

cp "$root"/tests/programs/heap/{blocks.c,shares.ml} .
cc -O2 -g -pthread blocks.c -o c
ocamlopt -g shares.ml -o ocaml
scaled() { sized "$1" $(($1 / 30)); }
workloads=("c small $(scaled 120)" "c mixed $(scaled 30)" "ocaml small $(scaled 1600)" "ocaml mixed $(scaled 4000)")
ocaml5=$HOME/.cache/dwell/ocaml-5.3.0
if [[ -d $ocaml5 ]]; then
  PATH=$ocaml5/bin:$PATH OCAMLLIB=$ocaml5/lib/ocaml ocamlopt -g shares.ml -o ocaml5
  workloads+=("ocaml5 small $(scaled 1600)" "ocaml5 mixed $(scaled 4000)")
fi

echo "The target is at most 1.5x for dwell. heaptrack does not see OCaml's heap."
for workload in "${workloads[@]}"; do
  read -ra command <<<"./$workload"
  rm -f ./*.values
  for ((round = 0; round < rounds; round++)); do
    timed unprofiled "${command[@]}"
    truth=$(awk '{ bytes += $2 } END { printf "%.0f", bytes }' output)
    timed dwell dwell record --mode alloc -o profile.dwell -- "${command[@]}"
    note total "$(dwell export profile.dwell --format folded | awk "{ bytes += \$NF } END { print 100 * bytes / $truth }")"
    timed heaptrack heaptrack -o trace "${command[@]}"
  done
  compare "$workload: $((truth / 1000000)) MB, of which dwell reports $(spread % <total.values)" ms unprofiled dwell heaptrack
done
