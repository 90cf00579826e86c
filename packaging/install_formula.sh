#!/usr/bin/env bash
# Installs this checkout's main branch with Homebrew, which takes a formula only from a tap.
set -euo pipefail
formulae=$(brew --repository local/dwell)/Formula
[ -d "$formulae" ] || brew tap-new --no-git local/dwell
checkout=$(cd "$(dirname "$0")/.." && pwd)
formula=$(cat "$checkout/packaging/dwell.rb")
printf '%s\n' "${formula%%CHECKOUT*}$checkout${formula#*CHECKOUT}" >"$formulae/dwell.rb"
brew install --HEAD local/dwell/dwell
