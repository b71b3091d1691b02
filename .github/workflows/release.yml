name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # This stops at once if the tag is not the version in package.json.
      - run: make release
        env:
          RELEASE_TAG: ${{ github.ref_name }}
      - run: make lint
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  # Every binary is built on Linux, so each must first run on its own system.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, binary: pdesk-linux-x64 }
          - { runner: ubuntu-24.04-arm, binary: pdesk-linux-arm64 }
          - { runner: macos-15, binary: pdesk-darwin-arm64 }
          - { runner: macos-15-intel, binary: pdesk-darwin-x64 }
          - { runner: windows-2025, binary: pdesk-windows-x64.exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - shell: bash
        env:
          BINARY: ./${{ matrix.binary }}
        run: |
          chmod +x "$BINARY"
          test "v$("$BINARY" --version)" = "$GITHUB_REF_NAME"
          "$BINARY" demo

  publish:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check SHA256SUMS
          flags=(--verify-tag --generate-notes)
          if [[ "$GITHUB_REF_NAME" == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" ./*
