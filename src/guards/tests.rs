//! What each guard refuses, warns of and lets pass. A case's result is the refusal, or else the warnings.

use super::account::check_account;
use super::*;
use crate::fixtures::{CONVENTIONS, PERIPHERAL_CONVENTIONS, block_on, check, lister, listings, target, variant};
use crate::model::{Abort, Extent, Identity, Ownership, RunFacts, Target, Warning};

fn ownership(target: &Target, account: &str) -> Ownership {
    crate::ownership::decide(&listings(account), target, &RunFacts::default())
}

fn refusal(abort: Abort) -> Vec<String> {
    let cause = match &abort {
        Abort::MayLiveElsewhere { doubt, .. } => variant(doubt),
        _ => variant(&abort),
    };
    vec![format!("exit {} {cause}", abort.exit() as u8)]
}

fn passes_or_not(result: Result<(), Abort>) -> Vec<String> {
    result.map_or_else(refusal, |()| Vec::new())
}

fn warns_or_not(result: Result<impl IntoIterator<Item = Warning>, Abort>) -> Vec<String> {
    result.map_or_else(refusal, |warnings| warnings.into_iter().map(|warning| variant(&warning)).collect())
}

#[test]
fn the_account_must_be_the_one_that_was_named() {
    assert!(check_account("sandbox", None).is_ok());
    assert!(check_account("sandbox", Some("sandbox")).is_ok());
    assert_eq!(passes_or_not(check_account("production", Some("sandbox"))), ["exit 4 WrongAccount"]);
}

#[test]
fn a_cluster_that_runs_on_machines_of_others_is_refused() {
    let guard = |extent: Extent| {
        move |account: &str| {
            passes_or_not(check_machines_are_owned(
                &listings(account),
                &Target { extent, ..target() },
                &Default::default(),
            ))
        }
    };
    let cases = [
        ("its own machines pass", "machine owned; subnet shared", ""),
        ("a shared machine refuses", "machine owned; machine2 shared", "exit 4 UnownedMachines"),
        ("so does any other value", "machine cluster/demo-569wj=1", "exit 4 UnownedMachines"),
        ("not one that is going", "machine shared going", ""),
        ("not another cluster's", "machine cluster/other=shared", ""),
    ];
    check(guard(Extent::Whole), &cases);
    let cases = [
        ("the other machines are meant to stay", "machine shared", ""),
        ("the bootstrap node must be its own", "machine shared name:demo-569wj-bootstrap", "exit 4 UnownedMachines"),
    ];
    check(guard(Extent::Bootstrap), &cases);
}

#[test]
fn a_managed_cluster_is_refused() {
    let cases = [
        (
            "a service's tag on anything of its own refuses",
            "machine owned; disk owned made-by=service",
            "exit 4 Managed",
        ),
        ("also on what is kept", "disk owned keep made-by=service", "exit 4 Managed"),
        ("not on what it borrows", "machine owned; subnet shared made-by=service", ""),
        ("not on a backup", "machine owned; snapshot owned backup made-by=service", ""),
        ("a tool manages nothing", "machine owned made-by=tool", ""),
    ];
    let guard = |account: &str| {
        let (lister, listings, target) = (lister(account), listings(account), target());
        passes_or_not(block_on(check_unmanaged(&lister, &listings, &target, &ownership(&target, account))).map(drop))
    };
    check(guard, &cases);
}

#[test]
fn a_misspelt_keep_tag_is_refused_when_nobody_would_see_the_warning() {
    let target = &Target { keep_tags: vec!["retain=true".parse().unwrap()], ..target() };
    let guard = |attendance: Attendance| {
        move |account: &str| warns_or_not(check_keep_tags(target, &ownership(target, account), attendance))
    };
    let cases = [
        ("a tag that keeps passes", "disk owned retain=true", ""),
        ("one that matches nothing warns", "disk owned retain=false", "KeepTagUnused"),
        ("a slip in the key refuses", "disk owned retian=true", "exit 4 MisspeltKeepTag"),
        ("letter case in the value refuses", "disk owned retain=True", "exit 4 MisspeltKeepTag"),
        ("so does a slip in tagsweep's own", "disk owned tagsweep.kep=true", "exit 4 MisspeltKeepTag"),
        ("a slip on what stays anyway does not", "disk retian=true", "KeepTagUnused"),
        ("a slip beside an exact match warns", "disk owned retain=true; disk2 owned retian=true", "NearlyKept"),
    ];
    check(guard(Attendance::Unattended), &cases);
    check(guard(Attendance::Attended), &[("a person is only warned", "disk owned retian=true", "NearlyKept")]);
}

#[test]
fn an_id_that_finds_nothing_is_compared_with_the_other_clusters() {
    let guard = |id: &str| {
        let target = Target::new(Identity::of_cluster(CONVENTIONS, id), Vec::new());
        warns_or_not(check_not_misnamed(&listings("machine owned; subnet cluster/guest-b7k2x=shared"), &target))
    };
    let cases = [
        ("a cluster's name is an error", "demo", "exit 1 NameGivenAsId"),
        ("an ID of the same name warns", "demo-b7k2x", "SimilarIds"),
        ("so does a slip", "dmeo-569wj", "SimilarIds"),
        ("an unrelated ID passes", "prod-b7k2x", ""),
        ("a cluster that owns nothing is not offered", "guest", ""),
    ];
    check(guard, &cases);
}

#[test]
fn a_cluster_that_may_run_in_another_region_is_refused() {
    let guard = |target: Target| {
        move |account: &str| {
            let (listings, ownership) = (listings(account), ownership(&target, account));
            let found = block_on(check_region(&lister(account), &listings, &target, &ownership));
            let namesake = found.iter().flat_map(|found| &found.namesake).map(|region| format!("namesake in {region}"));
            [namesake.collect(), warns_or_not(found.map(|found| found.warnings))].concat()
        }
    };
    let cases = [
        ("a network here is enough", "network owned; failing machine region:south", ""),
        ("a remnant passes", "principal owned; disk owned region:south", ""),
        ("a machine elsewhere refuses", "disk owned; machine owned region:south", "exit 4 LivesElsewhere"),
        ("a region that fails may hide it", "principal owned; failing machine region:south", "exit 1 ReadFailed"),
        ("a forbidden region only warns", "principal owned; denied machine region:south", "RegionsUnchecked"),
        (
            "unless its records point there",
            "zone owned private; record part-of:zone name:api.demo.qe.io to:x@south; denied machine region:south",
            "exit 4 RecordsPointThere",
        ),
    ];
    check(guard(target()), &cases);
    let nowhere =
        ("or nothing tells where it was", "principal owned; denied machine region:south", "exit 4 OnlyGlobalResources");
    check(guard(Target { regions: Vec::new(), ..target() }), &[nowhere]);
    let namesake = (
        "a name with no random ending may be used in two regions",
        "machine cluster/dev=owned; machine2 cluster/dev=owned region:south",
        "namesake in south",
    );
    check(guard(Target { identity: Identity::of_cluster(CONVENTIONS, "dev"), ..target() }), &[namesake]);
}

#[test]
fn another_clusters_tag_is_a_conflict_and_that_cluster_is_alive_unless_shown_to_be_gone() {
    let guard = |account: &str| {
        let listings = listings(account);
        let found = conflicts(&listings, &target(), &ownership(&target(), account));
        let alive_or_not = |cluster| block_on(liveness(&lister(account), &listings, cluster, &found[cluster]));
        found.keys().map(|cluster| format!("{cluster} {:?}", alive_or_not(cluster))).collect()
    };
    let cases = [
        ("its tag on what stays is no conflict", "subnet shared cluster/guest=shared", ""),
        ("one in an owned network is", "network owned; machine in:network cluster/guest=owned", "guest Alive"),
        ("a cluster that owns nothing is gone", "subnet owned cluster/guest=shared", "guest Gone"),
        (
            "anything of its own shows it alive",
            "subnet owned cluster/guest=shared; disk cluster/guest=owned",
            "guest Alive",
        ),
        ("but not a backup", "subnet owned cluster/guest=shared; disk backup cluster/guest=owned", "guest Gone"),
        ("a listing that fails may hide it", "subnet owned cluster/guest=shared; failing address", "guest Alive"),
        ("so may unread tags", "subnet owned cluster/guest=shared; store unreadable name:guest-data", "guest Alive"),
        (
            "what is global may be borrowed from another region",
            "zone owned cluster/guest=shared; machine cluster/guest=owned region:south",
            "guest Alive",
        ),
        (
            "also from one that cannot be read",
            "zone owned cluster/guest=shared; denied machine region:south",
            "guest Alive",
        ),
    ];
    check(guard, &cases);
}

#[test]
fn a_conflict_in_a_peripheral_global_scope_does_not_refuse_the_destroy() {
    let account = "principal owned cluster/guest=shared; zone owned cluster/guest=shared";
    let found = conflicts(&listings(account), &target(), &ownership(&target(), account));
    for (conventions, expected) in [(CONVENTIONS, vec!["principal", "zone"]), (PERIPHERAL_CONVENTIONS, vec!["zone"])] {
        let refusing = refusing_conflicts(conventions, found["guest"].clone());
        assert_eq!(Vec::from_iter(refusing.iter().map(|conflict| &*conflict.resource.id)), expected);
    }
}

#[test]
fn a_service_that_can_be_asked_has_the_last_word() {
    let guard = |account: &str| {
        let (lister, listings, target) = (lister(account), listings(account), target());
        let checked = block_on(check_unmanaged(&lister, &listings, &target, &ownership(&target, account)));
        checked.map_or_else(refusal, |namesake| Vec::from_iter(namesake.map(|region| format!("namesake in {region}"))))
    };
    let cases = [
        ("it has the cluster", "machine owned made-by=askable; plane", "exit 4 Managed"),
        ("it does not", "machine owned made-by=askable", ""),
        ("it may not be asked", "machine owned made-by=askable; denied plane", "exit 4 Managed"),
        ("it has one elsewhere", "machine owned made-by=askable; plane region:south", "namesake in south"),
        ("it has a cluster without its tags", "machine owned made-by=tool; plane", "exit 4 Managed"),
        ("without its tags a denial passes", "machine owned made-by=tool; denied plane", ""),
        (
            "not if anything has them",
            "machine owned made-by=tool; firewall made-by=askable; denied plane",
            "exit 4 Managed",
        ),
        ("nor does a failure", "machine owned made-by=tool; failing plane", "exit 1 ControlPlaneUnread"),
        ("global remains may be of any region", "principal owned made-by=tool; plane region:south", "exit 4 Managed"),
        ("the installer's clusters are not asked about", "machine owned; failing plane", ""),
    ];
    check(guard, &cases);
}
