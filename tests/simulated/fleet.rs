//! What keeps a reap of many clusters, or among many other resources, to few calls.

use tagsweep_mocks::accounts::Account;
use tagsweep_mocks::{ClusterSpec, Config, Faults, Kind, Sim};

use crate::support::{REAP, add_tagged, calls_of, cleanly, deny, old, run, verdicts};

/// Due clusters, with enough IAM users and roles together for the bulk read.
fn many_clusters() -> Account {
    let sim = Sim::new(Config::default());
    let targets = (0..12).map(|index| sim.add_cluster(&old(&format!("ci-{index}-b7wqz")))).collect();
    Account { sim, targets, others: Vec::new() }
}

pub fn crowd_the_tag_index(sim: &Sim, snapshots: usize) {
    sim.with(|world| {
        for _ in 0..snapshots {
            let snapshot = world.add(&ClusterSpec::default(), Kind::Snapshot, "", &[]);
            world.set_tag(&snapshot, "team", "databases");
        }
    });
}

/// A due cluster, and another of which only a KMS key is left, behind thirty pages of other people's snapshots.
fn crowded() -> Account {
    let (sim, remnant) = (Sim::new(Config::default()), old("remnant-x2lrt"));
    crowd_the_tag_index(&sim, 3000);
    sim.with(|world| add_tagged(world, &remnant, Kind::Key, "key", &[]));
    Account { targets: vec![sim.add_cluster(&old("ci-0-b7wqz"))], sim, others: Vec::new() }
}

#[tokio::test(start_paused = true)]
async fn the_bulk_read_of_iam_saves_listing_policies_and_reading_tags_singly() {
    let account = many_clusters();
    cleanly(&account.sim, &account.going(), run(&account.sim, REAP)).await;
    for action in ["ListRolePolicies", "ListAttachedRolePolicies", "ListUserPolicies", "GetRole", "GetUser"] {
        assert_eq!(calls_of(&account.sim, action), 0, "{action}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_policy_that_is_attached_after_the_bulk_read_is_found_all_the_same() {
    let account = many_clusters();
    let (cluster, mut is_attached) = (account.target().clone(), false);
    account.sim.on_call(move |world, call| {
        if call.write && !std::mem::replace(&mut is_attached, true) {
            let policy = world.add(&ClusterSpec::default(), Kind::Policy, "audit", &[]);
            for entity in world.owned(&cluster, Kind::Role).into_iter().chain(world.owned(&cluster, Kind::User)) {
                world.attach(&entity, &policy);
            }
        }
    });
    cleanly(&account.sim, &account.going(), run(&account.sim, REAP)).await;
    assert_eq!((calls_of(&account.sim, "DetachRolePolicy"), calls_of(&account.sim, "DetachUserPolicy")), (2, 6));
}

#[tokio::test(start_paused = true)]
async fn a_crowded_index_is_asked_by_key_and_still_shows_what_only_it_knows() {
    let account = crowded();
    assert!(verdicts(&account.sim, "--older-than 24h").await.contains_key("remnant-x2lrt"));
    assert!(calls_of(&account.sim, "GetResources") < 30);
    cleanly(&account.sim, &account.going(), run(&account.sim, REAP)).await;
}

#[tokio::test(start_paused = true)]
async fn without_the_right_to_list_its_keys_the_index_is_read_whole() {
    let account = crowded();
    deny(&account.sim, &["tag:GetTagKeys"]);
    let output = run(&account.sim, "list").await;
    assert!(!output.exits(0).says("remnant-x2lrt").to_string().contains("warning"), "{output}");
}

#[tokio::test(start_paused = true)]
async fn a_keep_tag_that_only_a_crowded_index_shows_holds_though_its_list_of_keys_lacks_the_cluster() {
    let account = crowded();
    account.sim.with(|world| {
        let key = add_tagged(world, &old("ci-0-b7wqz"), Kind::Key, "kept", &[]);
        world.set_tag(&key, "tagsweep/keep", "true");
    });
    let unlisted_tag_keys = vec!["kubernetes.io/cluster/ci-0-b7wqz".into()];
    account.sim.set_faults(Faults { unlisted_tag_keys, ..Faults::default() });
    run(&account.sim, REAP).await.exits(0);
    assert_eq!(calls_of(&account.sim, "TerminateInstances"), 0);
}
