#!/usr/bin/env bash
# Shows the real binary against the simulator on loopback. The arguments are the build's directory and the platform.
set -euo pipefail
build=$(cd "$1" && pwd)
platform=${2:-aws}
PATH="$build:$build/examples:$PATH"
work=$(mktemp -d)
simulator=
trap '[[ -z $simulator ]] || kill "$simulator"; rm -rf "$work"' EXIT
cd "$work"

# Nothing of the user's own configuration may send a call anywhere else.
unset "${!AWS_@}" "${!GOOGLE_@}" "${!AZURE_@}" "${!GOVC_@}" GCLOUD_KEYFILE_JSON TAGSWEEP_WEBHOOK
subscription=11111111-2222-3333-4444-555555555555
printf '{"subscriptionId": "%s", "tenantId": "test", "clientId": "test", "clientSecret": "test"}' $subscription >azure.json
export AZURE_AUTH_LOCATION=azure.json
export GOOGLE_OAUTH_ACCESS_TOKEN=test
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null NO_PROXY=127.0.0.1 no_proxy=127.0.0.1

start() {
  mkfifo "$1.out"
  tagsweep-sim "$1" --platform "$platform" --scale "$2" "${@:3}" >"$1.out" &
  simulator=$!
  exec 3<"$1.out"
  read -r AWS_ENDPOINT_URL <&3
  export AWS_ENDPOINT_URL TAGSWEEP_GCP_ENDPOINT=$AWS_ENDPOINT_URL TAGSWEEP_AZURE_ENDPOINT=$AWS_ENDPOINT_URL
  # shellcheck source=/dev/null
  [[ $platform != vsphere ]] || source govc.env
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

demo_aws() {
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
}

# Takes the platform's word for an account, the simulator's name for a CI account, and its ID unless GOVC_URL tells that.
demo_other() {
  echo "A simulated $1 with two clusters, in which the cloud's waits are cut to a tenth."
  start default 0.1
  show destroy --metadata metadata.json --dry-run
  show destroy --metadata metadata.json --yes
  stop

  printf '\nA simulated CI %s.\n' "$1"
  start "$2" 0.1 --size 4
  where=(--platform "$platform" --account "${3:-$GOVC_URL}")
  show list "${where[@]}"
  printf '\nThe owner of one old cluster asks for more time, so the reaper destroys only the other.\n'
  show keep ci-0 --for 3d --reason demo "${where[@]}"
  show reap --older-than 24h --yes "${where[@]}"
  printf '\nWhen the reprieve is no longer needed, a destroy may take that one too.\n'
  show keep ci-0 --clear "${where[@]}"
  show destroy --cluster ci-0 --yes --log-level warn "${where[@]}"
  stop
}

case $platform in
  aws) demo_aws ;;
  gcp) demo_other project reap demo-project ;;
  azure) demo_other subscription reap $subscription ;;
  vsphere) demo_other vCenter ci-account ;;
  *) echo "PLATFORM must be aws, gcp, azure or vsphere" >&2 && exit 2 ;;
esac
