name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# With CI set, a test fails for want of any tool, and only x86-64 Debian has them all. So these unset it.
jobs:
  macos:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: env -u CI ./dev test

  linux-arm64:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 90
    container:
      image: debian:12
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      - run: env -u CI ./dev test

  sanitizers:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      - run: env -u CI ./dev sanitize

  formula:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git checkout -B main
      - run: packaging/install_formula.sh
      - run: brew test --HEAD dwell
