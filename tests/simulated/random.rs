//! Seeded random accounts under seeded faults. `SEEDS=FROM..TO` chooses others than the usual ones.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tagsweep_mocks::accounts::{self, Ending};
use tagsweep_mocks::{Faults, Kind};

use crate::support::*;

/// Takes the seeds that are multiples of `step`.
fn for_each_seed(step: u64, check: impl AsyncFn(u64) + Sync + std::panic::RefUnwindSafe) {
    let seeds = std::env::var("SEEDS").map_or(0..400_u64, |text| {
        let (from, to) = text.split_once("..").unwrap_or(("0", &text));
        from.parse().unwrap()..to.parse().unwrap()
    });
    let (next, failed) = (AtomicU64::new(seeds.start.next_multiple_of(step)), std::sync::Mutex::new(Vec::new()));
    let work = || {
        for seed in
            std::iter::repeat_with(|| next.fetch_add(step, Ordering::Relaxed)).take_while(|seed| *seed < seeds.end)
        {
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

#[test]
fn a_destroy_harms_nothing_ends_honestly_and_keeps_to_its_plan() {
    for_each_seed(1, async |seed| {
        let accounts::Random { sim, target, ending, description, .. } = accounts::random(seed);
        let metadata = if seed % 2 == 0 || target.hosted_zone_role.is_some() {
            target.metadata()
        } else {
            target.one_tag_metadata()
        };
        let plan = without_writes(&sim, destroy(&sim, &metadata, "--dry-run --output json")).await;
        let kinds = [Kind::Instance, Kind::Volume, Kind::ClassicLoadBalancer];
        let existed: BTreeSet<_> =
            sim.with(|world| kinds.iter().flat_map(|kind| world.owned(&target, *kind)).collect());

        let (output, audit) = audited(&sim, &[&target], destroy(&sim, &metadata, "")).await;
        let context = format!("{description}\n{audit}\n{output}");
        assert!(sim.elapsed() < Duration::from_secs(900), "{context}");
        match ending {
            Ending::Complete => assert!(output.code == 0 && audit.is_clean() && audit.added.is_empty(), "{context}"),
            Ending::Incomplete => assert!(output.code == 3, "{context}"),
            Ending::Refused => {
                return assert!(output.code == 4 && plan.code == 4 && sim.stats().writes == 0, "{context}");
            }
        }
        // A machine that stays would make the buckets again, and a network that stays keeps what serves all of it.
        let kept = [Kind::Bucket, Kind::Endpoint, Kind::CarrierGateway, Kind::FlowLog];
        assert!(audit.leaked.iter().all(|item| kept.contains(&item.kind)), "{context}");

        let plan = plan.exits(0).json();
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
        assert!(ending != Ending::Complete || planned.iter().all(|id| !sim.is_alive(id)), "{context}");
    });
}

#[test]
fn a_reap_takes_nothing_from_a_cluster_that_is_kept_or_uncertain() {
    for_each_seed(9, async |seed| {
        let accounts::Random { sim, target, mut due, description, .. } = accounts::random(seed);
        let is_blind = seed % 4 == 0 && target.region == "us-east-1";
        if is_blind {
            sim.set_faults(Faults { forbidden_regions: vec!["us-west-2".into()], ..Faults::transient(seed) });
            due.retain(|cluster| cluster.region != "us-west-2");
        }
        let regions = if target.region.starts_with("us-") && !target.region.contains("gov") {
            String::new()
        } else {
            format!("--region {}", target.region)
        };
        let line = format!("reap --older-than 24h --account 123456789012 --yes --output json {regions}");
        let (output, _) = audited(&sim, &due.iter().collect::<Vec<_>>(), run(&sim, &line)).await;
        assert!([0, 3].contains(&output.code), "{description}\n{output}");

        let report = output.json();
        for row in items(&report["accounts"][0]["clusters"]) {
            let Some(cluster) = due.iter().find(|cluster| row["infra_id"] == *cluster.infra_id) else { continue };
            assert!(row["verdict"] == "due" || (is_blind && row["verdict"] == "uncertain"), "{description}\n{row}");
            // The reaper has no role for a zone in another account.
            if row["result"] == "destroyed" && cluster.hosted_zone_role.is_none() {
                let audit = sim.audit(&sim.snapshot(), &[cluster]);
                assert!(audit.is_clean(), "{description}\n{audit}\n{:.3000}", row.to_string());
            }
        }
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
