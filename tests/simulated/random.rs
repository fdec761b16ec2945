//! The shared properties on random AWS accounts under seeded faults, with the exceptions that AWS needs.
//!
//! `SEEDS=FROM..TO` chooses others than the usual ones, and `FAIL_FAST=1` stops at the first that fails.

use std::ops::Range;

use tagsweep_mocks::accounts::{self, Ending, Gap, Random, Reaped};
use tagsweep_mocks::{ACCOUNT, Cluster, ClusterSpec, Item, Kind, Sim, Stage, World};

use crate::properties::{self, Output, Scenario, Testbed, cleanly, for_each_seed, run_destroy, without_writes};
use crate::support;

const OTHER_MAKERS: [&str; 6] = ["kops", "cluster-api", "hypershift", "eks", "rancher", "gardener"];

impl Testbed for World {
    async fn run(sim: &Sim, line: &str) -> Output {
        support::run(sim, line).await
    }

    async fn confirmed(sim: &Sim, line: &str, meanwhile: impl Fn() + Send + Sync + 'static) -> Output {
        support::confirmed(sim, line, meanwhile).await
    }

    fn infra_id(cluster: &Cluster) -> &str {
        &cluster.infra_id
    }

    fn metadata(cluster: &Cluster) -> String {
        cluster.metadata()
    }

    fn least_metadata(cluster: &Cluster) -> String {
        cluster.one_tag_metadata()
    }

    fn is_alive(&self, id: &str) -> bool {
        World::is_alive(self, id)
    }

    /// A record is `ZONE name. TYPE` in an audit, and `ZONE/name/TYPE` in a report.
    fn id_in_reports(item: &Item) -> String {
        item.id.replace(". ", "/").replacen(' ', "/", 1).replace("\\052", "*")
    }
}

impl Scenario for Random {
    type World = World;

    fn draw(seed: u64) -> Random {
        accounts::random(seed)
    }

    fn sim(&self) -> &Sim {
        &self.sim
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn target(&self) -> &Cluster {
        &self.target
    }

    fn ending(&self) -> Ending {
        self.ending
    }

    fn reap_flags(&self) -> String {
        let mut flags = format!("--account {ACCOUNT}");
        if !["us-east-1", "us-west-2"].contains(&self.target.region.as_str()) {
            flags += &format!(" --region {}", self.target.region);
        }
        if self.reaps_every_maker {
            flags.extend(OTHER_MAKERS.map(|maker| format!(" --made-by {maker}")));
        }
        flags
    }

    fn reaped(&self) -> Vec<(&Cluster, Reaped)> {
        Random::reaped(self)
    }

    fn reap_exit_code(&self) -> i32 {
        Random::reap_exit_code(self)
    }

    fn change(&mut self) {
        Random::change(self);
    }

    fn metadata(&self, variant: u64) -> String {
        let needs_the_whole_file = self.target.hosted_zone_role.is_some();
        if variant.is_multiple_of(2) || needs_the_whole_file {
            self.target.metadata()
        } else {
            self.target.one_tag_metadata()
        }
    }

    fn has_denied_delete(&self) -> bool {
        self.has_denied_delete
    }

    fn may_be_left(&self, item: &Item) -> bool {
        match item.kind {
            // A network that stays keeps what serves all of it.
            Kind::Endpoint | Kind::CarrierGateway | Kind::FlowLog => true,
            // An instance that stays would create its log group again, without tags.
            Kind::LogGroup => self.sim.with(|world| !world.owned(&self.target, Kind::Instance).is_empty()),
            Kind::KeyPair => matches!(self.gap, Some(Gap::KeyPairsDenied | Gap::KeyPairsFailing)),
            Kind::Other => self.gap == Some(Gap::TagIndexDenied),
            Kind::SecurityGroup | Kind::Vpc | Kind::DhcpOptions | Kind::InternetGateway => self.has_denied_delete,
            _ => false,
        }
    }

    fn may_be_made_meanwhile(&self, item: &Item) -> bool {
        matches!(item.kind, Kind::Instance | Kind::Volume | Kind::ClassicLoadBalancer)
    }

    fn hides_every_cluster(&self) -> bool {
        self.gap == Some(Gap::VolumesDenied)
    }

    /// The reaper has no role for a zone in another account.
    fn is_partly_out_of_reach(&self, cluster: &Cluster) -> bool {
        cluster.hosted_zone_role.is_some()
    }

    /// A denied delete keeps the network, and with it a gateway whose turn has not come. The next night the gateway
    /// has nothing to wait for, and goes before the denial is known.
    fn may_go_in_a_second_reap(&self, item: &Item) -> bool {
        self.has_denied_delete && item.kind == Kind::InternetGateway
    }
}

#[test]
fn a_destroy_harms_nothing_ends_honestly_and_keeps_to_its_plan() {
    properties::destroy::harms_nothing_ends_honestly_and_keeps_to_its_plan::<Random>();
}

#[test]
fn a_yes_covers_the_plan_whatever_changes_while_the_question_waits() {
    properties::destroy::a_yes_covers_the_plan::<Random>();
}

#[test]
fn a_reap_takes_exactly_what_is_due_as_its_preview_says_and_a_second_reap_agrees() {
    properties::reap::takes_exactly_what_is_due::<Random>();
}

#[test]
fn a_recovered_file_destroys_a_cluster_of_any_name_and_shape() {
    for_each_seed(9, async |seed| {
        let (mut random, sim) = (fastrand::Rng::with_seed(seed), Sim::default());
        let mut word = |alphabet: &str, length: Range<usize>| -> String {
            (0..random.usize(length)).map(|_| random.choice(alphabet.chars().collect::<Vec<_>>()).unwrap()).collect()
        };
        let parts: Vec<_> = word("-.", 0..4).chars().map(|joint| format!("{joint}{}", word("abc019", 1..9))).collect();
        let name = word("abcxyz", 2..9) + &parts.concat();
        let spec = |name: &str, suffix: String| {
            let id = format!("{}-{suffix}", format!("{:.21}", name.replace('.', "-")).trim_end_matches('-'));
            ClusterSpec { name: name.into(), zones: 1, ..ClusterSpec::new(&id) }
        };
        let [mut wanted, longer, shorter] =
            [&name, &format!("{name}-b"), &name[1..]].map(|name| spec(name, word("bcdfg2456", 5..6)));
        wanted.region = ["us-east-1", "eu-west-1"][random.usize(..2)].into();
        (wanted.terraform, wanted.stopped, wanted.day_two) = (random.bool(), random.bool(), random.bool());
        if random.bool() {
            wanted.stage = Stage::Failed;
        }
        if random.bool() {
            wanted.network = Some(sim.with(|world| world.add_network(&wanted.account, &wanted.region)));
            wanted.shared_zone = random
                .bool()
                .then(|| sim.with(|world| world.add_zone(&wanted.account, &wanted.region, "example.com", true)));
        }
        let [cluster, ..] = [wanted, longer, shorter].map(|spec| sim.add_cluster(&spec));

        let asked = [name.clone(), cluster.infra_id.clone(), format!("https://api.{}:6443", cluster.domain)];
        let line = format!("recover {}", asked[random.usize(..3)]);
        let recovered = without_writes(&sim, World::run(&sim, &line)).await;
        let file = recovered.exits(0).json();
        let fields = [&file["clusterName"], &file["infraID"], &file["aws"]["region"], &file["aws"]["clusterDomain"]];
        assert_eq!(fields, [&*name, &cluster.infra_id, &cluster.region, &cluster.domain]);
        cleanly(&sim, &[&cluster], run_destroy(&sim, &recovered.out, "")).await;
    });
}
