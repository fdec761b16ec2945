#!/usr/bin/env bash
# Shows the real binary against the simulator on loopback. The argument is the build's directory.
set -euo pipefail
build=$(cd "$1" && pwd)
PATH="$build:$build/examples:$PATH"
work=$(mktemp -d)
simulator=
trap '[[ -z $simulator ]] || kill "$simulator"; rm -rf "$work"' EXIT
cd "$work"

# Nothing of the user's own configuration may send a call anywhere else.
unset "${!AWS_@}" TAGSWEEP_WEBHOOK
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null NO_PROXY=127.0.0.1 no_proxy=127.0.0.1

start() {
  mkfifo "$1.out"
  tagsweep-sim "$1" --scale "$2" >"$1.out" &
  simulator=$!
  exec 3<"$1.out"
  read -r AWS_ENDPOINT_URL <&3
  export AWS_ENDPOINT_URL
}

stop() {
  kill "$simulator"
  simulator=
  printf "\nThe simulator's own check:\n"
  cat <&3
}

show() {
  printf '\n$ tagsweep %s\n' "$*"
  tagsweep "$@"
}

echo "A simulated account with two clusters, in which AWS's waits are cut to a sixth."
start default 0.167
show destroy --metadata metadata.json --dry-run
show destroy --metadata metadata.json --yes
stop

printf '\nA simulated CI account.\n'
start ci-account 0.1
reap=(reap --older-than 24h --notice 2s --cost --account 123456789012 --rate-share 1 --yes)
show list --who --cost
printf '\nThe first reap only gives notice, which here lasts two seconds.\n'
show "${reap[@]}"
printf '\nThe owner of one cluster asks for more time.\n'
show keep ci-op-4k2x9 --for 3d --reason demo
sleep 3
printf '\nThe next reap destroys the others.\n'
show "${reap[@]}"
printf '\nWhen the reprieve is no longer needed, a destroy may take that one too.\n'
show keep ci-op-4k2x9 --clear
show destroy --cluster ci-op-4k2x9 --yes --log-level warn
stop
