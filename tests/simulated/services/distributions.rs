//! A bucket that CloudFront serves goes only after its distribution, since anybody could claim its name.

use tagsweep_mocks::{ClusterSpec, Faults, Kind, Sim, Waits};

use super::*;

/// A cluster whose registry bucket is the origin of a distribution of its own.
fn account_with_distribution() -> (Account, String) {
    let account = small_account();
    let distribution = add(&account, Kind::Distribution, "registry", &[&account.target().bucket]);
    (account, distribution)
}

#[track_caller]
fn assert_bucket_untouched(account: &Account) {
    assert!(account.sim.is_alive(&account.target().bucket));
    assert_eq!(calls_of(&account.sim, "DeleteObjects"), 0);
}

#[tokio::test(start_paused = true)]
async fn it_is_disabled_waited_for_and_deleted_and_only_then_its_bucket() {
    let (account, _) = account_with_distribution();
    let floor = account.sim.floor(&account.going());
    destroy_cleanly(&account, "").await;
    let [disabled, deleted, emptied] =
        ["UpdateDistribution", "DeleteDistribution", "DeleteObjects"].map(|action| times_of(&account.sim, action));
    assert_eq!((disabled.len(), deleted.len(), account.sim.stats().refused_writes), (1, 1, 0));
    assert!(disabled[0] + Waits::default().deployment <= deleted[0] && deleted[0] < emptied[0]);
    assert!(account.sim.elapsed() < floor + Duration::from_secs(30), "{:?}", account.sim.elapsed());
}

#[tokio::test(start_paused = true)]
async fn one_that_is_disabled_already_is_deleted_at_once() {
    let (account, distribution) = account_with_distribution();
    account.sim.with(|world| world.set_field(&distribution, "Enabled", "false"));
    destroy_cleanly(&account, "").await;
    assert_eq!(calls_of(&account.sim, "UpdateDistribution"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_change_by_somebody_else_between_two_calls_is_survived() {
    let (account, distribution) = account_with_distribution();
    let mut version = 0;
    account.sim.on_call(move |world, call| {
        if call.action == "GetDistribution" && version < 4 {
            version += 1;
            world.set_field(&distribution, "ETag", &format!("CHANGED{version}"));
        }
    });
    destroy_cleanly(&account, "").await;
    assert!(account.sim.calls().iter().any(|call| call.code == Some("PreconditionFailed")));
}

#[tokio::test(start_paused = true)]
async fn a_ccoctl_set_in_any_region_goes_with_its_distribution() {
    for region in ["us-east-1", "eu-west-1"] {
        let (sim, key) = (Sim::default(), "openshift.io/cloud-credential-operator/demo-test");
        let set = sim.with(|world| world.add_ccoctl(&ClusterSpec { region: region.into(), ..ClusterSpec::default() }));
        sim.with(|world| {
            let distribution = world.add_distribution(&set.bucket);
            world.set_tag(&distribution, key, "owned");
            world.set_owner(&distribution, Some(&set));
        });
        cleanly(&sim, &[&set], run(&sim, &format!("destroy --tag {key}=owned --region {region} --yes"))).await;
        assert!(times_of(&sim, "DeleteDistribution")[0] < times_of(&sim, "DeleteObjects")[0], "{region}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_foreign_one_keeps_the_bucket_even_beside_one_that_goes() {
    let (account, ours) = account_with_distribution();
    let foreign = account.sim.with(|world| world.add_distribution(&account.target().bucket));
    destroy_target(&account, "").await.0.exits(3).says(foreign.rsplit('/').next().unwrap());
    assert_bucket_untouched(&account);
    assert!(!account.sim.is_alive(&ours));
}

#[tokio::test(start_paused = true)]
async fn a_kept_one_keeps_the_bucket() {
    let (account, distribution) = account_with_distribution();
    account.sim.with(|world| world.keep(&distribution));
    destroy_target(&account, "").await;
    assert_bucket_untouched(&account);
}

#[tokio::test(start_paused = true)]
async fn one_that_cannot_be_read_or_deleted_keeps_the_bucket() {
    for denied in [
        &["cloudfront:GetDistribution"],
        &["cloudfront:ListTagsForResource"],
        &["cloudfront:UpdateDistribution"],
        &["cloudfront:DeleteDistribution"],
    ] {
        let (account, _) = account_with_distribution();
        deny(&account.sim, denied);
        let (output, _) = destroy_target(&account, "").await;
        output.exits(3).says(denied[0]);
        assert_eq!(calls_of(&account.sim, "DeleteObjects"), 0, "{denied:?}: {output}");
    }
}

#[tokio::test(start_paused = true)]
async fn one_that_only_the_index_shows_keeps_the_bucket() {
    let (account, distribution) = account_with_distribution();
    deny(&account.sim, &["cloudfront:GetDistribution", "cloudfront:ListDistributions"]);
    destroy_target(&account, "").await.0.exits(3).says(&distribution);
    assert_bucket_untouched(&account);
}

#[tokio::test(start_paused = true)]
async fn the_bucket_waits_for_it_though_distributions_cannot_be_listed() {
    let (account, _) = account_with_distribution();
    deny(&account.sim, &["cloudfront:ListDistributions"]);
    destroy_cleanly(&account, "").await;
    assert!(times_of(&account.sim, "DeleteDistribution")[0] < times_of(&account.sim, "DeleteObjects")[0]);
}

#[tokio::test(start_paused = true)]
async fn one_that_was_seen_keeps_the_bucket_though_later_listings_are_denied() {
    let account = small_account();
    let foreign = account.sim.with(|world| world.add_distribution(&account.target().bucket));
    account.sim.on_call(|world, call| {
        if call.action == "DeleteSubnet" {
            world.set_faults(Faults::default().denying(|permission, _, _| permission.starts_with("cloudfront:")));
        }
    });
    destroy_target(&account, "").await.0.exits(3).says(foreign.rsplit('/').next().unwrap());
    assert!(account.sim.calls().iter().any(|call| call.action == "ListDistributions" && call.code.is_some()));
    assert_bucket_untouched(&account);
}
