//! The verdicts of `docs/reaper.md`. It is noon on 2026-08-21, and the limit is a day unless a test says otherwise.

use std::time::Duration;

use tagsweep_api::Gap;
use tokio::time::Instant;

use super::basis::Basis;
use super::{Rules, assess};
use crate::fixtures::{ASKABLE, CONVENTIONS, TOOL, block_on, check, lister, now, variant};
use crate::inventory::Inventory;

const DAY: Duration = Duration::from_secs(24 * 3600);

fn rules() -> Rules {
    Rules { older_than: Some(DAY), ..Rules::from_layers(CONVENTIONS, []) }
}

/// For each cluster: the verdict, the doubt or else the ground, and whether it makes the run incomplete.
fn assess(rules: &Rules, regions: &[String], accepted_gaps: &[String], account: &str) -> Vec<String> {
    let inventory = block_on(async { Inventory::take(lister(account), regions, Instant::now() + DAY).await }).unwrap();
    let Inventory { listings, elsewhere, unread, clusters, outside, .. } = &inventory;
    let index_covers = &|gap: &Gap| inventory.lister.provider.index_covers(gap);
    let basis = Basis { listings, elsewhere, unread, index_covers, rules, accepted_gaps, now: now() };
    let mut lines = Vec::new();
    for (cluster, assessment) in clusters.iter().zip(assess::all(basis, clusters, outside).iter()) {
        let subject = if cluster.is_set() { "set " } else { "" };
        let why = assessment.doubt.as_ref().map_or(variant(&assessment.ground), variant);
        let ending = if assessment.rests_on_unread() { " incomplete" } else { "" };
        lines.push(format!("{subject}{:?} {why}{ending}", assessment.verdict));
    }
    lines
}

fn verdicts(rules: Rules) -> impl Fn(&str) -> Vec<String> {
    move |account| assess(&rules, &[], &[], account)
}

#[test]
fn a_reason_to_keep_counts_from_any_resource_and_at_any_age() {
    let cases = [
        ("an old cluster is due", "machine owned age:48h", "Due Age"),
        ("a keep tag on anything keeps it", "machine owned age:48h; snapshot owned keep", "Kept KeepTag"),
        ("but not on what it borrows", "machine owned age:48h; subnet shared keep", "Due Age"),
        ("its name may keep it", "machine cluster/qe-preserve-569wj=owned age:48h", "Kept KeepName"),
        ("a service's cluster is kept", "machine owned age:48h made-by=service", "Kept Managed"),
        ("so is one on machines of others", "machine shared age:48h; disk owned", "Kept UnownedMachine"),
        ("so are backups", "snapshot owned backup age:48h", "Kept OnlyBackups"),
        ("so is another maker's", "machine owned age:48h made-by=tool", "Kept MakerNotSelected"),
        ("a network's name proves nothing", "network name:demo-569wj-net age:48h", "Kept WeakLead"),
    ];
    check(verdicts(rules()), &cases);
}

#[test]
fn flags_select_and_keep() {
    let rules = Rules {
        names: vec!["demo".into(), "ci-*".into()],
        keep_names: vec!["gold".into()],
        made_by: vec![TOOL],
        ..rules()
    };
    let cases = [
        ("--made-by adds a maker", "machine owned age:48h made-by=tool", "Due Age"),
        ("--name takes wildcards and any letter case", "machine cluster/CI-1-569wj=owned age:48h", "Due Age"),
        ("without one it must match the whole", "machine cluster/demo-2-569wj=owned age:48h", "Kept NameNotSelected"),
        ("--keep-name matches any part, and wins", "machine cluster/ci-golden-569wj=owned age:48h", "Kept KeepName"),
    ];
    check(verdicts(rules), &cases);
}

#[test]
fn age_counts_from_what_speaks_for_the_cluster() {
    let cases = [
        ("it must be over the limit", "machine owned age:24h", "Kept Age"),
        ("its oldest machine counts", "machine owned age:1h; machine2 owned age:25h", "Due Age"),
        ("an old disk does not age a young cluster", "machine owned age:1h; disk owned age:48h", "Kept Age"),
        (
            "with only a network, its gateway counts",
            "network owned; gateway owned age:1h; disk owned age:48h",
            "Kept Age",
        ),
        ("with neither, anything does", "principal owned age:1h; disk owned age:48h", "Due Age"),
        ("but for a backup", "principal owned age:1h; snapshot owned backup age:48h", "Kept Age"),
        ("with no date it is undated", "network owned; disk owned age:48h", "Undated Undated"),
        ("and then counts from when it was first seen", "network owned tagsweep.first-seen=2026-08-19", "Due Age"),
        (
            "of which the latest counts",
            "network owned tagsweep.first-seen=2026-08-19; subnet owned tagsweep.first-seen=2026-08-20",
            "Kept Age",
        ),
        ("which must be a date", "network owned tagsweep.first-seen=monday", "Uncertain NotADate"),
    ];
    check(verdicts(rules()), &cases);
    let no_limit = ("without a limit no age is due", "machine owned age:9000h", "Kept NoLimit");
    check(verdicts(Rules { older_than: None, ..rules() }), &[no_limit]);
}

#[test]
fn an_expiry_date_keeps_from_any_resource_but_is_due_only_from_some() {
    let cases = [
        ("a past date on a machine is due at any age", "machine owned age:1h expires=2026-08-20", "Due Expired"),
        (
            "so is one on its network, in any letter case",
            "machine owned age:1h; network owned Expires=2026-08-20",
            "Due Expired",
        ),
        ("one on a disk is not", "machine owned age:1h; disk owned expires=2026-08-20", "Kept Age"),
        ("a future date on a disk keeps", "machine owned age:48h; disk owned expires=2026-08-22", "Kept Expires"),
        ("the latest date counts", "machine owned expires=2026-08-20; disk owned expires=2026-08-22", "Kept Expires"),
        ("a bare date is the end of its day", "machine owned age:48h expires=2026-08-21", "Kept Expires"),
        ("a time needs an offset", "machine owned age:48h expires=2026-08-20T10:00", "Uncertain NotADate"),
        ("in a remnant, what is left counts", "principal owned expires=2026-08-20; disk owned age:1h", "Due Expired"),
        ("but data does not alone", "principal owned age:1h; disk owned expires=2026-08-20", "Kept Age"),
        ("unless all that is left has a date", "disk owned age:1h expires=2026-08-20", "Due Expired"),
    ];
    check(verdicts(rules()), &cases);
    let cases = [
        ("grace puts it off", "machine owned age:48h expires=2026-08-20", "Kept Expired"),
        ("until that is over", "machine owned expires=2026-08-19", "Due Expired"),
    ];
    check(verdicts(Rules { grace: DAY, ..rules() }), &cases);
}

#[test]
fn a_second_night_knows_what_the_first_recorded() {
    let after_a_reap = |rest: &str| {
        let record = "at=2026-08-21T06:00:00Z,made-by=openshift,created=2026-08-19T09:00:00Z";
        assess(&rules(), &[], &[], &format!("network owned tagsweep.reaping={record}; {rest}"))
    };
    let cases = [
        ("the age outlasts the machines", "gateway owned age:7h", "Due Age"),
        ("the maker outlasts its evidence", "gateway owned made-by=unknown", "Due Age"),
        ("new data changes nothing", "snapshot owned age:1h", "Due Age"),
        ("a new machine shows that the name is in use again", "machine owned age:1h", "Kept Age"),
    ];
    check(after_a_reap, &cases);
}

#[test]
fn stale_tags_go_only_on_request_and_only_from_network_resources() {
    check(verdicts(rules()), &[("they stay unasked", "subnet shared", "Kept StaleTagsNotSelected")]);
    let cases = [
        ("they go at any age", "subnet shared age:1h", "Stale StaleTags"),
        ("a zone's may be a living cluster's", "zone shared", "Kept MayLiveInOtherAccount"),
        ("an ID of another shape is another maker's", "subnet cluster/dev=shared", "Kept MakerNotSelected"),
    ];
    check(verdicts(Rules { stale_tags: true, ..rules() }), &cases);
}

#[test]
fn a_set_goes_only_by_name_and_not_before_its_cluster() {
    let unnamed = ("it stays unless it is named", "principal set/demo=owned age:48h", "set Kept SetNotSelected");
    check(verdicts(rules()), &[unnamed]);
    let beside_a_set = |rest: &str| {
        let account = format!("principal set/demo=owned age:48h; {rest}");
        assess(&Rules { names: vec!["demo".into()], ..rules() }, &["north".into()], &[], &account)
    };
    let cases = [
        ("it goes when its cluster is gone", "", "set Due Age"),
        ("or goes too", "machine owned age:48h", "Due Age; set Due Age"),
        ("it stays with its cluster", "machine owned age:1h", "Kept Age; set Kept OwnerStays"),
        ("also with one in a region that is not covered", "machine owned age:48h region:south", "set Kept OwnerStays"),
        (
            "its storage does not show where its cluster is",
            "store set/demo=owned; denied machine region:south",
            "set Uncertain MayLiveInUnread incomplete",
        ),
    ];
    check(beside_a_set, &cases);
}

#[test]
fn what_may_hide_a_keep_tag_keeps_the_cluster() {
    let beside_an_old_machine = |rest: &str| assess(&rules(), &[], &[], &format!("machine owned age:48h; {rest}"));
    let cases = [
        ("a kind that fails does", "failing address", "Uncertain KindNotListed incomplete"),
        ("a denied kind does", "denied group", "Uncertain KindNotListed incomplete"),
        ("unless the tag index covers it", "denied address", "Due Age"),
        ("a denied tag index does", "denied index", "Uncertain KindNotListed incomplete"),
        ("a global kind does", "failing profile", "Uncertain KindNotListed incomplete"),
        ("a kind in another region does not", "failing address region:south", "Due Age"),
        ("it is told before the cluster is due", "disk owned keep; denied group", "Kept KindNotListed incomplete"),
        ("unread tags under its name do", "store unreadable name:demo-569wj-data", "Uncertain TagsUnread incomplete"),
        ("unread tags under another do not", "store unreadable name:photos", "Due Age"),
        ("a misspelt keep tag does, with exit 0", "disk owned tagsweep.kep=true", "Uncertain NearlyKept"),
    ];
    check(beside_an_old_machine, &cases);
}

#[test]
fn a_region_that_was_not_read_keeps_the_clusters_that_may_live_there() {
    let cases = [
        ("not one with a machine elsewhere", "machine owned age:48h; failing machine region:south", "Due Age"),
        (
            "one that has resources there",
            "machine owned age:48h; disk owned region:south; denied machine region:south",
            "Uncertain ResourcesInUnread incomplete",
        ),
        ("a remnant", "disk owned age:48h; failing machine region:south", "Uncertain MayLiveInUnread incomplete"),
        ("but not if a policy forbids the region", "disk owned age:48h; denied machine region:south", "Due Age"),
        (
            "unless all that is left is global",
            "principal owned age:48h; denied machine region:south",
            "Uncertain MayLiveInUnread incomplete",
        ),
        (
            "or its records point there",
            "disk owned age:48h; zone owned; record part-of:zone name:api.demo.qe.io to:x@south; \
             denied machine region:south",
            "Uncertain RecordsPointToUnread incomplete",
        ),
    ];
    check(verdicts(rules()), &cases);
    let not_covered = (
        "one that runs where the run does not reach",
        "disk owned age:48h; machine owned region:south",
        "Uncertain LivesElsewhere",
    );
    check(|account| assess(&rules(), &["north".into()], &[], account), &[not_covered]);
}

#[test]
fn only_a_lasting_gap_can_be_accepted() {
    let accepted = ["group", "tag-index", "south"].map(String::from);
    let cases = [
        ("a denied kind can", "machine owned age:48h; denied group", "Due Age"),
        ("a failing kind cannot", "machine owned age:48h; failing group", "Uncertain KindNotListed incomplete"),
        ("the tag index can", "machine owned age:48h; denied index", "Due Age"),
        (
            "and then covers no kind",
            "machine owned age:48h; denied index; denied address",
            "Uncertain KindNotListed incomplete",
        ),
        ("a forbidden region can", "principal owned age:48h; denied machine region:south", "Due Age"),
        (
            "a cluster whose records point there still stays",
            "zone owned age:48h; record part-of:zone name:api.demo.qe.io to:x@south; denied machine region:south",
            "Uncertain RecordsPointToAcceptedGap",
        ),
    ];
    check(|account| assess(&rules(), &[], &accepted, account), &cases);
}

#[test]
fn a_services_cluster_is_due_only_when_the_service_says_that_it_is_gone() {
    let verdicts = verdicts(Rules { made_by: vec![ASKABLE, TOOL], ..rules() });
    let cases = [
        ("it is gone", "machine owned age:48h made-by=askable", "Due Age"),
        ("it exists", "machine owned age:48h made-by=askable; plane", "Kept Managed"),
        ("it exists, without the service's tags", "machine owned age:48h made-by=tool; plane", "Kept Managed"),
        ("asking is denied", "machine owned age:48h made-by=askable; denied plane", "Kept MayBeManaged"),
        (
            "asking fails",
            "machine owned age:48h made-by=askable; failing plane",
            "Uncertain ControlPlaneUnread incomplete",
        ),
    ];
    check(verdicts, &cases);
}

#[test]
fn a_makers_exceptions_keep_a_cluster() {
    let cases = [
        ("its own keep tag", "machine owned age:48h; principal owned hands-off=true", "Kept KeepTag"),
        ("nothing else is left", "principal owned name:common age:48h", "Kept OnlyWhatServesOthers"),
    ];
    check(verdicts(rules()), &cases);
}
