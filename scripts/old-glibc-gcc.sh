#!/usr/bin/env bash
# Installs a C compiler that links against glibc 2.28, the C library of RHEL 8, and prints its path.
# Needs micromamba, mamba or conda the first time.
set -euo pipefail
exec 3>&1 >&2 # Only the path goes to standard output.

die() {
  echo "error: $*"
  exit 1
}

machine=$(uname -m)
case $machine in
  x86_64) subdir=linux-64 ;;
  aarch64) subdir=linux-aarch64 ;;
  *) die "there is no glibc 2.28 compiler for $machine. Pass SYSTEM_CC=1 to make, to build for this machine only." ;;
esac
pins=("gcc_impl_$subdir=14" "sysroot_$subdir=2.28")

root=${XDG_CACHE_HOME:-$HOME/.cache}/tagsweep/toolchain
prefix=$root/conda
gcc=$prefix/bin/$machine-conda-linux-gnu-gcc

install_pins() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "micromamba, mamba or conda is needed to install a compiler for glibc 2.28.
  Install one of them, or pass SYSTEM_CC=1 to make, to build for this machine's C library."
  echo "installing ${pins[*]}"
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${pins[@]}"
  # As packaged, the compiler makes every program look for libraries in this folder.
  sed -i 's/ *%{!static:-rpath [^}]*}//' "$("$gcc" -print-file-name=specs)"
  # Written last, so that an interrupted install is begun again.
  echo "${pins[*]}" >"$prefix/pins"
}

mkdir -p "$root"
exec 4>"$root/lock"
flock 4

[[ -x $gcc && -f $prefix/pins && $(<"$prefix/pins") == "${pins[*]}" ]] || install_pins
echo "$gcc" >&3
