//! A key is scheduled for deletion only when it is included, and only if nothing that it encrypts stays.

use tagsweep_mocks::Waits;

use super::*;

/// The kinds that a key can encrypt.
const ENCRYPTED: [Kind; 7] = [
    Kind::Volume,
    Kind::Snapshot,
    Kind::Database,
    Kind::DatabaseCluster,
    Kind::Secret,
    Kind::LogGroup,
    Kind::Parameter,
];

#[tokio::test(start_paused = true)]
async fn a_key_stays_and_is_named_until_it_is_included() {
    let account = small_account();
    let key = add(&account, Kind::Key, "etcd", &[]);
    for flags in ["--output json", "--output json --include database"] {
        let (output, audit) = destroy_target(&account, flags).await;
        assert_eq!(blockers(output.exits(3)), ["key not-included"]);
        assert_eq!(audit.leaked.iter().map(|item| &item.id).collect::<Vec<_>>(), [&key]);
    }
    destroy_cleanly(&account, "--include key").await;
}

#[tokio::test(start_paused = true)]
async fn a_key_goes_after_what_it_encrypts() {
    let account = small_account();
    add_databases(&account);
    destroy_cleanly(&account, INCLUDE).await;
    let last_database_gone = times_of(&account.sim, "DeleteDBCluster")[0] + Waits::default().database;
    assert!(times_of(&account.sim, "ScheduleKeyDeletion")[0] >= last_database_gone);
}

/// The kinds among `ENCRYPTED` whose resource, as `add_user` builds it, does not keep the cluster's key.
async fn kinds_that_lose_their_key(add_user: impl Fn(&Account, Kind, &str)) -> Vec<Kind> {
    let mut kinds = Vec::new();
    for kind in ENCRYPTED {
        let account = small_account();
        let key = add(&account, Kind::Key, "storage", &[]);
        add_user(&account, kind, &key);
        destroy(&account.sim, &account.target().metadata(), INCLUDE).await;
        kinds.extend((!account.sim.is_alive(&key)).then_some(kind));
    }
    kinds
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_something_kept_that_it_encrypts() {
    let add_kept = |account: &Account, kind, key: &str| {
        let id = add(account, kind, "archive", &[key]);
        account.sim.with(|world| world.keep(&id));
    };
    assert_eq!(kinds_that_lose_their_key(add_kept).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_something_foreign_that_it_encrypts() {
    let add_user = |account: &Account, kind, key: &str| drop(add_foreign(account, kind, "archive", &[key]));
    assert_eq!(kinds_that_lose_their_key(add_user).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_a_database_that_is_not_included() {
    let account = small_account();
    let databases = add_databases(&account);
    expect_to_stay(&account, databases.in_rds());
    destroy_target(&account, "--include key").await.0.exits(3);
    assert!(account.sim.is_alive(&databases.key));
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_if_what_it_may_encrypt_cannot_be_listed() {
    let mut lost = Vec::new();
    for (kind, denied) in [(Kind::Database, &["rds:DescribeDBInstances"]), (Kind::Snapshot, &["ec2:DescribeSnapshots"])]
    {
        let account = small_account();
        let key = add(&account, Kind::Key, "storage", &[]);
        add_foreign(&account, kind, "archive", &[&key]);
        deny(&account.sim, denied);
        let output = destroy(&account.sim, &account.target().metadata(), INCLUDE).await;
        lost.extend((output.code != 3 || !account.sim.is_alive(&key)).then_some(kind));
    }
    assert_eq!(lost, []);
}
