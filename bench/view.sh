#!/usr/bin/env bash
# Times the first paint of dwell's page and of speedscope on one large profile, and the page's zoom and search.
# Usage: bench/view.sh [SAMPLES]
set -euo pipefail
cd "$(dirname "$0")/.."

[ -d viewer/node_modules ] || npm ci --prefix viewer --silent
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
node viewer/bench/first_paint.mjs "$PWD/build/bin/dwell" "$folder" "${1:-1000000}"
