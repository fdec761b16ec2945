//! The files that commands write: where they may be, and what becomes of one that is there already.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::support::*;

#[tokio::test]
async fn a_file_that_is_replaced_keeps_its_mode() {
    let scene = Scene::new().await;
    let plan = scene.write("plan.json", "old");
    std::fs::set_permissions(&plan, Permissions::from_mode(0o600)).unwrap();
    exits(0, &mut scene.tagsweep("reap --out plan.json")).await;
    assert_has(&scene.read("plan.json"), &["demo-test-569wj"]);
    assert_eq!(plan.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn a_plain_file_may_be_under_dev() {
    let (scene, folder) = (Scene::new().await, tempfile::tempdir_in("/dev/shm").unwrap());
    let path = folder.path().join("metadata.json");
    exits(0, &mut scene.tagsweep(&format!("recover demo-test --out {}", path.display()))).await;
    assert_has(&std::fs::read_to_string(path).unwrap(), &["demo-test-569wj"]);
}

#[tokio::test]
async fn a_redirected_standard_output_gets_the_file_and_nothing_else() {
    let scene = Scene::new().await;
    for line in ["reap --out /dev/stdout", "recover demo-test --out /dev/stdout"] {
        let redirected = File::create(scene.path("out.json")).unwrap();
        assert!(scene.tagsweep(line).stdout(redirected).stderr(Stdio::null()).status().await.unwrap().success());
        assert!(serde_json::from_str::<serde_json::Value>(&scene.read("out.json")).unwrap().is_object(), "{line}");
    }
}

#[tokio::test]
async fn a_report_that_cannot_be_written_is_no_success() {
    let scene = Scene::new().await;
    let text = exits(3, &mut scene.tagsweep("destroy --metadata metadata.json --report /dev/full")).await;
    assert_has(&text, &["/dev/full cannot be written", "Destroyed"]);
}
