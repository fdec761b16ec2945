//! `list` and `recover`.

use tagsweep_mocks::{ACCOUNT, ClusterSpec, Faults, Kind, MadeBy, REGION, Sim, Stage};

use super::scenes::*;
use super::snapshot::*;
use crate::support::*;

fn add_every_state_and_maker(sim: &Sim) {
    sim.with(|world| {
        world.add_cluster(&small("running-569wj").tagged("expirationDate", FAR_FUTURE));
        world.add_cluster(&ClusterSpec { stopped: true, ..small("stopped-569wj").tagged("expirationDate", "soon") });
        world.add_cluster(&ClusterSpec { stage: Stage::Failed, region: "eu-west-1".into(), ..small("failed-569wj") });
        world.add_cluster(&ClusterSpec { stage: Stage::IamOnly, ..small("iam-only-569wj").hours_old(900) });
        for (id, made_by) in [
            ("rosa-569wj", MadeBy::Rosa),
            ("eks", MadeBy::Eks),
            ("kops", MadeBy::Kops),
            ("capa", MadeBy::Capa),
            ("hosted-569wj", MadeBy::HyperShift),
            ("upi-569wj", MadeBy::Upi),
            ("c-5mf6j", MadeBy::Rancher),
            ("shoot--team--dev", MadeBy::Gardener),
        ] {
            world.add_cluster(&ClusterSpec { made_by, ..small(id) });
        }
        add_tagged(world, &small("undated-569wj"), Kind::Address, "eip", &[]);
        let (network, dead) = (world.add_network(ACCOUNT, REGION), world.add_empty_cluster(&small("dead-569wj")));
        world.share(&network.private_subnets[0], &dead);
        world.set_tag(&network.vpc, "Name", "lead-569wj-vpc");
        world.add_ccoctl(&small("sts-569wj"));
    });
}

fn add_namesakes(sim: &Sim) {
    sim.add_cluster(&small(DEMO));
    sim.add_cluster(&ClusterSpec { stage: Stage::Failed, ..small("demo-test-87ndj").hours_old(50) });
}

#[tokio::test(start_paused = true)]
async fn list_of_every_state_and_maker() {
    pin_command("list", "list", add_every_state_and_maker).await;
}

#[tokio::test(start_paused = true)]
async fn list_of_an_empty_account() {
    pin_command("list_empty", "list --region us-east-1", |_| ()).await;
}

#[tokio::test(start_paused = true)]
async fn list_that_cannot_read_everything() {
    pin_command("list_incomplete", "list", |sim| {
        add_tiny(sim, &small(DEMO));
        let faults = Faults { forbidden_regions: vec!["us-east-2".into()], ..Faults::default() };
        sim.set_faults(
            faults.denying(|permission, _, _| ["iam:ListRoles", "ec2:DescribeKeyPairs"].contains(&permission)),
        );
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn list_that_can_read_no_region() {
    pin_command("list_failed", "list --region us-east-1", |sim| deny(sim, &["ec2:DescribeInstances"])).await;
}

#[tokio::test(start_paused = true)]
async fn recover_finds_one() {
    pin_command("recover_found", "recover demo-test", |sim| drop(sim.add_cluster(&small(DEMO)))).await;
}

#[tokio::test(start_paused = true)]
async fn recover_finds_one_by_a_prefix_and_writes_a_file() {
    let ((sim, _), folder) = (tiny_account(), tempfile::tempdir().unwrap());
    pin_text("recover_to_file", run(&sim, &format!("recover demo --out {}", folder.path().display()))).await;
    pin("recover_file_json", &std::fs::read_to_string(folder.path().join("metadata.json")).unwrap());
}

#[tokio::test(start_paused = true)]
async fn recover_finds_several() {
    pin_command("recover_ambiguous", "recover demo-test", add_namesakes).await;
}

#[tokio::test(start_paused = true)]
async fn recover_finds_several_and_asks() {
    let sim = Sim::default();
    add_namesakes(&sim);
    pin_text("recover_chosen", answered(&sim, "recover demo-test", "1")).await;
}

#[tokio::test(start_paused = true)]
async fn recover_finds_none() {
    pin_command("recover_not_found", "recover demo-tset", |sim| drop(add_tiny(sim, &small(DEMO)))).await;
}
