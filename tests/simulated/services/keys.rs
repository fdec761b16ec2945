//! A key is scheduled for deletion only when it is included, and only if nothing that it encrypts stays.

use tagsweep_mocks::Waits;

use super::*;

/// The kinds that a key can encrypt, in the services that are listed in full.
const STORAGE: [Kind; 5] = [Kind::Volume, Kind::Snapshot, Kind::FileSystem, Kind::Database, Kind::DatabaseCluster];
/// The same, in the services that are read one resource at a time.
const SMALL_DATA: [Kind; 3] = [Kind::Secret, Kind::LogGroup, Kind::Parameter];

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

/// Those of `kinds` that do not keep the cluster's key when `add_user` builds one that the key encrypts.
async fn losing_their_key(kinds: &[Kind], add_user: fn(&Account, Kind, &str)) -> Vec<Kind> {
    let mut losing = Vec::new();
    for &kind in kinds {
        let account = small_account();
        let key = add(&account, Kind::Key, "storage", &[]);
        add_user(&account, kind, &key);
        destroy(&account.sim, &account.target().metadata(), INCLUDE).await;
        if !account.sim.is_alive(&key) {
            losing.push(kind);
        }
    }
    losing
}

fn add_kept_user(account: &Account, kind: Kind, key: &str) {
    let id = add(account, kind, "archive", &[key]);
    account.sim.with(|world| world.keep(&id));
}

fn add_foreign_user(account: &Account, kind: Kind, key: &str) {
    add_foreign(account, kind, "archive", &[key]);
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_kept_storage() {
    assert_eq!(losing_their_key(&STORAGE, add_kept_user).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_foreign_storage() {
    assert_eq!(losing_their_key(&STORAGE, add_foreign_user).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_a_kept_secret_log_group_or_parameter() {
    assert_eq!(losing_their_key(&SMALL_DATA, add_kept_user).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_a_foreign_secret_log_group_or_parameter() {
    assert_eq!(losing_their_key(&SMALL_DATA, add_foreign_user).await, []);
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

#[tokio::test(start_paused = true)]
async fn a_key_stays_with_a_database_snapshot_or_with_what_names_it_by_an_alias() {
    for (kind, name) in [
        (Kind::Other, "rds:snapshot:archive"),
        (Kind::Other, "rds:cluster-snapshot:archive"),
        (Kind::Parameter, "archive"),
    ] {
        let account = small_account();
        let key = add(&account, Kind::Key, "storage", &[]);
        let user = add_foreign(&account, kind, name, &[&key]);
        account.sim.with(|world| {
            world.set_field(&key, "Alias", "alias/storage");
            world.set_field(&user, "KeyAlias", "alias/storage");
        });
        destroy_target(&account, INCLUDE).await.0.exits(3).says("it encrypts").says("archive");
        assert!(account.sim.is_alive(&key), "{name}");
    }
}
