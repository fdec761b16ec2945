//! The role allows every call, and a missing privilege ends honestly.

use std::collections::BTreeSet;

use tagsweep_mocks::vsphere::{Faults, Sim};

use crate::properties::output::items;
use crate::properties::without_writes;
use crate::support::{WHERE, account_with, audited, destroy, destroy_cleanly, run, with_every_kind};

async fn role(sim: &Sim, flags: &str) -> BTreeSet<String> {
    let role = run(sim, &format!("iam-policy --platform vsphere {flags}")).await.exits(0).json();
    items(&role["privileges"]).iter().map(|privilege| privilege.as_str().unwrap().to_owned()).collect()
}

fn allow_only(sim: &Sim, privileges: BTreeSet<String>) {
    let is_allowed = move |privilege: &str| privilege.starts_with("System.") || privileges.contains(privilege);
    sim.set_faults(Faults::default().denying(move |privilege, _, _| !is_allowed(privilege)));
}

#[tokio::test(start_paused = true)]
async fn the_roles_allow_every_call() {
    let account = account_with(&with_every_kind());
    allow_only(&account.sim, role(&account.sim, "--read-only").await);
    for command in ["list", "orphans", "reap --older-than 1h", "destroy --cluster demo-test --dry-run"] {
        run(&account.sim, &format!("{command} {WHERE}")).await.exits(0);
    }
    allow_only(&account.sim, role(&account.sim, "").await);
    for command in ["keep demo-test --for 1h", "keep demo-test --clear"] {
        run(&account.sim, &format!("{command} {WHERE}")).await.exits(0);
    }
    destroy_cleanly(&account, "").await;
    assert_eq!(account.sim.stats().refused_writes, 0);
}

#[tokio::test(start_paused = true)]
async fn a_missing_privilege_is_named_and_the_tag_stays() {
    let all = role(&Sim::new(1.0), "").await;
    let is_only_for_marks = |privilege: &str| privilege.starts_with("Global.") || privilege.ends_with("Tag");
    for lacking in all.iter().filter(|privilege| !is_only_for_marks(privilege)) {
        let account = account_with(&with_every_kind());
        allow_only(&account.sim, all.iter().filter(|privilege| *privilege != lacking).cloned().collect());
        if ["Cns.Searchable", "StorageProfile.View"].contains(&lacking.as_str()) {
            without_writes(&account.sim, destroy(&account, "")).await.exits(1).says(lacking);
        } else {
            audited(&account, destroy(&account, "")).await.0.exits(3).says(lacking);
        }
        assert!(account.sim.is_alive(&account.target().tags[0]), "{lacking}");
    }
}
