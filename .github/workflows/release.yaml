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
    strategy:
      matrix:
        # Each builds for itself: Linux and macOS, on x86-64 and arm64.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - run: make check-dist
      - name: Check that the tag names this version
        run: ls dist/tagsweep-"${GITHUB_REF_NAME#v}"-"$(rustc --print host-tuple)".tar.gz
      - name: Build the image from that tarball
        if: runner.os == 'Linux'
        run: |
          image=tagsweep:${GITHUB_REF_NAME#v}
          docker build --file deploy/Containerfile --tag "$image" .
          docker run --rm --network none "$image" --version
          docker save "$image" | gzip >"dist/tagsweep-image-${GITHUB_REF_NAME#v}-$(uname -m).tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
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
          pattern: dist-*
          merge-multiple: true
      - name: Publish
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum tagsweep-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tagsweep-*.tar.gz SHA256SUMS
