//! A week of nights, with random reprieves, failed webhooks and killed runs.

use tagsweep_mocks::{Cluster, Kind};

use super::chat::Chat;
use super::*;

const SEEDS: u64 = 12;
const NOTICE_HOURS: u64 = 36;
/// Enough for the longest reprieve, and then a notice.
const QUIET_NIGHTS: u64 = 6;

/// What the people in the account know of one cluster. Times are hours since the week began.
struct Watched {
    cluster: Cluster,
    resources: Vec<String>,
    kept_until: u64,
    /// The first notice that reached them since its last reprieve.
    told_at: Option<u64>,
    is_touched: bool,
}

impl Watched {
    fn new(sim: &Sim, id: &str, hours_old: u64) -> Watched {
        let cluster = sim.add_cluster(&old(id).hours_old(hours_old));
        let kinds = [Kind::Instance, Kind::Volume, Kind::Bucket, Kind::Role, Kind::LoadBalancer, Kind::Record];
        let resources = kinds.iter().flat_map(|kind| sim.with(|world| world.owned(&cluster, *kind))).collect();
        Watched { cluster, resources, kept_until: 0, told_at: None, is_touched: false }
    }

    /// Its owner asks for more time, or gives it back.
    async fn keep(&mut self, sim: &Sim, now: u64, hours: Option<u64>) {
        let change = hours.map_or("--clear".into(), |hours| format!("--for {hours}h"));
        run(sim, &format!("keep {} {change}", self.cluster.infra_id)).await.exits(0);
        if hours.is_some() || now < self.kept_until {
            (self.kept_until, self.told_at) = (now + hours.unwrap_or(0), None);
        }
    }

    fn check_after_run(&mut self, sim: &Sim, now: u64, notices: &str, context: &str) {
        let id = &self.cluster.infra_id;
        if !self.is_touched && !self.resources.iter().all(|resource| sim.is_alive(resource)) {
            assert!(now >= self.kept_until, "{context}: {id} went during its reprieve");
            assert!(
                self.told_at.is_some_and(|at| at + NOTICE_HOURS <= now),
                "{context}: {id} was told at {:?}",
                self.told_at
            );
            self.is_touched = true;
        }
        if notices.contains(id) {
            assert!(now >= self.kept_until, "{context}: {id} was announced during its reprieve");
            self.told_at.get_or_insert(now);
        }
    }
}

/// One night's reap. It may be killed after so many writes.
async fn reap(sim: &Sim, chat: &Chat, status: u16, killed_after: Option<usize>) -> Option<Output> {
    let line = format!("{REAP} --region us-east-1 --notice {NOTICE_HOURS}h {}", chat.flag());
    let reap = chat.answering(status, run(sim, &line));
    let Some(writes) = killed_after else { return Some(reap.await) };
    sim.freeze_after_writes(writes);
    let output = tokio::select! {
        () = sim.frozen() => None,
        output = reap => Some(output),
    };
    sim.thaw();
    output
}

#[tokio::test(start_paused = true)]
async fn no_cluster_goes_without_its_notice_or_during_a_reprieve_and_all_go_in_the_end() {
    let (mut kills, mut refusals, mut gone_in_the_week) = (0, 0, 0);
    for seed in 0..SEEDS {
        let (mut random, sim, chat) = (fastrand::Rng::with_seed(seed), Sim::default(), Chat::new());
        let mut all = ["a-569wj", "b-x2lrt", "c-k4r8z"].map(|id| Watched::new(&sim, id, random.u64(1..60)));
        let before = sim.snapshot();
        for night in 1..=7 + QUIET_NIGHTS {
            let is_quiet = night > 7;
            pass_hours(&sim, 12).await;
            for watched in all.iter_mut().filter(|watched| !watched.is_touched && !is_quiet) {
                if let Some(hours) = [None, Some(6), Some(30), Some(54)].get(random.usize(..12)) {
                    watched.keep(&sim, 24 * night - 12, *hours).await;
                }
            }
            pass_hours(&sim, 12).await;

            let status = if !is_quiet && random.u8(..4) == 0 { 500 } else { 200 };
            let killed_after =
                (!is_quiet && random.u8(..3) == 0).then(|| random.usize(1..if night % 2 == 0 { 8 } else { 40 }));
            let output = reap(&sim, &chat, status, killed_after).await;
            let (notices, context) = (chat.take_notices(), format!("seed {seed}, night {night}"));
            all.iter_mut().for_each(|watched| watched.check_after_run(&sim, 24 * night, &notices, &context));
            match output {
                None => kills += 1,
                Some(output) if output.code == 3 && status != 200 => refusals += 1,
                Some(output) => assert_eq!(output.code, 0, "{context}: {output}"),
            }
            gone_in_the_week += all.iter().filter(|watched| night == 7 && watched.is_touched).count();
        }
        let audit = sim.audit(&before, &all.each_ref().map(|watched| &watched.cluster));
        assert!(audit.is_clean() && all.iter().all(|watched| watched.is_touched), "seed {seed}: {audit}");
    }
    assert!(kills > 2 && refusals > 2 && gone_in_the_week > 2, "{kills} {refusals} {gone_in_the_week}");
}
