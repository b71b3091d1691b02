name: Test

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Ubuntu 24.04 keeps bubblewrap from making user namespaces. The runner is thrown away, so the limit can go.
      - if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make build browser confinement
      # The tests of confinement skip where it does not work, which must not pass for success here.
      - run: dist/pdesk doctor browser bubblewrap
      - run: make test
      - if: runner.os == 'Linux'
        run: make test-stacks
