#!/usr/bin/env bash
# Says what to install, before a long build or a test would fail for the lack of it.
#
#   scripts/needs.sh rust|python
set -euo pipefail
cd "$(dirname "$0")/.."

die() {
  echo "error: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

case ${1:-} in
  rust)
    # Cargo itself says so if its version is too old.
    has "${CARGO:-cargo}" ||
      die "cargo is not on the PATH. Install Rust $(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml) or later."
    has cc || die "there is no C compiler. Install gcc or, on macOS, run xcode-select --install."
    ;;
  python)
    has python3 || die "python3 is not on the PATH. Install Python 3.10 or later."
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
      die "python3 is $(python3 --version). Put Python 3.10 or later first on the PATH."
    python3 -c 'import ensurepip, venv' 2>/dev/null ||
      die "Python cannot make a virtual environment. On Debian and Ubuntu, install python3-venv."
    ;;
  *) die "usage: scripts/needs.sh rust|python" ;;
esac
