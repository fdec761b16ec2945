#!/usr/bin/env bash
# Breaks a copy of the code on purpose, one rule at a time, and checks that the named tests notice.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target} RUST_BACKTRACE=0
copy=$(mktemp -d)
# Cargo goes by the files' times, and would take the last mutant's build for that of the real code.
trap 'cargo clean --quiet -p tagsweep -p tagsweep-api -p tagsweep-aws; rm -rf "$copy"' EXIT
cp -Rp Cargo.toml Cargo.lock docs mocks providers src tests "$copy"
cd "$copy"
survivors=0

# Arguments: what is broken, the tests, the file, the text in it, and what takes its place.
mutant() {
  local original
  original=$(<"$3")
  [[ $original == *"$4"* ]] || { echo "$3 no longer has: $4"; exit 2; }
  printf '%s\n' "${original/"$4"/"$5"}" >"$3"
  cargo test --quiet --locked --test simulated --no-run 2>build.log || { cat build.log; exit 2; }
  if SEEDS=40 cargo test --quiet --locked --test simulated -- "$2" >/dev/null 2>&1; then
    echo "SURVIVED: $1"
    survivors=$((survivors + 1))
  else
    echo "caught by $2: $1"
  fi
  printf '%s\n' "$original" >"$3"
}

SEEDS=40 cargo test --quiet --locked --test simulated -- random::a_destroy dns:: destroy::a_default
mutant "any value of the cluster's key counts as owned" random::a_destroy src/identity/mod.rs \
  '.find(|map| map.iter().all(|(key, value)| resource.tag(key) == Some(value)))' \
  '.find(|map| map.keys().all(|key| resource.tag(key).is_some()))'
mutant "a domain ends anywhere, not at a label" dns:: providers/api/src/resource.rs \
  "rest.is_empty() || rest.ends_with('.')" 'rest.is_empty() || !rest.is_empty()'
mutant "a record's name is proof enough" random::a_destroy src/ownership/dns.rs \
  'judge.found.is_doomed(&balancer.id).then(' 'true.then('
mutant "no edge from a subnet to its route table" destroy::a_default providers/aws/src/ec2/route_table.rs \
  'scope.link_back(&SPEC, Uses,' 'scope.link_back(&SPEC, Needs,'
mutant "no edge from an image to its untagged snapshot's tag" killed::a_cluster_with src/plan/build.rs \
  'whole.claims.push(resource.clone());' ''
mutant "a NAT gateway does not wait for the terminations" random::a_destroy src/plan/build.rs \
  'step.gate = Gate::Answered;' ''
exit "$survivors"
