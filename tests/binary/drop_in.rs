//! `destroy cluster` treats the install directory as the installer does.

use std::os::unix::fs::symlink;

use tagsweep_mocks::Protection;

use crate::support::*;

const STATE: [&str; 8] = [
    ".openshift_install_state.json",
    "auth/kubeconfig",
    "auth/kubeadmin-password",
    "tls/journal-gatewayd.crt",
    "tls/journal-gatewayd.key",
    "terraform.cluster.tfstate",
    "terraform.platform.auto.tfvars.json",
    ".clusterapi_output/Cluster.yaml",
];

async fn installed() -> Scene {
    let scene = Scene::new().await;
    STATE
        .iter()
        .chain(&["notes.txt", "tls/mine.crt", ".openshift_install.log"])
        .for_each(|name| drop(scene.write(name, "old\n")));
    scene
}

fn has_its_state(scene: &Scene) -> bool {
    STATE.iter().chain(&["metadata.json"]).all(|name| scene.path(name).exists())
}

#[tokio::test]
async fn a_complete_destroy_clears_the_state_with_the_flags_anywhere() {
    for line in
        ["destroy cluster", "--dir=. --log-level=debug destroy cluster", "destroy --dir . cluster --log-level error"]
    {
        let scene = installed().await;
        exits(0, &mut scene.tagsweep(line)).await;
        scene.assert_destroyed();
        assert!(
            STATE.iter().chain(&["metadata.json", "auth", ".clusterapi_output"]).all(|name| !scene.path(name).exists())
        );
        assert!(scene.path("notes.txt").exists() && scene.path("tls/mine.crt").exists());
        assert_has(
            &scene.read(".openshift_install.log"),
            &["old\ntime=\"", "level=debug", "level=info msg=\"Uninstallation complete!\""],
        );
    }
}

#[tokio::test]
async fn any_other_ending_keeps_everything() {
    let scene = installed().await;
    exits(0, &mut scene.tagsweep("destroy cluster --dry-run")).await;
    assert_has(
        &exits(0, scene.tagsweep("destroy cluster").env("AWS_ACCESS_KEY_ID", "999999999999")).await,
        &["Found nothing"],
    );
    scene.account.sim.with(|world| world.protect(&scene.account.target().masters[0], Protection::Deletion));
    exits(3, &mut scene.tagsweep("destroy cluster")).await;
    assert!(has_its_state(&scene));
}

#[tokio::test]
async fn a_lone_file_stays() {
    let scene = Scene::new().await;
    exits(0, &mut scene.tagsweep("destroy cluster")).await;
    assert!(scene.path("metadata.json").exists());
}

#[tokio::test]
async fn no_link_is_followed_out_of_the_directory() {
    let (scene, outside) = (Scene::new().await, installed().await);
    scene.write(".openshift_install_state.json", "{}");
    for name in ["auth", "tls", ".clusterapi_output", "terraform.cluster.tfstate", ".openshift_install.log"] {
        symlink(outside.path(name), scene.path(name)).unwrap();
    }
    exits(0, &mut scene.tagsweep("destroy cluster")).await;
    assert!(has_its_state(&outside) && !scene.path("metadata.json").exists());
    assert_eq!(outside.read(".openshift_install.log"), "old\n");
}
