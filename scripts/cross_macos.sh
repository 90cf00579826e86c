#!/usr/bin/env bash
# Compiles and links the macOS build on Linux: scripts/cross_macos.sh [arm64] [x86_64]
#
# The system's headers are zig's copy, and the libraries conda-forge's. LLVM and RE2 are not to be had for macOS, so
# their symbols stay undefined, and the result cannot run. Any other undefined symbol is an error.
#
# With --agents FOLDER, it builds only the inserted libraries, for x86-64 and for tests/mach to run. With
# --lint-agents FOLDER, it runs clang-tidy on their sources.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$HOME/.cache/dwell
zig=$tools/zig/lib/zig
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
export SDK=$PWD/build-macos/sdk PATH=$PWD/scripts/cross_macos:$PATH

fail() {
  echo "dev: $1" >&2
  exit 1
}

install_libraries() {
  [ ! -f "$LIBRARIES/lib/libc++.dylib" ] || return 0
  echo "dev: installing libraries for $1 from conda-forge in $LIBRARIES" >&2
  rm -rf "$LIBRARIES"
  CONDA_OVERRIDE_OSX=13.0 micromamba create -y -q --platform "$1" -p "$LIBRARIES" -c conda-forge \
    libcxx fmt simdjson zstd zlib expat liblzma-devel ncurses libdeflate </dev/null
}

# header_package NAME CMAKE_CODE
header_package() {
  mkdir -p "$SDK/host/lib/cmake/$1"
  echo "$2" >"$SDK/host/lib/cmake/$1/$1Config.cmake"
  echo "set(PACKAGE_VERSION_COMPATIBLE ON)" >"$SDK/host/lib/cmake/$1/$1ConfigVersion.cmake"
}

# The remaining libraries lend only their headers, which must be seen without the rest of /usr/include.
lay_out_sdk() {
  rm -rf "$SDK"
  mkdir -p "$SDK"/usr/{lib,include/c++} "$SDK"/host/{include,lib/pkgconfig}
  ln -s "$zig"/libc/include/any-macos-any/* "$SDK/usr/include"
  ln -s "$zig/libcxx/include" "$SDK/usr/include/c++/v1"
  ln -s "$zig"/libcxxabi/include/*.h "$SDK/host/include"
  for name in System m pthread dl; do ln -s "$zig/libc/darwin/libSystem.tbd" "$SDK/usr/lib/lib$name.tbd"; done
  ln -s /usr/include/{CLI,protozero,re2,tsl} /usr/include/*/curl /usr/lib/llvm-19/include/{llvm,llvm-c} \
    "$SDK/host/include"
  header_package CLI11 "add_library(CLI11::CLI11 INTERFACE IMPORTED)"
  header_package tsl-robin-map "add_library(tsl::robin_map INTERFACE IMPORTED)"
  header_package LLVM $'function(llvm_map_components_to_libnames)\nendfunction()'
  for name in re2 libcurl; do
    printf 'Name: %s\nDescription:\nVersion: 0\n' $name >"$SDK/host/lib/pkgconfig/$name.pc"
  done
}

check_symbols() {
  local strays
  strays=$(llvm-nm-19 -m -u "$1" | awk '/dynamically looked up/ && !/ (__Z[A-Z]+(4llvm|3re2)|_LLVM)/')
  [ -z "$strays" ] || fail "$1 has undefined symbols:"$'\n'"$strays"
}

# Each entry of __interpose must pair a function of the library's own with an import, and none may be missing.
# check_library FILE SOURCE...
check_library() {
  local library=$1 wanted found
  shift
  wanted=$(grep -ohE '^  (F|LATER)\([a-z_]+|DWELL_REPLACE\([a-z_]+,' "$@" | sed 's/.*(/_/; s/,//' | sort)
  found=$(llvm-objdump-19 --macho --dyld-info "$library" | awk '$2 == "__interpose" {
    if ($5 != (count++ % 2 ? "bind" : "rebase")) print "misplaced"
    if ($5 == "bind") print $8
  }' | sort)
  [ "$found" = "$wanted" ] || fail "$library interposes the wrong functions: $(diff <(echo "$wanted") <(echo "$found"))"
  # The first use of a thread-local variable calls malloc.
  ! llvm-objdump-19 --macho --section-headers "$library" | grep __thread_ || fail "$library has thread-local variables"
  [ -z "$(llvm-nm-19 -g -U "$library")" ] || fail "$library exports symbols"
  ! llvm-objdump-19 --macho --dylibs-used "$library" | grep -v -e libdwell_ -e libSystem ||
    fail "$library needs more than libSystem"
}

check_libraries() {
  check_library "$1/lib/dwell/libdwell_agent.dylib" src/agent/macos/library.cpp
  check_library "$1/lib/dwell/libdwell_heap.dylib" src/agent/macos/{library,heap/malloc_family}.cpp
}

# configure FOLDER ARGUMENT...
configure() {
  cmake -G Ninja --toolchain "$PWD/scripts/cross_macos/toolchain.cmake" --log-level=WARNING --no-warn-unused-cli \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
    -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -B "$@" >/dev/null
}

configure_agents() {
  export SDK=$1/sdk CPU=x86_64 LIBRARIES=$1/sdk/host
  lay_out_sdk
  CXXFLAGS=-O2 configure "$1" -S tests/arm64/agent -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
}

[ -d "$zig" ] || fail "this needs zig 0.15 from conda-forge in $tools/zig, which ./dev installs if it finds micromamba"
case ${1:-} in
  --agents)
    configure_agents "$2"
    exec cmake --build "$2" --parallel 1
    ;;
  --lint-agents)
    configure_agents "$2"
    exec run-clang-tidy-19 -p "$2" -quiet -j "$jobs" /agent/CMakeFiles/dwell_{agent,heap}.dir/
    ;;
esac
lay_out_sdk
[ $# -gt 0 ] || set -- arm64 x86_64
for CPU in "$@"; do
  platform=osx-${CPU#x86_}
  export CPU LIBRARIES=$tools/$platform PKG_CONFIG_LIBDIR=$tools/$platform/lib/pkgconfig:$SDK/host/lib/pkgconfig
  install_libraries "$platform"
  folder=build-macos/$CPU
  configure "$folder"
  cmake --build "$folder" --parallel "$jobs" --target dwell -- -k 0
  check_symbols "$folder/bin/dwell"
  check_libraries "$folder"
  echo "dev: macOS $CPU compiles and links"
done
