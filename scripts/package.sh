#!/usr/bin/env bash
# Packs a binary with its manual into dist/NAME.tar.gz, and writes that file's checksum beside it.
#
#   scripts/package.sh BINARY NAME
set -euo pipefail
binary=${1:?usage: scripts/package.sh BINARY NAME}
name=${2:?usage: scripts/package.sh BINARY NAME}
repo=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/$name/completions" "$repo/dist"
cp -R "$binary" "$repo"/{LICENSE,README.md,CONTRIBUTING.md,docs,deploy} "$work/$name/"
cd "$work/$name"
./tagsweep man man
./tagsweep completions bash >completions/tagsweep.bash
./tagsweep completions zsh >completions/_tagsweep
./tagsweep completions fish >completions/tagsweep.fish

cd "$repo/dist"
# Without the variable, the tar of macOS adds a hidden file for each one that has extended attributes.
COPYFILE_DISABLE=1 tar -C "$work" -czf "$name.tar.gz" "$name"
if [[ $(uname -s) == Darwin ]]; then
  shasum --algorithm 256 "$name.tar.gz"
else
  sha256sum "$name.tar.gz"
fi >"$name.tar.gz.sha256"
echo "dist/$name.tar.gz"
