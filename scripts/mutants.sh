#!/usr/bin/env bash
# Breaks a copy of the code on purpose, one safety rule at a time, and checks that the named tests notice.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target} RUST_BACKTRACE=0 SEEDS=240 FAIL_FAST=1
copy=$(mktemp -d)
# Cargo goes by the files' times, and would take the last mutant's build for that of the real code.
trap 'cargo clean --quiet -p tagsweep -p tagsweep-api -p tagsweep-kit -p tagsweep-aws -p tagsweep-gcp -p tagsweep-azure -p tagsweep-vsphere; rm -rf "$copy"' EXIT
cp -Rp Cargo.toml Cargo.lock docs mocks providers src tests "$copy"
cd "$copy"
survivors=0

# Arguments: what is broken, the tests, the file, the text in it, and what takes its place.
mutant() {
  local original
  original=$(<"$3")
  [[ $original == *"$4"* ]] || { echo "$3 no longer has: $4"; exit 2; }
  [[ $original != *"$4"*"$4"* ]] || { echo "$3 has more than once: $4"; exit 2; }
  printf '%s\n' "${original/"$4"/"$5"}" >"$3"
  cargo test --quiet --locked --test simulated --no-run 2>build.log || { cat build.log; exit 2; }
  if cargo test --quiet --locked --test simulated -- "$2" >/dev/null 2>&1; then
    echo "  SURVIVED: $1"
    survivors=$((survivors + 1))
  else
    echo "  caught by $2: $1"
  fi
  printf '%s\n' "$original" >"$3"
}

# Every test that is named below must pass on the real code.
cargo test --quiet --locked --test simulated -- random::a_destroy random::a_reap random::a_yes dns:: \
  killed::a_cluster_with destroy::a_default aws_rules::no_request

echo "Absence of evidence is not evidence"
mutant "a failed listing hides no keep tag" random::a_reap src/gaps.rs \
  'failure.zone.is_none() && !is_covered &&' 'failure.zone.is_some() && !is_covered &&'

echo "Shape is not proof"
mutant "an ID of the installer's shape is the installer's" random::a_reap providers/aws/src/conventions/makers/mod.rs \
  'openshift::has_control_plane_names(&evidence)' 'tagsweep_api::infra_id::is_unique(infra_id)'
mutant "any value of the cluster's key counts as owned" random::a_destroy src/model/identity.rs \
  '.find(|map| map.iter().all(|(key, value)| resource.tag(key) == Some(value)))' \
  '.find(|map| map.keys().all(|key| resource.tag(key).is_some()))'
mutant "a record's name is proof enough" random::a_destroy src/ownership/dns.rs \
  'targets.iter().all(|target| decider.found.deletes(&target.id))' 'true'
mutant "a domain ends anywhere, not at a label" dns:: providers/api/src/resource.rs \
  "rest.is_empty() || rest.ends_with('.')" 'rest.is_empty() || !rest.is_empty()'

echo "One resource does not speak for the cluster"
mutant "a past date on any resource makes its cluster due" random::a_reap src/model/dates.rs \
  'is_the_clusters: own.is_some()' 'is_the_clusters: own.is_some() || any.is_some()'

echo "Consent covers what was shown"
mutant "a yes covers all later data" random::a_yes src/model/consent.rs \
  'resource.class != Class::Data || is_new_volume' 'resource.class != Class::Dns || is_new_volume'

echo "Do not wreck what will go on running"
mutant "the reaper takes what it can of a blocked cluster" random::a_reap src/reap/turn.rs \
  'matches!(blocker.cause, BlockerCause::NotInPlan)' '!matches!(blocker.cause, BlockerCause::NotInPlan)'
mutant "a NAT gateway does not wait for the terminations" random::a_destroy src/plan/gates.rs \
  'plan.steps[id].gate = Gate::TerminationsAnswered;' ''

echo "Exit 0 is a claim about the cluster"
mutant "a second reap forgets what the first knew" random::a_reap src/inventory/clusters.rs \
  'latest_reaping(conventions, &own)' 'latest_reaping(conventions, &own[..0])'
mutant "an image goes before its untagged snapshot is tagged" killed::a_cluster_with src/plan/edges.rs \
  'draft.plan.steps[other].tag_first.push(resource.clone());' ''

echo "AWS's documentation beats our simulator"
mutant "each filter may have 200 values" aws_rules::no_request providers/aws/src/ec2/mod.rs \
  'FILTER_VALUES: usize = 190' 'FILTER_VALUES: usize = 200'
mutant "a route table can go before its subnets" destroy::a_default providers/aws/src/ec2/route_table.rs \
  'scope.link_back(&TYPE, Uses,' 'scope.link_back(&TYPE, Needs,'
exit "$survivors"
