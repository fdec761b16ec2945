//! A reap takes exactly what is due, as its preview says, and a second reap agrees with the first.

use std::time::Duration;

use serde_json::Value;
use tagsweep_mocks::common::{Reaped, Snapshot};

use super::{Output, Scenario, Testbed, file, for_each_seed, without_writes};

/// Which of a seed's reaps a result is from.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Night {
    Preview,
    First,
    Second,
}

/// For every third seed: a preview and two reaps. Half of them follow the saved plan, after a change to the account.
pub fn takes_exactly_what_is_due<S: Scenario>() {
    for_each_seed(3, async |seed| {
        let (mut scenario, plan) = (S::draw(seed), file(""));
        let (sim, plan) = (scenario.sim().clone(), plan.path().display());
        let rules = format!("reap --older-than 24h --output json {}", scenario.reap_flags());
        let preview = without_writes(&sim, S::World::run(&sim, &format!("{rules} --out {plan}"))).await;
        check_report(&scenario, &preview, Night::Preview);

        let mut line = format!("{rules} --yes");
        if seed.is_multiple_of(2) {
            scenario.change();
            line += &format!(" --plan {plan}");
        }
        let before = sim.snapshot();
        check_report(&scenario, &S::World::run(&sim, &line).await, Night::First);
        check_first_reap(&scenario, &before);

        tokio::time::sleep(Duration::from_secs(2 * 3600)).await;
        let before = sim.snapshot();
        check_report(&scenario, &S::World::run(&sim, &line).await, Night::Second);
        check_second_reap(&scenario, &before);
    });
}

/// Checks a reap's exit code, and what it says of each cluster.
#[track_caller]
fn check_report<S: Scenario>(scenario: &S, output: &Output, night: Night) {
    let (rows, context) = (output.reaped_clusters(), format!("{night:?}, {}", scenario.description()));
    if night != Night::Preview {
        assert_eq!(output.code, scenario.reap_exit_code(), "{context}\n{output}");
    }
    for (cluster, expected) in scenario.reaped() {
        let infra_id = S::World::infra_id(cluster);
        let row = rows.get(infra_id);
        let is_right = match expected {
            _ if scenario.hides_every_cluster() => row.is_none(),
            // Its backups outlive it.
            Reaped::Destroyed if night == Night::Second => row.is_none_or(|row| reports(row, Reaped::Kept, night)),
            _ => row.is_some_and(|row| reports(row, expected, night)),
        };
        assert!(is_right, "{context}\n{infra_id} should be {expected:?}: {:.3000}", format!("{row:?}"));
    }
}

/// Whether a cluster's row in a reap's JSON is what it must be.
fn reports(row: &Value, expected: Reaped, night: Night) -> bool {
    let (verdict, result) = match expected {
        Reaped::Kept => ("kept", "untouched"),
        Reaped::BadDate | Reaped::Unread => ("uncertain", "untouched"),
        Reaped::NotInPlan => ("due", "untouched"),
        _ if night == Night::Preview => ("due", "untouched"),
        Reaped::Refused => ("due", "refused"),
        Reaped::Incomplete => ("due", "incomplete"),
        Reaped::Destroyed => ("due", "destroyed"),
    };
    let has_error = !row["error"].is_null();
    row["verdict"] == verdict && row["result"] == result && has_error == (expected == Reaped::Refused)
}

/// The first reap touches only what is due, and leaves nothing of what it calls destroyed.
#[track_caller]
fn check_first_reap<S: Scenario>(scenario: &S, before: &Snapshot) {
    let sim = scenario.sim();
    let clusters_that_are = |wanted: &[Reaped]| -> Vec<_> {
        let matching = scenario.reaped().into_iter().filter(|(_, reaped)| wanted.contains(reaped));
        matching.map(|(cluster, _)| cluster).collect()
    };
    let audit = sim.audit(before, &clusters_that_are(&[Reaped::Destroyed, Reaped::Incomplete]));
    assert!(audit.is_harmless(), "{}\n{audit}", scenario.description());
    for cluster in clusters_that_are(&[Reaped::Destroyed]) {
        let audit = sim.audit(&sim.snapshot(), &[cluster]);
        assert!(audit.is_clean() || scenario.is_partly_out_of_reach(cluster), "{}\n{audit}", scenario.description());
    }
}

/// The second reap deletes nothing but what the scenario excuses, and harms nothing by that.
#[track_caller]
fn check_second_reap<S: Scenario>(scenario: &S, before: &Snapshot) {
    let mut audit = scenario.sim().audit(before, &[]);
    if !audit.harmed.is_empty() && audit.harmed.iter().all(|item| scenario.may_go_in_a_second_reap(item)) {
        audit = scenario.sim().audit(before, &[scenario.target()]);
    }
    assert!(audit.is_harmless(), "the second reap, {}\n{audit}", scenario.description());
}
