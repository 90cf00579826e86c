# shellcheck shell=bash
# Installs what ./dev needs. The lists are in scripts/packages.

tools=$HOME/.cache/dwell

listed_packages() {
  local list
  for list in "$@"; do
    sed 's/#.*//' "scripts/packages/$list.txt"
  done
}

install_packages() {
  if [ "$(uname -s)" = Darwin ]; then
    # shellcheck source=scripts/homebrew.sh
    source scripts/homebrew.sh
    install_with_homebrew "$@"
    return
  fi
  if ! command -v apt-get >/dev/null; then
    echo "dev: no apt here; going on in the hope that these are installed: $(listed_packages "$@" | xargs)" >&2
    return
  fi
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in $(listed_packages "$@"); do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "dev: installing with apt: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# What Debian lacks comes from conda-forge. Without it the tests that need it skip, and say so.
install_test_tools() {
  [ "$(uname -s)" != Darwin ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "dev: no micromamba here; tests will look for OCaml 5 and Go on PATH" >&2
    return
  fi
  local folder package
  listed_packages conda | while read -r folder package; do
    if [ -z "$folder" ] || [ -d "$tools/$folder/bin" ]; then continue; fi
    echo "dev: installing $package from conda-forge in $tools/$folder" >&2
    micromamba create -y -q -p "$tools/$folder" -c conda-forge "$package" </dev/null
  done
}

# The page's linters and browser tests. Building dwell needs none of this.
install_viewer_tools() {
  command -v npm >/dev/null || install_packages node
  if [ ! viewer/node_modules/.package-lock.json -nt viewer/package-lock.json ]; then
    echo "dev: installing the page's tools with npm in viewer/node_modules" >&2
    (cd viewer && npm ci --silent --no-audit --no-fund)
  fi
}
