#!/usr/bin/env bash
# Builds the example as anyone would, and profiles it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$root/build/demo"
cd "$root/build/demo"
cp "$root/examples/ledger.ml" .
ocamlopt -g ledger.ml -o ledger
echo "In build/demo: dwell -- ./ledger"
../bin/dwell -- ./ledger
