#!/usr/bin/env bash
# Makes the optimised build that `make bench` and `make dist` share, in DIR/release.
# On Linux it links against glibc 2.28, unless SYSTEM_CC is set.
#
#   scripts/build-release.sh DIR
set -euo pipefail
export CARGO_TARGET_DIR=${1:?usage: scripts/build-release.sh DIR}
cargo=${CARGO:-cargo}
cd "$(dirname "$0")/.."

if [[ $(uname -s) == Linux && -z ${SYSTEM_CC:-} ]]; then
  gcc=$(scripts/old-glibc-gcc.sh)
  target=$(rustc --print host-tuple | tr a-z- A-Z_)
  export CC=$gcc AR=$gcc-ar "CARGO_TARGET_${target}_LINKER=$gcc"
fi

# Checkouts share the folder, and Cargo goes by the files' times, which do not tell one checkout from another.
last_checkout=$CARGO_TARGET_DIR/checkout
if [[ -f $last_checkout && $(<"$last_checkout") != "$PWD" ]]; then
  "$cargo" clean --quiet --locked --release --workspace
fi
mkdir -p "$CARGO_TARGET_DIR"
echo "$PWD" >"$last_checkout"

"$cargo" build --locked --release --bins --examples
