name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    uses: ./.github/workflows/ci.yaml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: make dist
      - name: Check that the tag names this version
        run: ls dist/tagsweep-"${GITHUB_REF_NAME#v}"-"$(rustc --print host-tuple)".tar.gz
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist/*.tar.gz
          if-no-files-found: error

  # A job of its own, so that no dependency's build script runs beside a token that can write.
  publish:
    needs: [check, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
      - name: Publish
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum tagsweep-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tagsweep-*.tar.gz SHA256SUMS
