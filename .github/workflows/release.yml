name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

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
          RELEASE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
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
          - { runner: ubuntu-24.04, system: linux-x64 }
          - { runner: ubuntu-24.04-arm, system: linux-arm64 }
          - { runner: macos-15, system: darwin-arm64 }
          - { runner: macos-15-intel, system: darwin-x64 }
          - { runner: windows-2025, system: windows-x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    env:
      SYSTEM: ${{ matrix.system }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - if: runner.os == 'Windows'
        shell: pwsh
        run: Expand-Archive pdesk-windows-x64.zip -DestinationPath .
      - if: runner.os != 'Windows'
        run: tar -xzf "pdesk-$SYSTEM.tar.gz"
      - shell: bash
        run: |
          test "v$("pdesk-$SYSTEM/pdesk" --version)" = "$GITHUB_REF_NAME"
          "pdesk-$SYSTEM/pdesk" demo

  publish:
    needs: [test, try]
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
