//! Signals, and a reader that stops reading.

use std::io::Read;
use std::process::Stdio;

use tagsweep_mocks::{Config, accounts};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};

use crate::support::*;

const DESTROY: &str = "destroy --metadata metadata.json --report report.html";

/// Starts a destroy, and waits for its first write.
async fn under_way(scene: &Scene, mut command: Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    until("a write", async || scene.account.sim.stats().writes > 0).await;
    child
}

async fn send(child: &Child, signals: &[&str]) {
    let kills: Vec<_> = signals.iter().map(|signal| format!("kill -{signal} {}", child.id().unwrap())).collect();
    exits(0, Command::new("sh").args(["-c", &(kills.join("; ") + "; true")])).await;
}

#[tokio::test]
async fn a_signal_ends_it_cleanly_with_its_report_also_when_sent_twice() {
    for signals in [&["INT"][..], &["TERM"], &["TERM", "TERM", "INT"], &["HUP"]] {
        let scene = Scene::of(accounts::default(Config::default())).await;
        // Whatever started the tests may ignore SIGHUP, as nohup does.
        let line = format!("--default-signal {BINARY} {DESTROY}");
        let child = under_way(&scene, command("env", &line, scene.folder.path(), &scene.server.url())).await;
        send(&child, signals).await;
        let output = child.wait_with_output().await.unwrap();
        assert_eq!(output.status.code(), Some(130), "{signals:?}");
        assert_has(&String::from_utf8_lossy(&output.stdout), &["Interrupted", &scene.account.target().network.vpc]);
        assert_has(&scene.read("report.html"), &["Interrupted", "</html>"]);
    }
}

#[tokio::test]
async fn under_nohup_a_hangup_changes_nothing() {
    let scene = Scene::of(accounts::default(Config::scaled(0.03))).await;
    let line = format!("{BINARY} {DESTROY}");
    let child = under_way(&scene, command("nohup", &line, scene.folder.path(), &scene.server.url())).await;
    send(&child, &["HUP"]).await;
    assert_eq!(child.wait_with_output().await.unwrap().status.code(), Some(0));
    scene.assert_destroyed();
}

#[tokio::test]
async fn a_log_that_nobody_reads_does_not_stop_a_destroy() {
    let scene = Scene::of(accounts::nodes(Config::scaled(0.0), 300)).await;
    let (_unread, log) = std::io::pipe().unwrap();
    let mut destroy = scene.tagsweep(&format!("{DESTROY} -v"));
    assert_eq!(destroy.stderr(log).stdout(Stdio::null()).status().await.unwrap().code(), Some(0));
    scene.assert_destroyed();
}

#[tokio::test]
async fn a_silent_webhook_does_not_cost_an_interrupted_reap_its_result() {
    let (scene, silent) = (Scene::new().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut reap = scene.tagsweep(&format!("reap --webhook http://{}", silent.local_addr().unwrap()));
    let child = reap.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _unanswered = silent.accept().await.unwrap();
    send(&child, &["TERM"]).await;
    assert_has(&String::from_utf8_lossy(&child.wait_with_output().await.unwrap().stdout), &["demo-test-569wj"]);
}

#[tokio::test]
async fn one_signal_ends_it_although_nobody_reads_its_result() {
    let scene = Scene::of(accounts::nodes(Config::scaled(0.0), 300)).await;
    let (mut reader, result) = std::io::pipe().unwrap();
    let mut child =
        scene.tagsweep(&format!("{DRY_RUN} --output json")).stdout(result).stderr(Stdio::null()).spawn().unwrap();
    let first_byte = tokio::task::spawn_blocking(move || reader.read_exact(&mut [0]).map(|()| reader));
    let _unread = first_byte.await.unwrap().unwrap();
    send(&child, &["TERM"]).await;
    assert_eq!(child.wait().await.unwrap().code(), Some(130));
}
