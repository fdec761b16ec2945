//! A destroy changes nothing foreign, ends, gives exit 0 only when the cluster is gone, and keeps to its plan.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tagsweep_mocks::common::{Audit, Audited, Ending};

use super::output::items;
use super::{Output, Scenario, Testbed, file, for_each_seed, living_ids, run_destroy, without_writes};

/// All the runs of one seed must have ended by this time on the simulator's clock.
const DEADLINE: Duration = Duration::from_secs(900);

/// For each seed: a dry run, which writes nothing, and then a destroy, which does what the dry run showed.
pub fn harms_nothing_ends_honestly_and_keeps_to_its_plan<S: Scenario>() {
    for_each_seed(1, async |seed| {
        let scenario = S::draw(seed);
        let (sim, metadata) = (scenario.sim(), scenario.metadata(seed));
        let existed = sim.with(|world| living_ids(world));
        let dry_run = without_writes(sim, run_destroy(sim, &metadata, "--dry-run --output json")).await;

        let before = sim.snapshot();
        let output = run_destroy(sim, &metadata, "").await;
        let audit = sim.audit(&before, &[scenario.target()]);
        check_ending(&scenario, &output, &audit);
        if matches!(scenario.ending(), Ending::Refused | Ending::CouldNotLook) {
            dry_run.exits(output.code);
            return;
        }

        let context = format!("{}\n{audit}\n{output}", scenario.description());
        let plan = dry_run.exits(0).json();
        let foresees_blockers = !items(&plan["blockers"]).is_empty();
        assert!(foresees_blockers == (output.code == 3) || scenario.has_denied_delete(), "{context}");

        let planned = planned_deletes(&plan);
        for item in &audit.deleted {
            let id = S::World::id_in_reports(item);
            let was_planned = planned.iter().any(|planned| planned.starts_with(&id));
            let appeared_later = scenario.may_be_made_meanwhile(item) && !existed.contains(&item.id);
            assert!(was_planned || appeared_later, "{item:?} was not in the plan: {context}");
        }
        if scenario.ending() == Ending::Complete {
            assert!(sim.with(|world| planned.iter().all(|id| !world.is_alive(id))), "{context}");
        }
    });
}

/// For every fourth seed: a destroy at a terminal, with a change to the account before the answer.
pub fn a_yes_covers_the_plan<S: Scenario>() {
    for_each_seed(4, async |seed| {
        let scenario = S::draw(seed);
        let (sim, metadata) = (scenario.sim().clone(), file(&scenario.metadata(seed / 4)));
        let before = sim.snapshot();
        let scenario = Arc::new(Mutex::new(scenario));

        let changing = scenario.clone();
        let line = format!("destroy --metadata {}", metadata.path().display());
        let output = S::World::confirmed(&sim, &line, move || changing.lock().unwrap().change()).await;

        let scenario = scenario.lock().unwrap();
        check_ending(&*scenario, &output, &sim.audit(&before, &[scenario.target()]));
    });
}

/// Checks the exit code of a destroy, that it has harmed nothing, and that it has left nothing without a reason.
#[track_caller]
fn check_ending<S: Scenario>(scenario: &S, output: &Output, audit: &Audit<<S::World as Audited>::Kind>) {
    let (sim, ending) = (scenario.sim(), scenario.ending());
    let context = format!("{}\nexpected {ending:?}\n{audit}\n{output}", scenario.description());
    assert!(output.code == ending.exit_code() && audit.is_harmless(), "{context}");
    assert!(sim.elapsed() < DEADLINE, "{context}");
    match ending {
        Ending::Complete => assert!(audit.is_clean() && audit.added.is_empty(), "{context}"),
        Ending::Refused | Ending::CouldNotLook => assert_eq!(sim.stats().writes, 0, "{context}"),
        Ending::Incomplete => assert!(audit.leaked.iter().all(|item| scenario.may_be_left(item)), "{context}"),
    }
}

/// The ids of what a dry run's JSON says will be deleted.
fn planned_deletes(plan: &Value) -> BTreeSet<&str> {
    let is_a_planned_delete = |row: &&Value| row["status"] == "planned" && row["action"] != "untag";
    items(&plan["resources"]).iter().filter(is_a_planned_delete).map(|row| row["id"].as_str().unwrap()).collect()
}
