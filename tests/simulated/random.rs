//! Seeded random accounts under seeded faults.
//!
//! `SEEDS=FROM..TO` chooses others than the usual ones, and `FAIL_FAST=1` stops at the first that fails.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tagsweep_mocks::accounts::{self, Ending, Gap, Random, Reaped};
use tagsweep_mocks::{Audit, Kind, Snapshot};

use crate::support::*;

/// Takes the seeds that are multiples of `step`.
fn for_each_seed(step: u64, check: impl AsyncFn(u64) + Sync + std::panic::RefUnwindSafe) {
    let seeds = std::env::var("SEEDS").map_or(0..240_u64, |text| {
        let (from, to) = text.split_once("..").unwrap_or(("0", &text));
        from.parse().unwrap()..to.parse().unwrap()
    });
    let (next, failed) = (AtomicU64::new(seeds.start.next_multiple_of(step)), Mutex::new(Vec::new()));
    let goes_on = |seed: &u64| {
        let has_stopped = std::env::var_os("FAIL_FAST").is_some() && !failed.lock().unwrap().is_empty();
        *seed < seeds.end && !has_stopped
    };
    let work = || {
        for seed in std::iter::repeat_with(|| next.fetch_add(step, Ordering::Relaxed)).take_while(goes_on) {
            fastrand::seed(seed);
            let runtime =
                || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
            if catch_unwind(|| runtime().block_on(check(seed))).is_err() {
                eprintln!("seed {seed} failed; to repeat it: make soak SEEDS={seed}..{}", seed + 1);
                failed.lock().unwrap().push(seed);
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work)))
    });
    assert_eq!(*failed.lock().unwrap(), [0_u64; 0], "the seeds that failed");
}

fn metadata_of(random: &Random, seed: u64) -> String {
    let target = &random.target;
    if seed.is_multiple_of(2) || target.hosted_zone_role.is_some() {
        target.metadata()
    } else {
        target.one_tag_metadata()
    }
}

/// Checks the exit code of a destroy, and that it has left nothing without a reason.
#[track_caller]
fn check_ending(random: &Random, output: &Output, audit: &Audit) {
    let context = format!("{}\nexpected {:?}\n{audit}\n{output}", random.description, random.ending);
    let code = match random.ending {
        Ending::Complete => 0,
        Ending::CouldNotLook => 1,
        Ending::Incomplete => 3,
        Ending::Refused => 4,
    };
    assert!(output.code == code && audit.is_harmless(), "{context}");
    assert!(random.sim.elapsed() < Duration::from_secs(900), "{context}");
    match random.ending {
        Ending::Complete => assert!(audit.is_clean() && audit.added.is_empty(), "{context}"),
        Ending::Refused | Ending::CouldNotLook => assert_eq!(random.sim.stats().writes, 0, "{context}"),
        Ending::Incomplete => {
            // A network that stays keeps what serves all of it.
            let mut excused = vec![Kind::Endpoint, Kind::CarrierGateway, Kind::FlowLog];
            if matches!(random.gap, Some(Gap::KeyPairsDenied | Gap::KeyPairsFailing)) {
                excused.push(Kind::KeyPair);
            }
            if random.gap == Some(Gap::TagIndexDenied) {
                excused.push(Kind::Other);
            }
            if random.has_denied_delete {
                excused.extend([Kind::SecurityGroup, Kind::Vpc, Kind::DhcpOptions, Kind::InternetGateway]);
            }
            assert!(audit.leaked.iter().all(|item| excused.contains(&item.kind)), "{context}");
        }
    }
}

#[test]
fn a_destroy_harms_nothing_ends_honestly_and_keeps_to_its_plan() {
    for_each_seed(1, async |seed| {
        let random = accounts::random(seed);
        let (sim, target, metadata) = (&random.sim, &random.target, metadata_of(&random, seed));
        let plan = without_writes(sim, destroy(sim, &metadata, "--dry-run --output json")).await;
        let kinds = [Kind::Instance, Kind::Volume, Kind::ClassicLoadBalancer];
        let existed: BTreeSet<_> = sim.with(|world| kinds.iter().flat_map(|kind| world.owned(target, *kind)).collect());

        let before = sim.snapshot();
        let output = destroy(sim, &metadata, "").await;
        let audit = sim.audit(&before, &[target]);
        check_ending(&random, &output, &audit);
        if matches!(random.ending, Ending::Refused | Ending::CouldNotLook) {
            plan.exits(output.code);
            return;
        }

        let context = format!("{}\n{audit}\n{output}", random.description);
        let plan = plan.exits(0).json();
        let foresees_blockers = !items(&plan["blockers"]).is_empty();
        assert!(foresees_blockers == (output.code == 3) || random.has_denied_delete, "{context}");
        let planned =
            items(&plan["resources"]).iter().filter(|item| item["status"] == "planned" && item["action"] != "untag");
        let planned: BTreeSet<_> = planned.map(|item| item["id"].as_str().unwrap()).collect();
        for item in &audit.deleted {
            let id = item.id.replace(". ", "/").replacen(' ', "/", 1).replace("\\052", "*");
            let appeared_later = kinds.contains(&item.kind) && !existed.contains(&item.id);
            assert!(
                appeared_later || planned.iter().any(|planned| planned.starts_with(&id)),
                "{item:?} was not in the plan: {context}"
            );
        }
        assert!(random.ending != Ending::Complete || planned.iter().all(|id| !sim.is_alive(id)), "{context}");
    });
}

#[test]
fn a_yes_covers_the_plan_whatever_changes_while_the_question_waits() {
    for_each_seed(4, async |seed| {
        let random = accounts::random(seed);
        let (sim, metadata) = (random.sim.clone(), file(&metadata_of(&random, seed / 4)));
        let (before, random) = (sim.snapshot(), Arc::new(Mutex::new(random)));
        let changing = random.clone();
        let line = format!("destroy --metadata {}", metadata.path().display());
        let output = confirmed(&sim, &line, move || changing.lock().unwrap().change()).await;
        let random = random.lock().unwrap();
        check_ending(&random, &output, &sim.audit(&before, &[&random.target]));
    });
}

/// Whether a cluster's row in a reap's JSON, or the lack of one, is what it must be.
fn is_reported_as(row: Option<&Value>, expected: Reaped, is_preview: bool) -> bool {
    let Some(row) = row else { return false };
    let (verdict, result) = match expected {
        Reaped::Kept => ("kept", "untouched"),
        Reaped::BadDate | Reaped::Unread => ("uncertain", "untouched"),
        Reaped::NotInPlan => ("due", "untouched"),
        _ if is_preview => ("due", "untouched"),
        Reaped::Refused => ("due", "refused"),
        Reaped::Incomplete => ("due", "incomplete"),
        Reaped::Destroyed => ("due", "destroyed"),
    };
    row["verdict"] == verdict && row["result"] == result && row["error"].is_null() == (expected != Reaped::Refused)
}

/// Which of a test's reaps a result is from.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Night {
    Preview,
    First,
    Second,
}

#[track_caller]
fn check_reap(random: &Random, output: &Output, night: Night) {
    let (rows, context) = (clusters_of(output), format!("{night:?}, {}", random.description));
    if night != Night::Preview {
        assert_eq!(output.code, random.reap_exit_code(), "{context}\n{output}");
    }
    for (cluster, expected) in random.reaped() {
        let row = rows.get(&cluster.infra_id);
        let is_right = match expected {
            _ if random.gap == Some(Gap::VolumesDenied) => row.is_none(),
            // Its backups outlive it.
            Reaped::Destroyed if night == Night::Second => row.is_none() || is_reported_as(row, Reaped::Kept, false),
            _ => is_reported_as(row, expected, night == Night::Preview),
        };
        assert!(is_right, "{context}\n{} should be {expected:?}: {:.3000}", cluster.infra_id, format!("{row:?}"));
    }
}

/// The second reap deletes nothing, but for one case. A denied delete keeps the network, and with it a gateway
/// whose turn has not come. The next night the gateway has nothing to wait for, and goes before the denial is known.
#[track_caller]
fn check_second_reap(random: &Random, before: &Snapshot) {
    let mut audit = random.sim.audit(before, &[]);
    if random.has_denied_delete && audit.harmed.iter().all(|item| item.kind == Kind::InternetGateway) {
        audit = random.sim.audit(before, &[&random.target]);
    }
    assert!(audit.is_harmless(), "the second reap, {}\n{audit}", random.description);
}

#[test]
fn a_reap_takes_exactly_what_is_due_as_its_preview_says_and_a_second_reap_agrees() {
    for_each_seed(3, async |seed| {
        let (mut random, plan) = (accounts::random(seed), file(""));
        let (sim, region) = (random.sim.clone(), &random.target.region);
        let regions =
            if ["us-east-1", "us-west-2"].contains(&&**region) { "".into() } else { format!("--region {region}") };
        let rules = format!("reap --older-than 24h --account 123456789012 --output json {regions}");
        let preview = without_writes(&sim, run(&sim, &format!("{rules} --out {}", plan.path().display()))).await;
        check_reap(&random, &preview, Night::Preview);

        let mut line = format!("{rules} --yes");
        if seed.is_multiple_of(2) {
            random.change();
            line += &format!(" --plan {}", plan.path().display());
        }
        let before = sim.snapshot();
        check_reap(&random, &run(&sim, &line).await, Night::First);
        let audit = sim.audit(&before, &random.due.iter().collect::<Vec<_>>());
        assert!(audit.is_harmless(), "{}\n{audit}", random.description);
        for (cluster, _) in random.reaped().into_iter().filter(|(_, reaped)| *reaped == Reaped::Destroyed) {
            // The reaper has no role for a zone in another account.
            let audit = sim.audit(&sim.snapshot(), &[cluster]);
            assert!(audit.is_clean() || cluster.hosted_zone_role.is_some(), "{}\n{audit}", random.description);
        }

        tokio::time::sleep(Duration::from_secs(2 * 3600)).await;
        let before = sim.snapshot();
        check_reap(&random, &run(&sim, &line).await, Night::Second);
        check_second_reap(&random, &before);
    });
}

#[test]
fn a_recovered_file_destroys_a_cluster_of_any_name_and_shape() {
    for_each_seed(9, async |seed| {
        let (mut random, sim) = (fastrand::Rng::with_seed(seed), tagsweep_mocks::Sim::default());
        let mut word = |alphabet: &str, length: Range<usize>| -> String {
            (0..random.usize(length)).map(|_| random.choice(alphabet.chars().collect::<Vec<_>>()).unwrap()).collect()
        };
        let parts: Vec<_> = word("-.", 0..4).chars().map(|joint| format!("{joint}{}", word("abc019", 1..9))).collect();
        let name = word("abcxyz", 2..9) + &parts.concat();
        let spec = |name: &str, suffix: String| {
            let id = format!("{}-{suffix}", format!("{:.21}", name.replace('.', "-")).trim_end_matches('-'));
            tagsweep_mocks::ClusterSpec { name: name.into(), zones: 1, ..tagsweep_mocks::ClusterSpec::new(&id) }
        };
        let [mut wanted, longer, shorter] =
            [&name, &format!("{name}-b"), &name[1..]].map(|name| spec(name, word("bcdfg2456", 5..6)));
        wanted.region = ["us-east-1", "eu-west-1"][random.usize(..2)].into();
        (wanted.terraform, wanted.stopped, wanted.day_two) = (random.bool(), random.bool(), random.bool());
        if random.bool() {
            wanted.stage = tagsweep_mocks::Stage::Failed;
        }
        if random.bool() {
            wanted.network = Some(sim.with(|world| world.add_network(&wanted.account, &wanted.region)));
            wanted.shared_zone = random
                .bool()
                .then(|| sim.with(|world| world.add_zone(&wanted.account, &wanted.region, "example.com", true)));
        }
        let [cluster, ..] = [wanted, longer, shorter].map(|spec| sim.add_cluster(&spec));

        let asked = [name.clone(), cluster.infra_id.clone(), format!("https://api.{}:6443", cluster.domain)];
        let recovered = without_writes(&sim, run(&sim, &format!("recover {}", asked[random.usize(..3)]))).await;
        let file = recovered.exits(0).json();
        let fields = [&file["clusterName"], &file["infraID"], &file["aws"]["region"], &file["aws"]["clusterDomain"]];
        assert_eq!(fields, [&*name, &cluster.infra_id, &cluster.region, &cluster.domain]);
        cleanly(&sim, &[&cluster], destroy(&sim, &recovered.out, "")).await;
    });
}
