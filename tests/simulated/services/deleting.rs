//! How queues, rules, secrets, parameters and log groups go, and what keeps them.

use tagsweep_mocks::{CallFault, Faults, Kind, Protection, Waits};

use super::*;

#[tokio::test(start_paused = true)]
async fn a_dry_run_shows_all_ten_kinds_and_writes_nothing() {
    let account = small_account();
    add_plain_kinds(&account, "unrelated");
    add_databases(&account);
    let (sim, flags) = (&account.sim, format!("{INCLUDE} --dry-run --output json"));
    let plan = without_writes(sim, destroy(sim, &account.target().metadata(), &flags)).await.exits(0).json();
    let kinds = "queue event-rule secret parameter log-group distribution key";
    for kind in kinds.split(' ').chain(["database", "database-cluster", "database-subnet-group"]) {
        let entry = items(&plan["resources"]).iter().find(|resource| resource["kind"] == kind);
        assert!(entry.is_some_and(|it| it["action"] == "delete" && it["status"] == "planned"), "{kind}: {entry:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_straight_after_the_first_ends_well_though_aws_still_shows_what_was_deleted() {
    let account = small_account();
    add_plain_kinds(&account, "demo-test-569wj-events");
    add(&account, Kind::Key, "etcd", &[]);
    destroy_cleanly(&account, INCLUDE).await;
    let (sim, metadata) = (&account.sim, account.target().metadata());
    without_writes(sim, destroy(sim, &metadata, "")).await.exits(0).says("Found nothing");
}

#[tokio::test(start_paused = true)]
async fn a_rule_on_any_bus_goes_with_all_its_targets_and_leaves_what_they_point_at() {
    let account = small_account();
    let queue = add_foreign(&account, Kind::Queue, "alerts", &[]);
    for name in ["nightly", "orders/nightly", "aws.partner/example.com/1/nightly"] {
        add(&account, Kind::EventRule, name, &[queue.as_str(); 23]);
    }
    destroy_cleanly(&account, "").await;
    assert_eq!((calls_of(&account.sim, "RemoveTargets"), account.sim.stats().refused_writes), (9, 0));
}

#[tokio::test(start_paused = true)]
async fn a_target_that_fails_inside_a_200_is_removed_again() {
    for seed in 0..4 {
        let account = small_account();
        let queue = add(&account, Kind::Queue, "alerts", &[]);
        // Ten calls' worth, so that nearly every attempt has a failure before its last call.
        add(&account, Kind::EventRule, "nightly", &[queue.as_str(); 100]);
        account.sim.set_faults(Faults { seed, throttling: 0.1, ..Faults::default() });
        destroy_cleanly(&account, "").await;
        assert!(account.sim.calls().iter().any(|call| call.code == Some("ConcurrentModificationException")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_rule_or_secret_that_another_service_manages_stays_and_is_named() {
    for (kind, field) in [(Kind::EventRule, "ManagedBy"), (Kind::Secret, "OwningService")] {
        let account = small_account();
        let id = add(&account, kind, "from-appflow", &[]);
        account.sim.with(|world| world.set_field(&id, field, "appflow"));
        expect_to_stay(&account, [&id]);
        destroy_target(&account, "").await.0.exits(3).says("from-appflow").says("manages it");
    }
}

#[tokio::test(start_paused = true)]
async fn a_parameter_goes_whatever_the_form_of_its_name() {
    let account = small_account();
    for name in ["plain", "/rooted", "/several/levels/deep"] {
        add(&account, Kind::Parameter, name, &[]);
    }
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn a_scheduled_delete_whose_reply_is_lost_counts_as_done() {
    for (kind, action) in [(Kind::Secret, "DeleteSecret"), (Kind::Key, "ScheduleKeyDeletion")] {
        let account = small_account();
        add(&account, kind, "token", &[]);
        spoil_once(&account.sim, action, CallFault::CutBefore(","));
        destroy_cleanly(&account, INCLUDE).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_log_group_goes_after_the_last_instance_which_could_make_it_again() {
    let account = small_account();
    add(&account, Kind::LogGroup, "/cluster/audit", &[]);
    add_foreign(&account, Kind::LogGroup, "/cluster/audit-of-others", &[]);
    destroy_cleanly(&account, "").await;
    let last_termination = *times_of(&account.sim, "TerminateInstances").last().unwrap();
    assert!(times_of(&account.sim, "DeleteLogGroup")[0] >= last_termination + Waits::default().instance);
}

#[tokio::test(start_paused = true)]
async fn a_protected_log_group_goes_only_with_the_flag() {
    let account = small_account();
    let group = add(&account, Kind::LogGroup, "audit", &[]);
    account.sim.with(|world| world.protect(&group, Protection::Deletion));
    for flags in ["--dry-run --output json", "--output json"] {
        assert_eq!(blockers(&destroy_target(&account, flags).await.0), ["log-group protected"], "{flags}");
    }
    destroy_cleanly(&account, "--disable-protection").await;
}

#[tokio::test(start_paused = true)]
async fn keep_other_keeps_all_ten_kinds() {
    let account = small_account();
    let more = [Kind::Database, Kind::DatabaseCluster, Kind::DatabaseSubnetGroup, Kind::Key];
    let kept: Vec<String> =
        PLAIN_KINDS.into_iter().chain(more).map(|kind| add(&account, kind, "orders", &[])).collect();
    destroy_all_but(&account, "--keep other", &kept).await;
}

#[tokio::test(start_paused = true)]
async fn each_kind_is_kept_by_its_own_name() {
    let names = ["queue", "event-rule", "secret", "parameter", "log-group", "distribution"];
    for (index, name) in names.into_iter().enumerate() {
        let account = small_account();
        let ids = add_plain_kinds(&account, "unrelated");
        destroy_all_but(&account, &format!("--keep {name}"), &ids[index..=index]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_is_set_while_the_question_waits_counts() {
    let account = small_account();
    let mut ids = add_plain_kinds(&account, "unrelated").to_vec();
    ids.extend([Kind::Key, Kind::Database, Kind::DatabaseSubnetGroup].map(|kind| add(&account, kind, "orders", &[])));

    let (sim, metadata) = (account.sim.clone(), file(&account.target().metadata()));
    let line = format!("destroy --metadata {} {INCLUDE}", metadata.path().display());
    let meanwhile = move || sim.with(|world| ids.iter().for_each(|id| world.keep(id)));
    cleanly(&account.sim, &account.going(), confirmed(&account.sim, &line, meanwhile)).await;
}

#[tokio::test(start_paused = true)]
async fn what_is_only_shared_stays_and_loses_the_tag() {
    let account = small_account();
    let more = [Kind::Key, Kind::Database, Kind::DatabaseCluster, Kind::DatabaseSubnetGroup];
    for kind in PLAIN_KINDS.into_iter().chain(more) {
        let id = add_foreign(&account, kind, "borrowed", &[]);
        account.sim.with(|world| world.share(&id, account.target()));
    }
    destroy_cleanly(&account, "").await;
}

#[tokio::test(start_paused = true)]
async fn the_reaper_takes_the_plain_kinds_with_their_cluster() {
    let account = small_account();
    add_plain_kinds(&account, "unrelated");
    cleanly(&account.sim, &account.going(), run(&account.sim, REAP)).await;
}

#[tokio::test(start_paused = true)]
async fn the_reaper_does_not_start_on_a_cluster_whose_secret_has_a_replica() {
    let account = small_account();
    let secret = add(&account, Kind::Secret, "pull-secret", &[]);
    account.sim.with(|world| world.set_field(&secret, "ReplicaRegion", "us-west-2"));
    let (output, audit) = audited(&account.sim, &[], run(&account.sim, REAP)).await;
    output.exits(3).says("a replica in us-west-2");
    assert!(audit.deleted.is_empty(), "{audit}");
}
