//! The verdicts of `docs/ownership.md`. A resource that a case's result leaves out is foreign.

use super::decide;
use crate::fixtures::{check, listings, target, variant};
use crate::model::{Decision, Extent, Ownership, Proof, RunFacts, Target};

fn ownership(target: &Target, account: &str) -> Ownership {
    decide(&listings(account), target, &RunFacts::default())
}

fn describe(decision: &Decision) -> String {
    format!("{} {:?} {}", decision.resource.id, decision.verdict, variant(&decision.reason))
}

fn verdicts(target: Target) -> impl Fn(&str) -> Vec<String> {
    move |account| ownership(&target, account).decisions.values().map(describe).collect()
}

#[test]
fn tags_decide_first() {
    let cases = [
        ("the cluster's tag proves it", "machine owned", "machine Owned Tagged"),
        ("a longer ID is another cluster's", "machine cluster/demo-569wj-b=owned", ""),
        ("a value is compared exactly", "disk cluster/demo-569wj=Owned", ""),
        ("a name alone is no proof", "disk name:demo-569wj-data", ""),
        ("what is borrowed is shared", "subnet shared", "subnet Shared SharedTag"),
        ("a machine is never merely borrowed", "machine shared", "machine Spared UnownedMachine"),
        ("the keep tag keeps with any value", "disk owned tagsweep.keep=false", "disk Spared KeepTag"),
        ("a backup has only copied the tag", "snapshot owned backup", "snapshot Spared Backup"),
        (
            "what is built into another's network stays",
            "network; firewall owned in:network built-into:network",
            "firewall Shared BuiltIntoForeign",
        ),
    ];
    check(verdicts(target()), &cases);
}

#[test]
fn flags_keep_only_what_is_the_clusters() {
    let target = Target { keep_kinds: vec!["disk"], keep_tags: vec!["team=qe".parse().unwrap()], ..target() };
    let cases = [
        ("--keep keeps a kind", "disk owned; disk2", "disk Spared KeptKind"),
        ("--keep-tag keeps what has the tag", "store owned team=qe; store2 team=qe", "store Spared KeptByTag"),
        ("another value keeps nothing", "store owned team=ci", "store Owned Tagged"),
        ("shared comes before spared", "subnet shared team=qe", "subnet Shared SharedTag"),
    ];
    check(verdicts(target), &cases);
}

#[test]
fn a_part_shares_the_verdict_of_its_whole() {
    let cases = [
        ("a part goes", "image owned; snapshot part-of:image", "image Owned Tagged; snapshot Part PartOf"),
        (
            "what the cloud takes along goes",
            "machine owned; disk goes-with:machine",
            "machine Owned Tagged; disk Part GoesWith",
        ),
        (
            "a tagged part is owned",
            "image owned; snapshot owned part-of:image",
            "image Owned Tagged; snapshot Owned Tagged",
        ),
        (
            "a part of something foreign too stays",
            "image owned; image2; snapshot part-of:image part-of:image2",
            "image Owned Tagged",
        ),
        ("a part with unread tags stays", "image owned; snapshot part-of:image unreadable", "image Owned Tagged"),
        ("to be used is not to be a part", "machine owned uses:disk; disk", "machine Owned Tagged"),
        (
            "a part of what is kept stays despite its tag",
            "image owned keep; snapshot owned part-of:image",
            "image Spared KeepTag; snapshot Spared PartOfKept",
        ),
        (
            "a rule in any firewall goes with the one that it refers to",
            "firewall owned; firewall2; rule inside:firewall2 part-of:firewall",
            "firewall Owned Tagged; rule Part RefersTo",
        ),
    ];
    check(verdicts(target()), &cases);
}

#[test]
fn a_conventional_name_proves_only_what_nobody_else_has_touched() {
    let cases = [
        (
            "the whole name on the right kind proves it",
            "principal owned; profile name:demo-569wj-profile uses:principal",
            "principal Owned Tagged; profile Part ExactName",
        ),
        ("a longer name does not", "profile name:demo-569wj-profile-b", ""),
        ("another kind does not", "principal name:demo-569wj-profile", ""),
        ("any tag keeps it", "profile name:demo-569wj-profile team=qe", ""),
        ("foreign contents keep it", "principal; profile name:demo-569wj-profile uses:principal", ""),
        ("a foreign user keeps it", "profile name:demo-569wj-profile; machine needs:profile", ""),
    ];
    check(verdicts(target()), &cases);
}

#[test]
fn an_owned_network_takes_its_untagged_network_resources() {
    let in_network = |others: &str| {
        let ownership = ownership(&target(), &format!("network owned; subnet in:network; {others}"));
        ownership
            .to_delete()
            .filter(|resource| &*resource.id != "network")
            .map(|resource| resource.id.to_string())
            .collect()
    };
    let cases = [
        ("they go if nobody else uses it", "machine owned in:network", "machine; subnet"),
        ("data is no network resource", "disk in:network", "subnet"),
        ("another cluster's tag keeps one", "firewall in:network cluster/other=owned", "subnet"),
        ("a foreign machine keeps all", "machine in:network", ""),
        ("a foreign workload keeps all", "database in:network", ""),
        ("something that the cluster borrows keeps all", "firewall shared in:network", ""),
        ("a machine that is going keeps nothing", "machine going in:network", "subnet"),
        ("what has a foreign holder stays with it", "address; interface in:network goes-with:address", "subnet"),
    ];
    check(in_network, &cases);
    let cases = [
        (
            "the verdict says so",
            "network owned; subnet in:network",
            "network Owned Tagged; subnet Contained InContainer",
        ),
        ("a borrowed network takes nothing", "network shared; subnet in:network", "network Shared SharedTag"),
        ("a kept network takes nothing", "network owned keep; subnet in:network", "network Spared KeepTag"),
    ];
    check(verdicts(target()), &cases);
}

#[test]
fn a_shared_tag_is_removed_unless_it_is_all_that_protects() {
    let removed = |account: &str| {
        let decisions = ownership(&target(), account).decisions.into_values();
        decisions.flat_map(|decision| decision.untag).map(|tag| tag.to_string()).collect()
    };
    let cases = [
        ("only the cluster's tag goes", "subnet shared team=qe cluster/other=shared", "cluster/demo-569wj=shared"),
        ("it stays in an owned network", "network owned; subnet shared in:network", ""),
        ("it stays on what has a proving name", "profile shared name:demo-569wj-profile", ""),
        ("it stays on a zone that was made for the cluster", "zone shared private made-for:demo-569wj", ""),
    ];
    check(removed, &cases);
}

#[test]
fn an_extent_narrows_the_cluster() {
    let account =
        "machine owned; machine2 owned name:demo-569wj-bootstrap; disk goes-with:machine2; subnet shared; zone shared";
    let bootstrap = ("only the node and its parts", account, "machine2 Owned Tagged; disk Part GoesWith");
    check(verdicts(Target { extent: Extent::Bootstrap, ..target() }), &[bootstrap]);
    let stale_tags = ("only the tags on network resources", account, "subnet Shared SharedTag");
    check(verdicts(Target { extent: Extent::StaleTags, ..target() }), &[stale_tags]);
}

/// Adds the public zone `zone`, the cluster's private `zone2`, its `balancer` and another cluster's `balancer2`.
fn with_dns(records: &str) -> String {
    let zones = "zone name:qe.io; zone2 owned private name:demo.qe.io";
    format!("{zones}; balancer owned; balancer2 cluster/demo-b7k2x=owned; {records}")
}

fn record_verdicts(ownership: Ownership) -> Vec<String> {
    ownership.decisions.values().filter(|decision| decision.resource.kind.name == "record").map(describe).collect()
}

#[test]
fn a_record_in_another_zone_needs_both_the_domain_and_a_proved_target() {
    let cases = [
        (
            "an owned zone goes with all its records",
            "record part-of:zone2 name:x.demo.qe.io to:balancer2",
            "record Part PartOf",
        ),
        ("a target that goes proves it", "record part-of:zone name:api.demo.qe.io to:balancer", "record Part PointsAt"),
        ("a namesake's target keeps it", "record part-of:zone name:api.demo.qe.io to:balancer2", ""),
        ("a kept target keeps it", "balancer3 owned keep; record part-of:zone name:api.demo.qe.io to:balancer3", ""),
        ("every target must be proved", "record part-of:zone name:api.demo.qe.io to:balancer to:balancer2", ""),
        ("no target is no proof", "record part-of:zone name:api.demo.qe.io", ""),
        ("a name outside the domain stays", "record part-of:zone name:www.qe.io to:balancer", ""),
        ("a domain ends at a label", "record part-of:zone name:api.my-demo.qe.io to:balancer", ""),
        ("a target that is merely gone is no proof", "record part-of:zone name:api.demo.qe.io to:x@north", ""),
        (
            "a target that is gone and had the cluster's name proves it",
            "record part-of:zone name:api.demo.qe.io to:demo-569wj@north",
            "record Part TargetWasTheClusters",
        ),
        (
            "so does a private record with the same name and lost target",
            "record part-of:zone name:x.demo.qe.io to:x@north; record2 part-of:zone2 name:x.demo.qe.io to:x@north",
            "record Part SameAsPrivateRecord; record2 Part PartOf",
        ),
        (
            "a target in a region that was not read is not known to be gone",
            "record part-of:zone name:x.demo.qe.io to:x@south; record2 part-of:zone2 name:x.demo.qe.io to:x@south",
            "record2 Part PartOf",
        ),
    ];
    check(|records| record_verdicts(ownership(&target(), &with_dns(records))), &cases);
}

#[test]
fn a_target_that_this_run_deleted_still_proves_its_record() {
    let listings = listings(&with_dns("record part-of:zone name:api.demo.qe.io to:balancer3"));
    let facts = RunFacts { addresses: ["balancer3".into()].into(), ..RunFacts::default() };
    assert_eq!(record_verdicts(decide(&listings, &target(), &facts)), ["record Part TargetWasTheClusters"]);
}

#[test]
fn a_record_goes_before_what_proves_it() {
    let proofs = |records: &str| {
        let describe = |proof: &Proof| format!("{} {} {:?}", proof.record, proof.proved_by, proof.evidence);
        ownership(&target(), &with_dns(records)).proofs.iter().map(describe).collect()
    };
    let cases = [
        (
            "its only target and the zone that tells the domain are needed",
            "record part-of:zone name:x.demo.qe.io to:balancer",
            "record balancer Needed; record zone2 Needed",
        ),
        (
            "a private record can prove it without the target",
            "record part-of:zone name:x.demo.qe.io to:balancer; record2 part-of:zone2 name:x.demo.qe.io to:balancer",
            "record balancer Spare; record record2 Needed; record zone2 Needed",
        ),
    ];
    check(proofs, &cases);
}

#[test]
fn the_domain_comes_from_an_owned_zone_or_a_proved_entry_point() {
    let cases = [
        ("a tagged zone tells it", "zone owned private name:demo.qe.io", "demo.qe.io"),
        ("so does one that was made for it", "zone private made-for:demo-569wj name:demo.qe.io", "demo.qe.io"),
        ("but not a public one", "zone made-for:demo-569wj name:demo.qe.io", ""),
        ("nor one that somebody has tagged", "zone private made-for:demo-569wj name:demo.qe.io team=qe", ""),
        (
            "an entry point tells it",
            "zone; balancer owned; record part-of:zone name:api.demo.qe.io to:balancer",
            "demo.qe.io",
        ),
        ("but not with a foreign target", "zone; balancer; record part-of:zone name:api.demo.qe.io to:balancer", ""),
        ("nor under another name", "zone; balancer owned; record part-of:zone name:api.qe.io to:balancer", ""),
    ];
    check(|account| Vec::from_iter(ownership(&target(), account).domains), &cases);
}

#[test]
fn an_unproved_entry_point_counts_only_in_a_zone_that_the_cluster_shares() {
    let unproved = |records: &str| {
        let ownership = ownership(&target(), &with_dns(&format!("zone3 shared private; {records}")));
        ownership.unproved.iter().map(|record| record.id.to_string()).collect()
    };
    let cases = [
        ("an unknown target is unproved", "record part-of:zone3 name:*.apps.demo.qe.io to:x@north", "record"),
        ("not in any other zone", "record part-of:zone name:*.apps.demo.qe.io to:x@north", ""),
        ("not if it is no entry point", "record part-of:zone3 name:www.demo.qe.io to:x@north", ""),
        ("not if it is another cluster's", "record part-of:zone3 name:api.demo.qe.io to:balancer2", ""),
        ("not if it is proved", "record part-of:zone3 name:api.demo.qe.io to:demo-569wj@north", ""),
    ];
    check(unproved, &cases);
}

#[test]
fn makers_make_exceptions_to_the_tags() {
    let cases = [
        ("a maker's keep tag keeps", "disk owned hands-off=true", "disk Spared MakersKeepTag"),
        ("what serves all clusters stays", "principal owned name:common", "principal Spared ServesOthers"),
        ("what is for this region goes", "profile owned for=north", "profile Owned Tagged"),
        ("what is for another is a namesake's", "profile owned for=south", ""),
        ("an add-on's tag proves its kind", "interface add-on=demo-569wj", "interface Part TaggedByAddOn"),
        ("but no other kind", "disk add-on=demo-569wj", ""),
        ("nor with another name", "interface add-on=demo", ""),
        ("nor what somebody else uses", "interface add-on=demo-569wj; machine uses:interface", ""),
        ("nor what another cluster has tagged", "interface add-on=demo-569wj cluster/other=owned", ""),
    ];
    check(verdicts(target()), &cases);
}

#[test]
fn an_address_proves_only_the_record_that_is_named_for_the_machines() {
    let verdicts = |records: &str| {
        let machines = "machine owned ip:10.0.0.1; machine2 owned keep ip:10.0.0.2; machine3 ip:10.0.0.1";
        record_verdicts(ownership(&target(), &with_dns(&format!("{machines}; record part-of:zone {records}"))))
    };
    let cases = [
        ("a machine's address proves it", "name:nodes.demo.qe.io to:10.0.0.1", "record Part PointsAt"),
        ("so does the placeholder", "name:nodes.demo.qe.io to:0.0.0.0", "record Part HoldsNoOtherAddress"),
        ("every address must be proved", "name:nodes.demo.qe.io to:10.0.0.1 to:10.0.0.9", ""),
        ("a machine that stays proves nothing", "name:nodes.demo.qe.io to:10.0.0.2", ""),
        ("another name is not proved", "name:www.demo.qe.io to:10.0.0.1", ""),
    ];
    check(verdicts, &cases);
}

#[test]
fn an_ownership_record_goes_when_all_that_it_is_about_does() {
    let verdicts = |records: &str| {
        let note = "record9 part-of:zone name:note-app.demo.qe.io to:text";
        record_verdicts(ownership(&target(), &with_dns(&format!("{note}; {records}"))))
    };
    let cases = [
        (
            "it goes",
            "record part-of:zone name:app.demo.qe.io to:balancer",
            "record Part PointsAt; record9 Part Describes",
        ),
        ("not with no record", "", ""),
        ("not for a record in another zone", "record part-of:zone2 name:app.demo.qe.io to:x", "record Part PartOf"),
        (
            "not if one of two stays",
            "record part-of:zone name:app.demo.qe.io to:balancer; record2 part-of:zone name:app.demo.qe.io to:balancer2",
            "record Part PointsAt",
        ),
    ];
    check(verdicts, &cases);
}

#[test]
fn a_cluster_under_the_domain_keeps_its_records_even_in_an_owned_zone() {
    let verdicts = |records: &str| record_verdicts(ownership(&target(), &with_dns(records)));
    let cases = [
        (
            "those under its domain stay",
            "record part-of:zone2 name:marker.eu.demo.qe.io; record2 part-of:zone2 name:api.eu.demo.qe.io; \
             record3 part-of:zone2 name:api.demo.qe.io",
            "record3 Part PartOf",
        ),
        ("its own marker shows no other", "record part-of:zone2 name:marker.demo.qe.io", "record Part PartOf"),
        (
            "nor does one of a cluster above it",
            "record part-of:zone name:marker.qe.io; record2 part-of:zone2 name:api.demo.qe.io",
            "record2 Part PartOf",
        ),
    ];
    check(verdicts, &cases);
}
