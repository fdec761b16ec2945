//! The reaper's message, which goes out however the run ends.

use tagsweep_mocks::{Config, Protection, accounts};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::support::*;

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/services/hunter2", listener.local_addr().unwrap());
    (listener, url)
}

async fn receive(listener: &TcpListener) -> String {
    let (mut stream, mut request) = (listener.accept().await.unwrap().0, Vec::new());
    while !request.ends_with(b"\"}") {
        assert_ne!(stream.read_buf(&mut request).await.unwrap(), 0);
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await.unwrap();
    String::from_utf8(request).unwrap()
}

#[tokio::test]
async fn the_webhook_gets_a_summary_and_its_failure_is_a_warning_without_the_url() {
    let scene = Scene::of(accounts::ci_account(Config::scaled(0.0))).await;
    let master = &scene.account.target().masters[0];
    scene.account.sim.with(|world| {
        world.protect(master, Protection::Deletion);
        world.set_tag(master, "Name", "<!channel>");
    });
    let (listener, url) = listen().await;
    let mut reap = scene.tagsweep(&format!("reap -v --older-than 24h --account 123456789012 --yes --webhook {url}"));
    let (_, request) = tokio::join!(exits(3, &mut reap), receive(&listener));
    assert_has(
        &request,
        &["POST /services/hunter2", "*Destroyed*", "*Stuck*", "&lt;!channel&gt;", "*Due within a day*"],
    );

    drop(listener);
    assert_has(
        &exits(0, scene.tagsweep("reap --older-than 24h").env("TAGSWEEP_WEBHOOK", &url)).await,
        &["the webhook failed"],
    );
}

#[tokio::test]
async fn a_reaper_that_cannot_start_replaces_its_metrics_and_sends_its_message() {
    let (scene, (listener, url)) = (Scene::new().await, listen().await);
    for (flags, code, cause) in [
        ("--config missing.yaml", 2, "does not exist"),
        ("--profile nope", 1, "no AWS profile"),
        ("--yes", 4, "must be named"),
    ] {
        scene.write("reap.prom", "tagsweep_reap_exit_code 0\n");
        let mut reap = scene.tagsweep(&format!("reap {flags} --metrics reap.prom --webhook {url}"));
        assert_has(&tokio::join!(exits(code, &mut reap), receive(&listener)).1, &["*Error*", cause]);
        assert_has(&scene.read("reap.prom"), &[&format!("tagsweep_reap_exit_code {code}\n")]);
    }
}
