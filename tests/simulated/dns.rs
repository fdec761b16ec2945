//! A record goes only when both its name and its target are the cluster's.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tagsweep_mocks::accounts::{self, Account};
use tagsweep_mocks::{ACCOUNT, ClusterSpec, Config, Kind, REGION, Sim, Stage};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_reused_name_keeps_the_live_clusters_records() {
    let sim = Sim::default();
    let dead = sim.add_cluster(&ClusterSpec::default());
    sim.add_cluster(&ClusterSpec::new("demo-test-87ndj"));
    cleanly(&sim, &[&dead], destroy(&sim, &dead.metadata(), "")).await.says("api.demo-test.example.com A");
}

#[tokio::test(start_paused = true)]
async fn a_name_outside_the_domain_stays_whatever_it_points_at() {
    let account = default_account();
    let cluster = account.target();
    // With a zone of its own under the domain's parent, every record of that zone is read.
    account.sim.with(|world| {
        for name in
            ["api.mydemo-test.example.com", "xdemo-test.example.com", "demo-test-b.example.com", "shop.example.com"]
        {
            world.add_alias(&cluster.public_zone, name, &cluster.router);
        }
    });
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn an_unknown_target_stays_and_is_mentioned() {
    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| {
        let zone = &cluster.public_zone;
        world.add_record(zone, "old.demo-test.example.com", "CNAME", "gone-0123.elb.us-east-1.amazonaws.com");
        world.add_record(
            zone,
            "fake.demo-test.example.com",
            "CNAME",
            "demo-test-569wj-ext-01.elb.us-east-1.example.net",
        );
        // A twin proves nothing about a target that was never a load balancer here.
        for zone in [zone, &cluster.private_zone] {
            let record = world.add_record(zone, "wiki.demo-test.example.com", "A", "192.0.2.7");
            world.set_owner(&record, Some(cluster).filter(|_| *zone == cluster.private_zone));
        }
    });
    destroy_cleanly(&account, "").await.says("old.demo-test.example.com").says("wiki.demo-test.example.com");
}

#[tokio::test(start_paused = true)]
async fn records_go_although_their_load_balancers_or_their_zone_went_first() {
    for kinds in [&[Kind::ClassicLoadBalancer, Kind::LoadBalancer][..], &[Kind::Zone]] {
        let account = default_account();
        let (sim, cluster) = (&account.sim, account.target());
        sim.with(|world| {
            kinds
                .iter()
                .flat_map(|kind| world.owned(cluster, *kind))
                .collect::<Vec<_>>()
                .iter()
                .for_each(|id| world.remove(id))
        });
        cleanly(sim, &[cluster], destroy(sim, &cluster.one_tag_metadata(), "")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_shared_zone_loses_only_the_clusters_records_and_tag() {
    let account = accounts::shared_vpc(Config::default());
    cleanly(&account.sim, &account.going(), destroy(&account.sim, &account.target().one_tag_metadata(), ""))
        .await
        .says("untagged");
}

#[tokio::test(start_paused = true)]
async fn a_zone_in_another_account_is_reached_through_its_role() {
    for by_flag in [false, true] {
        let sim = Sim::default();
        let (network, zone) =
            sim.with(|w| (w.add_network(ACCOUNT, REGION), w.add_zone("210987654321", REGION, "example.com", true)));
        let cluster =
            sim.add_cluster(&ClusterSpec { network: Some(network), shared_zone: Some(zone), ..ClusterSpec::default() });
        let flags = format!(
            "--hosted-zone-role {} --cluster-domain {}",
            cluster.hosted_zone_role.as_ref().unwrap(),
            cluster.domain
        );
        let (file, flags) = if by_flag { (cluster.one_tag_metadata(), &*flags) } else { (cluster.metadata(), "") };
        cleanly(&sim, &[&cluster], destroy(&sim, &file, flags)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_record_that_is_rewritten_during_the_run_stays() {
    let account = account_with(ClusterSpec { stage: Stage::Failed, ..ClusterSpec::default() });
    let (zone, theirs) = (account.target().public_zone.clone(), account.others[0].api_load_balancer.clone());
    let mut reads = 0;
    account.sim.on_call(move |world, call| {
        reads += usize::from(call.action == "ListResourceRecordSets");
        if call.action == "ListResourceRecordSets" && reads == 2 {
            world.add_alias(&zone, "api.demo-test.example.com", &theirs);
        }
    });
    destroy_cleanly(&account, "").await.says("api.demo-test.example.com A");
}

#[tokio::test(start_paused = true)]
async fn when_records_cannot_go_their_evidence_stays_for_the_next_run() {
    let account = default_account();
    deny(&account.sim, &["route53:ChangeResourceRecordSets"]);
    destroy_target(&account, "").await.0.exits(3).says("route53:ChangeResourceRecordSets");
    assert!(
        account.sim.is_alive(&account.target().private_zone) && !account.sim.is_alive(&account.target().network.vpc)
    );
    deny(&account.sim, &[]);
    cleanly(&account.sim, &account.going(), destroy(&account.sim, &account.target().one_tag_metadata(), "")).await;
}

#[tokio::test(start_paused = true)]
async fn the_base_domain_as_the_clusters_widens_nothing() {
    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| world.add_alias(&cluster.public_zone, "shop.example.com", &cluster.router));
    destroy_cleanly(&account, "--cluster-domain example.com").await;
}

/// What external-dns writes into the TXT record that it keeps beside each of its own.
const HERITAGE: &str = "\"heritage=external-dns,external-dns/owner=default,external-dns/resource=service/shop/web\"";

/// An account whose target has an alias of this type named `shop` under its domain, in the public zone.
fn account_with_shop(record_type: &str) -> Account {
    let account = default_account();
    let cluster = account.target();
    account.sim.with(|world| {
        let name = format!("shop.{}", cluster.domain);
        let record = world.add_alias_of_type(&cluster.public_zone, &name, record_type, &cluster.router);
        world.set_owner(&record, Some(cluster));
    });
    account
}

/// A record that is nobody's, under the target's domain in the public zone.
fn add_under_domain(account: &Account, label: &str, record_type: &str, values: &str) -> String {
    let (zone, name) = (&account.target().public_zone, format!("{label}.{}", account.target().domain));
    account.sim.with(|world| world.add_record(zone, &name, record_type, values))
}

#[tokio::test(start_paused = true)]
async fn external_dns_txt_goes_no_later_than_the_record_that_it_describes() {
    for prefix in ["", "a-", "aaaa-", "cname-", "external-dns-a-", "external-dns-aaaa-", "external-dns-cname-"] {
        let account = account_with_shop(if prefix.contains("aaaa") { "AAAA" } else { "A" });
        let txt = add_under_domain(&account, &format!("{prefix}shop"), "TXT", HERITAGE);
        account.sim.with(|world| world.set_owner(&txt, Some(account.target())));
        let is_orphaned = Arc::new(AtomicBool::new(false));
        let (cluster, seen) = (account.target().clone(), is_orphaned.clone());
        account.sim.on_call(move |world, _| {
            let has_record = world.owned(&cluster, Kind::Record).iter().any(|id| id.starts_with("shop.") && *id != txt);
            seen.fetch_or(world.is_alive(&txt) && !has_record, Ordering::Relaxed);
        });
        destroy_cleanly(&account, "").await;
        assert!(!is_orphaned.load(Ordering::Relaxed), "{prefix}shop outlived its proof");
    }
}

#[tokio::test(start_paused = true)]
async fn a_txt_stays_unless_it_is_only_external_dns_note_on_a_deleted_record() {
    let with_other_text = format!("{HERITAGE}\n\"v=spf1 -all\"");
    for (label, text) in
        [("shop", "\"v=spf1 -all\""), ("shop", &with_other_text), ("my-shop", HERITAGE), ("aaaa-shop", HERITAGE)]
    {
        let account = account_with_shop("A");
        add_under_domain(&account, label, "TXT", text);
        destroy_cleanly(&account, "").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_txt_that_also_describes_a_record_that_stays_is_kept() {
    for (label, record_type, value) in [("shop", "AAAA", "2001:db8::7"), ("a-shop", "A", "192.0.2.7")] {
        let account = account_with_shop("A");
        add_under_domain(&account, label, record_type, value);
        add_under_domain(&account, label, "TXT", HERITAGE);
        destroy_cleanly(&account, "").await;
    }
}
