#!/usr/bin/env bash
# Times the first paint of dwell's page and of speedscope on a million samples, and the page's zoom and search.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"
node viewer/bench/first_paint.mjs "$root/build/bin/dwell" "$work" "$(sized 1000000 10000)"
