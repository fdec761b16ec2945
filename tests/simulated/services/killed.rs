//! A destroy that includes databases and keys may be killed after any write, and the next one finishes.

use tagsweep_mocks::Protection;

use super::*;

/// Kills a destroy after its first write and runs it again; then, in a new account, after its second; and so on.
async fn after_every_write(flags: &str, add_resources: impl Fn(&Account)) {
    for writes in 1.. {
        let account = account_with(ClusterSpec { volumes: 0, ..old("demo-test-569wj") });
        let (sim, cluster) = (&account.sim, account.target());
        add_resources(&account);
        let (before, metadata) = (sim.snapshot(), cluster.metadata());
        sim.freeze_after_writes(writes);
        tokio::select! {
            () = sim.frozen() => sim.thaw(),
            whole = destroy(sim, &metadata, flags) => {
                whole.exits(0);
                assert!(writes > 30, "only {writes} writes");
                return;
            }
        }
        let output = destroy(sim, &cluster.one_tag_metadata(), flags).await;
        let audit = sim.audit(&before, &[cluster]);
        assert!(output.code == 0 && audit.is_clean(), "killed after write {writes}: {audit}\n{output}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cluster_with_protected_databases_a_key_and_a_distribution() {
    after_every_write(&format!("{INCLUDE} --disable-protection"), |account| {
        let databases = add_databases(account);
        for protected in [&databases.single, &databases.aurora] {
            account.sim.with(|world| world.protect(protected, Protection::Deletion));
        }
        add(account, Kind::Distribution, "registry", &[&account.target().bucket]);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_cluster_whose_subnet_group_and_aurora_instances_have_no_tag() {
    after_every_write(INCLUDE, |account| {
        let databases = add_databases(account);
        for untagged in databases.members.iter().chain([&databases.subnet_group]) {
            account.sim.with(|world| world.remove_tag(untagged, &account.target().tag_key()));
        }
    })
    .await;
}
