# shellcheck shell=bash
# The macOS half of scripts/setup.sh. Works with bash 3.2.

# The formulae of these lists.
listed_formulae() {
  local list
  for list in "$@"; do
    sed -n "s/#.*//; s/^$list://p" scripts/packages/homebrew.txt
  done
}

install_with_homebrew() {
  if ! command -v brew >/dev/null; then
    echo "dev: no Homebrew here; going on in the hope that these are installed: $(listed_formulae "$@" | xargs)" >&2
    return
  fi
  # Unlike the list of installed formulae, this folder knows their aliases too.
  local formula missing="" kegs
  kegs=$(brew --prefix)/opt
  for formula in $(listed_formulae "$@"); do
    [ -e "$kegs/$formula" ] || missing="$missing $formula"
  done
  if [ -n "$missing" ]; then
    echo "dev: installing with Homebrew:$missing" >&2
    # shellcheck disable=SC2086
    brew install --quiet $missing
  fi
  link_llvm_tools "$kegs/llvm@19/bin"
}

# Homebrew keeps LLVM off PATH, and ./dev knows its tools by Debian's names.
link_llvm_tools() {
  local tool links=$HOME/.cache/dwell/bin
  mkdir -p "$links"
  for tool in clang-format clang-tidy run-clang-tidy llvm-nm; do
    ln -sf "$1/$tool" "$links/$tool-19"
  done
  export PATH=$PATH:$links
}
