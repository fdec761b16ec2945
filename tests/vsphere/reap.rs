//! The reaper.

use std::time::Duration;

use jiff::Timestamp;
use tagsweep_mocks::vsphere::{ClusterSpec, VCENTER, accounts};

use crate::destroy::specs_to_kill;
use crate::properties::{cleanly, file, without_writes};
use crate::support::{Process, REAP, account_with, audited, run, small};

#[tokio::test(start_paused = true)]
async fn it_takes_the_old_clusters_and_defines_no_attribute_for_that() {
    let account = accounts::ci_account(1.0, 12);
    audited(&account, cleanly(&account.sim, &account.going(), run(&account.sim, REAP))).await;
    assert!(account.sim.calls().iter().all(|call| call.action != "AddCustomFieldDef"));
}

#[tokio::test(start_paused = true)]
async fn an_expiry_date_may_be_a_custom_attribute() {
    for (date, hours_old, goes) in [("2199-01-01", 48, false), ("2020-01-01T08:00:00Z", 1, true)] {
        let account = account_with(&ClusterSpec { hours_old, ..small() });
        account.sim.with(|world| world.set_tag(&account.target().folders[0], "expirationDate", date));
        audited(&account, run(&account.sim, REAP)).await.0.exits(0);
        assert_eq!(account.sim.is_alive(&account.target().tags[0]), !goes, "{date}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_date_in_1970_or_that_of_somebody_elses_template_is_no_age() {
    let account = account_with(&ClusterSpec { hours_old: 1, ..small() });
    let (cluster, long_ago) = (account.target(), "2021-03-04T05:06:07Z".parse().unwrap());
    account.sim.with(|world| {
        world.set_created(&account.others[0].templates[0], long_ago);
        world.set_created(&cluster.masters[0], long_ago);
        world.set_created(&cluster.workers[0], Timestamp::UNIX_EPOCH);
    });
    let (output, audit) = audited(&account, run(&account.sim, REAP)).await;
    assert!(output.code == 0 && audit.deleted.is_empty(), "{audit}\n{output}");
    assert!(account.sim.with(|world| world.tags_of(&cluster.tags[0])).contains_key("tagsweep/first-seen"));
}

#[tokio::test(start_paused = true)]
async fn a_notice_comes_first() {
    let account = account_with(&small());
    let line = format!("{REAP} --notice 1h");
    assert!(audited(&account, run(&account.sim, &line)).await.1.deleted.is_empty());
    assert!(account.sim.with(|world| world.tags_of(&account.target().folders[0])).contains_key("tagsweep/announced"));
    without_writes(&account.sim, run(&account.sim, &line)).await.exits(0);
}

#[tokio::test(start_paused = true)]
async fn one_config_reaps_a_vcenter_and_an_aws_account_through_a_saved_plan() {
    let (process, account, plan) = (Process::new(), account_with(&small()), file(""));
    let on_aws = process.aws.add_cluster(&tagsweep_mocks::ClusterSpec::new("on-aws-x2lrt").hours_old(48));
    let accounts = format!("accounts:\n  - id: \"123456789012\"\n  - id: {VCENTER}\n    platform: vsphere\n");
    let config = file(&format!("version: 1\nregions: [us-east-1]\nrules:\n  older-than: 24h\n{accounts}"));
    let reap = async |flag: &str| {
        let line = format!("reap --config {} {flag} {}", config.path().display(), plan.path().display());
        process.run(&account.sim, &line).await
    };
    reap("--out").await.exits(0).says(VCENTER).says("2 clusters due");
    let before = process.aws.snapshot();
    cleanly(&account.sim, &account.going(), reap("--yes --plan")).await;
    assert!(process.aws.audit(&before, &[&on_aws]).is_clean());
}

#[tokio::test(start_paused = true)]
async fn the_next_night_finishes_a_reap_that_was_killed_after_any_write() {
    for spec in specs_to_kill() {
        for writes in 1.. {
            let account = account_with(&spec);
            let (sim, before) = (&account.sim, account.sim.snapshot());
            sim.freeze_after_writes(writes);
            tokio::select! {
                () = sim.frozen() => sim.thaw(),
                whole = run(sim, REAP) => {
                    assert!(whole.code == 0 && writes > 4, "{writes} writes: {whole}");
                    break;
                }
            }
            tokio::time::sleep(Duration::from_secs(3600)).await;
            let output = run(sim, REAP).await;
            let audit = sim.audit(&before, &account.going());
            assert!(output.code == 0 && audit.is_clean(), "killed after write {writes}: {audit}\n{output}");
        }
    }
}
