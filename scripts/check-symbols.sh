#!/usr/bin/env bash
# Checks that a Linux binary will start on RHEL 8: it needs only the usual system libraries, in the versions there.
#
#   scripts/check-symbols.sh BINARY
set -euo pipefail
binary=${1:?usage: scripts/check-symbols.sh BINARY}
export LC_ALL=C

# RHEL 8 has glibc 2.28, and the libgcc of GCC 8, whose newest symbols are those of GCC 7.
declare -A newest=([GLIBC]=2.28 [GCC]=7.0.0)
usual='^(lib(c|m)\.so\.6|lib(pthread\.so\.0|dl\.so\.2|rt\.so\.1|gcc_s\.so\.1)|ld-linux-(x86-64\.so\.2|aarch64\.so\.1))$'

dynamic=$(readelf --dynamic --wide "$binary")
libraries=$(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$dynamic")
search_path=$(sed -n -E 's/.*\((RPATH|RUNPATH)\).*\[(.*)\]/\2/p' <<<"$dynamic")
versions=$(readelf --version-info --wide "$binary" | sed -n 's/.* Name: \([^ ]*\) .* Version: .*/\1/p' | sort -uV)

faults=()
[[ -z $search_path ]] || faults+=("it looks for libraries in $search_path")
for library in $libraries; do
  [[ $library =~ $usual ]] || faults+=("it needs $library")
done
for version in $versions; do
  limit=${newest[${version%%_*}]:-}
  printf '%s\n' "${version#*_}" "$limit" | sort --version-sort --check=quiet || faults+=("it needs $version")
done

if ((${#faults[@]})); then
  echo "error: $binary would not be sure to start on RHEL 8" >&2
  printf '  %s\n' "${faults[@]}" >&2
  exit 1
fi
echo "symbols: ok, up to $(grep '^GLIBC_' <<<"$versions" | tail -n 1), from ${libraries//$'\n'/ }"
