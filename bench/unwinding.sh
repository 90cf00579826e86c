#!/usr/bin/env bash
# A warm walk of 50 different functions, beside libunwind's unw_backtrace.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
c++ -std=c++20 -O2 -I "$root/src" "$root/bench/unwinding.cpp" "$root/build/src/unwind/libdwell_unwind.a" -lunwind -o unwinding

for ((round = 0; round < rounds; round++)); do
  read -r fresh kept peer < <(./unwinding)
  note from-scratch "$fresh"
  note last-stack-kept "$kept"
  note libunwind "$peer"
done
compare "Unwinding, for each frame" ns from-scratch libunwind
compare "The same, where the callers have not changed" ns last-stack-kept libunwind
