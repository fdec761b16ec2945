//! The reaper: its verdicts and their reasons, its runs and refusals, and the files that it writes.

use std::time::Duration;

use jiff::Timestamp;
use tagsweep_mocks::{ACCOUNT, CallFault, ClusterSpec, Faults, Kind, MadeBy, Protection, REGION, Sim};

use super::scenes::*;
use super::snapshot::*;
use crate::support::*;

const PREVIEW: &str = "reap --older-than 3d --stale-tags";
const RUN: &str = "reap --older-than 3d --stale-tags --account 123456789012 --yes";

fn hours_ago(sim: &Sim, hours: u64) -> Timestamp {
    sim.now() - Duration::from_secs(hours * 3600)
}

/// A cluster of which only an address is left, which has no date of its own.
fn add_address(sim: &Sim, spec: &ClusterSpec) {
    sim.with(|world| add_tagged(world, spec, Kind::Address, "bootstrap", &[]));
}

/// A cluster of which only a `shared` tag on a subnet is left.
fn add_stale_tag(sim: &Sim) {
    sim.with(|world| {
        let (network, dead) = (world.add_network(ACCOUNT, REGION), world.add_empty_cluster(&small("stale-569wj")));
        world.share(&network.private_subnets[0], &dead);
    });
}

fn add_one_due(sim: &Sim) {
    add_tiny(sim, &small("old-569wj"));
}

fn add_clusters_judged_by_dates(sim: &Sim) {
    let expiring = |id, date: &str| small(id).tagged("expirationDate", date);
    add_one_due(sim);
    add_tiny(sim, &small("young-569wj").hours_old(50));
    add_tiny(sim, &expiring("expired-569wj", &hours_ago(sim, 80).to_string()));
    add_tiny(sim, &expiring("in-grace-569wj", &hours_ago(sim, 50).to_string()));
    add_tiny(sim, &expiring("expires-569wj", FAR_FUTURE));
    add_tiny(sim, &expiring("bad-date-569wj", "soon"));
    let put_off = add_tiny(sim, &small("put-off-569wj"));
    sim.with(|world| world.set_tag(&put_off.bucket, "expirationDate", FAR_FUTURE));
    add_address(sim, &small("undated-569wj"));
    add_address(sim, &small("seen-569wj").tagged("tagsweep/first-seen", &hours_ago(sim, 50).to_string()));
    let reaping = format!("at={} made-by=openshift created={}", hours_ago(sim, 24), hours_ago(sim, 100));
    add_address(sim, &small("half-reaped-569wj").tagged("tagsweep/reaping", &reaping));
}

fn add_clusters_kept_whatever_their_age(sim: &Sim) {
    add_tiny(sim, &small("tagged-569wj").tagged("tagsweep/keep", "true"));
    add_tiny(sim, &small("owned-569wj").tagged("owner", "qe"));
    add_tiny(sim, &small("perf-preserve-569wj"));
    add_tiny(sim, &small("slip-569wj").tagged("tagsweep/kep", "true"));
    for (id, made_by) in [("rosa-569wj", MadeBy::Rosa), ("upi-569wj", MadeBy::Upi), ("kops", MadeBy::Kops)] {
        sim.add_cluster(&ClusterSpec { made_by, ..small(id) });
    }
    sim.with(|world| {
        world.add_ccoctl(&small("sts-569wj"));
        add_tagged(world, &small("backed-up-569wj").tagged("velero.io/backup", "nightly"), Kind::Snapshot, "pv", &[]);
        let zone = world.add_zone(ACCOUNT, REGION, "example.org", true);
        let elsewhere = world.add_empty_cluster(&small("elsewhere-569wj"));
        world.share(&zone, &elsewhere);
        let network = world.add_network(ACCOUNT, REGION);
        world.set_tag(&network.vpc, "Name", "lead-569wj-vpc");
    });
}

/// One cluster for each result of a run that is neither stopped nor fails.
fn add_every_result(sim: &Sim) {
    add_one_due(sim);
    add_tiny(sim, &small("young-569wj").hours_old(50));
    add_address(sim, &small("undated-569wj"));
    add_stale_tag(sim);
    let protected = add_tiny(sim, &small("protected-569wj"));
    sim.with(|world| world.protect(&protected.masters[0], Protection::Deletion));
    let vpc = add_tiny(sim, &small("stuck-569wj")).network.vpc;
    sim.set_faults(Faults::default().denying(move |permission, _, id| permission == "ec2:DeleteVpc" && id == vpc));
}

/// Pins the JUnit and metrics files of a reap.
async fn pin_files(name: &str, line: &str, fill: impl Fn(&Sim)) {
    let (sim, junit, metrics) = (Sim::default(), file(""), file(""));
    fill(&sim);
    seed();
    run(&sim, &format!("{line} --junit {} --metrics {}", junit.path().display(), metrics.path().display())).await;
    pin(&format!("{name}_junit"), &std::fs::read_to_string(junit.path()).unwrap());
    pin(&format!("{name}_metrics"), &std::fs::read_to_string(metrics.path()).unwrap());
}

#[tokio::test(start_paused = true)]
async fn a_preview_with_every_verdict() {
    pin_command("reap_preview", &format!("{PREVIEW} --grace 3d --keep-tag owner=qe --keep-tag unused"), |sim| {
        add_clusters_judged_by_dates(sim);
        add_clusters_kept_whatever_their_age(sim);
        add_stale_tag(sim);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_preview_that_selects_by_name_and_has_no_age_limit() {
    pin_command("reap_preview_by_name", "reap --name ci-*,stale-*", |sim| {
        add_one_due(sim);
        add_stale_tag(sim);
        add_tiny(sim, &small("ci-job-569wj"));
        let expiry = hours_ago(sim, 50).to_string();
        sim.with(|world| {
            let role = world.add(&small(DEMO), Kind::Role, "ci-job-openshift-ingress", &[]);
            world.set_tag(&role, "openshift.io/cloud-credential-operator/ci-job", "owned");
            world.set_tag(&role, "expirationDate", &expiry);
        });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_preview_of_clusters_that_cannot_go() {
    pin_command("reap_preview_blocked", PREVIEW, |sim| {
        let visited = add_tiny(sim, &small("visited-569wj"));
        let host = add_tiny(sim, &small("host-569wj"));
        let tenant = add_tiny(sim, &small("tenant-569wj").hours_old(50));
        sim.with(|world| {
            world.add_bastion(&visited.network.private_subnets[0]);
            world.share(&host.network.private_subnets[0], &tenant);
        });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_preview_that_cannot_read_a_region_or_some_tags() {
    pin_command("reap_preview_unread", PREVIEW, |sim| {
        sim.add_cluster(&ClusterSpec { region: "us-west-2".into(), ..small("far-569wj") });
        add_tiny(sim, &small("hidden-569wj"));
        sim.with(|world| {
            add_tagged(world, &small("roles-569wj"), Kind::Role, "master-role", &[]);
            world.add(&small(DEMO), Kind::Role, "hidden-569wj-extra", &[]);
        });
        let (forbidden_regions, unreadable) = (vec!["us-west-2".into()], vec!["hidden-569wj-extra".into()]);
        sim.set_faults(Faults { forbidden_regions, unreadable, ..Faults::default() });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_preview_that_cannot_list_a_kind() {
    pin_command("reap_preview_unlisted", &format!("{PREVIEW} --region us-east-1"), |sim| {
        add_one_due(sim);
        add_tiny(sim, &small("young-569wj").hours_old(50));
        add_tiny(sim, &ClusterSpec { region: "us-west-2".into(), ..small("far-569wj") });
        sim.with(|world| add_tagged(world, &small("far-569wj"), Kind::Snapshot, "copy", &[]));
        deny(sim, &["autoscaling:DescribeAutoScalingGroups"]);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_run_that_destroys_all_that_is_due() {
    pin_command("reap_done", RUN, add_one_due).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_with_every_result() {
    pin_command("reap_incomplete", RUN, add_every_result).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_that_cannot_write_a_tag() {
    pin_command("reap_cannot_tag", RUN, |sim| {
        add_address(sim, &small("undated-569wj"));
        deny(sim, &["ec2:CreateTags"]);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_interrupted() {
    pin_both("reap_interrupted", async |format| {
        let sim = Sim::default();
        add_one_due(&sim);
        run_until(&sim, &format!("{RUN} {format}"), interrupt_after(&sim, 30)).await
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_run_of_a_saved_plan_after_changes() {
    pin_both("reap_saved_plan", async |format| {
        let (sim, plan) = (Sim::default(), file(""));
        add_one_due(&sim);
        run(&sim, &format!("{PREVIEW} --out {}", plan.path().display())).await.exits(0);
        add_tiny(&sim, &small("unplanned-569wj"));
        sim.with(|world| add_tagged(world, &small("old-569wj"), Kind::Snapshot, "late", &[]));
        run(&sim, &format!("reap --plan {} --account {ACCOUNT} --yes {format}", plan.path().display())).await
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_run_in_which_a_keep_tag_comes_after_the_verdict() {
    pin_command("reap_late_keep_tag", RUN, |sim| {
        let bucket = add_tiny(sim, &small("old-569wj")).bucket;
        // Protection is read once the cluster is known to be due.
        sim.on_call(move |world, call| {
            if call.action == "DescribeInstanceAttribute" {
                world.keep(&bucket);
            }
        });
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_config_with_an_account_that_cannot_be_reached() {
    let config = file(
        "version: 1\nregions: [us-east-1]\nrules: {older-than: 3d}\naccounts:\n\
         - {id: '123456789012'}\n\
         - {id: '210987654321', role: 'arn:aws:iam::210987654321:role/reaper'}\n",
    );
    let line = format!("reap --config {}", config.path().display());
    let fill = |sim: &Sim| {
        add_one_due(sim);
        deny(sim, &["sts:AssumeRole"]);
    };
    pin_command("reap_unreachable_account", &line, fill).await;
    pin_files("reap_unreachable_account", &line, fill).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_that_cannot_read_iam() {
    pin_command("reap_failed", RUN, |sim| spoil(sim, "ListRoles", CallFault::Error(403, "AccessDenied"))).await;
}

#[tokio::test(start_paused = true)]
async fn the_refusals() {
    for (name, flags) in [
        ("no_account", ""),
        ("wrong_account", "--account 999999999999"),
        ("too_many", "--account 123456789012 --max-clusters 1"),
        ("keep_tag", "--account 123456789012 --keep-tag do-not-delte"),
    ] {
        let result = pin_command(&format!("reap_refused_{name}"), &format!("{PREVIEW} --yes {flags}"), |sim| {
            add_one_due(sim);
            add_tiny(sim, &small("wanted-569wj").tagged("do-not-delete", "true"));
        })
        .await;
        assert_eq!(result["outcome"], "refused");
    }
}

#[tokio::test(start_paused = true)]
async fn the_files() {
    pin_files("reap_preview", PREVIEW, add_every_result).await;
    pin_files("reap_incomplete", RUN, add_every_result).await;
    pin_files("reap_refused", &format!("{RUN} --max-clusters 0"), add_one_due).await;
}
