//! kops's records are proved by their names and addresses together, and its state store is never touched.

use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{ACCOUNT, Call, ClusterSpec, Config, Kind, KopsDns, MadeBy, Protection, REGION, Sim, Stage};

use crate::support::*;

const NAME: &str = "stage.example.com";
const NESTED: &str = "eu.stage.example.com";
/// The private address of the first master in any VPC.
const FIRST_MASTER: &str = "10.0.0.10";
const WITH_TXT: KopsDns = KopsDns { api_balancer: false, ipv6: false, external_dns: true };

fn kops_account(dns: KopsDns) -> Account {
    accounts::kops(Config::default(), dns)
}

fn spec(name: &str) -> ClusterSpec {
    ClusterSpec { zones: 1, kops_dns: WITH_TXT, ..ClusterSpec::by(MadeBy::Kops, name) }
}

#[tokio::test(start_paused = true)]
async fn every_form_of_its_records_goes_and_a_nested_clusters_are_not_mentioned() {
    for (api_balancer, ipv6) in [(false, false), (false, true), (true, false), (true, true)] {
        let account = kops_account(KopsDns { api_balancer, ipv6, external_dns: true });
        let (sim, cluster) = (&account.sim, account.target());
        let output = cleanly(sim, &[cluster], destroy(sim, &cluster.one_tag_metadata(), "")).await;
        assert!(!output.out.contains(NESTED) && !output.err.contains(NESTED), "{output}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_nested_cluster_goes_without_the_outer_ones_records() {
    let account = kops_account(WITH_TXT);
    let (sim, nested) = (&account.sim, &account.others[0]);
    cleanly(sim, &[nested], destroy(sim, &nested.one_tag_metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn records_go_before_the_masters_and_their_groups() {
    let account = kops_account(WITH_TXT);
    destroy_cleanly(&account, "").await;
    let (calls, masters) = (account.sim.calls(), &account.target().masters);
    let names_a_master = |call: &Call| call.resources.iter().any(|id| masters.contains(id) || id.contains(".masters."));
    let ends_machines = |call: &Call| ["TerminateInstances", "DeleteAutoScalingGroup"].contains(&call.action.as_str());
    let first_master = calls.iter().position(|call| ends_machines(call) && names_a_master(call)).unwrap();
    let last_record = calls.iter().rposition(|call| call.action == "ChangeResourceRecordSets").unwrap();
    assert!(last_record < first_master);
}

#[tokio::test(start_paused = true)]
async fn placeholders_go_but_not_a_nested_clusters() {
    for ipv6 in [false, true] {
        let sim = Sim::default();
        let kops_dns = KopsDns { ipv6, ..WITH_TXT };
        let [cluster, _] =
            [NAME, NESTED].map(|name| sim.add_cluster(&ClusterSpec { stage: Stage::Failed, kops_dns, ..spec(name) }));
        cleanly(&sim, &[&cluster], destroy(&sim, &cluster.one_tag_metadata(), "")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_record_stays_unless_its_name_and_every_address_are_the_clusters() {
    for (label, addresses) in [
        ("api.internal", format!("{FIRST_MASTER}\n10.9.9.9")),
        ("api", "192.0.2.7".into()),
        ("wiki", FIRST_MASTER.into()),
        ("wiki", "203.0.113.123".into()),
    ] {
        let account = kops_account(KopsDns::default());
        let name = format!("{label}.{NAME}");
        account.sim.with(|world| world.add_record(&account.target().public_zone, &name, "A", &addresses));
        destroy_cleanly(&account, "").await.says(&name);
    }
}

#[tokio::test(start_paused = true)]
async fn the_records_of_a_master_that_is_kept_stay() {
    let account = kops_account(WITH_TXT);
    let (sim, cluster) = (&account.sim, account.target());
    sim.with(|world| world.keep(&cluster.masters[0]));
    destroy_target(&account, "").await.0.exits(3);
    assert_eq!(calls_of(sim, "ChangeResourceRecordSets"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_protected_master_is_not_ended_through_its_group() {
    let account = kops_account(WITH_TXT);
    let master = &account.target().masters[0];
    account.sim.with(|world| world.protect(master, Protection::Deletion));
    destroy_target(&account, "").await.0.exits(3).says(master);
    assert!(account.sim.is_alive(master));
}

#[tokio::test(start_paused = true)]
async fn a_nested_clusters_records_stay_in_a_zone_that_the_outer_one_owns() {
    let sim = Sim::default();
    let zone = sim.with(|world| world.add_zone(ACCOUNT, REGION, NAME, false));
    let outer = sim.add_cluster(&spec(NAME));
    sim.with(|world| {
        world.set_tag(&zone, &outer.tag_key(), "owned");
        world.set_owner(&zone, Some(&outer));
    });
    let nested = sim.add_cluster(&spec(NESTED));
    let records = || sim.with(|world| world.owned(&nested, Kind::Record));
    let before = records();
    assert_eq!((&nested.public_zone, before.len()), (&zone, 6));

    let (output, _) = audited(&sim, &[&outer], destroy(&sim, &outer.metadata(), "")).await;
    assert_eq!(records(), before, "{output}");
    assert!(sim.is_alive(&zone) && !sim.is_alive(&outer.network.vpc), "{output}");
}

#[tokio::test(start_paused = true)]
async fn a_nested_cluster_of_any_maker_is_known_by_where_its_api_record_points() {
    let sim = Sim::default();
    let zone = sim.with(|world| world.add_zone(ACCOUNT, REGION, NAME, false));
    let outer = sim.add_cluster(&spec(NAME));
    sim.with(|world| {
        world.set_tag(&zone, &outer.tag_key(), "owned");
        world.set_owner(&zone, Some(&outer));
    });
    let nested = sim.add_cluster(&ClusterSpec { base_domain: NAME.into(), ..old("inner-569wj") });
    let records = || sim.with(|world| world.owned(&nested, Kind::Record));
    let before = records();
    assert_eq!(nested.public_zone, zone);

    let (output, _) = audited(&sim, &[&outer], destroy(&sim, &outer.metadata(), "")).await;
    assert_eq!(records(), before, "{output}");
}

#[tokio::test(start_paused = true)]
async fn a_reap_that_cannot_delete_the_groups_takes_only_the_records_that_must_go_first() {
    let account = kops_account(KopsDns::default());
    deny(&account.sim, &["autoscaling:DeleteAutoScalingGroup", "ec2:TerminateInstances"]);
    let line = format!("{REAP} --made-by kops");
    let (output, audit) = audited(&account.sim, &account.going(), run(&account.sim, &line)).await;
    output.exits(3).says("none of its instances could be deleted");
    assert!(audit.deleted.iter().all(|item| item.kind == Kind::Record), "{:?}", audit.deleted);
}

#[tokio::test(start_paused = true)]
async fn a_gossip_cluster_has_no_records_and_goes() {
    let sim = Sim::default();
    let kops_dns = KopsDns { api_balancer: true, ..KopsDns::default() };
    let cluster = sim.add_cluster(&ClusterSpec { kops_dns, ..spec("dev.k8s.local") });
    cleanly(&sim, &[&cluster], run(&sim, "destroy --cluster dev.k8s.local --yes")).await;
}

#[tokio::test(start_paused = true)]
async fn the_state_store_stays_even_if_tagged_but_another_bucket_goes() {
    let account = kops_account(KopsDns::default());
    let cluster = account.target();
    account.sim.with(|world| {
        world.set_tag(&cluster.state_store, &cluster.tag_key(), "owned");
        world.add_owned(cluster, Kind::Bucket, "stage-logs", &[]);
    });
    destroy_cleanly(&account, "").await.says(&cluster.state_store);
}
