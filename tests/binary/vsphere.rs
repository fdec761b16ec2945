//! The binary on vSphere: govc's variables, and a vCenter's own certificate authority.

use tagsweep_mocks::vsphere::{USER, VCENTER, accounts, password};

use crate::network::tls_before;
use crate::support::*;

#[tokio::test]
async fn the_certificate_is_verified_and_a_debug_log_has_no_secret() {
    if !has("openssl") {
        return;
    }
    let (scene, account) = (Scene::new().await, accounts::default(0.0));
    let server = account.sim.serve(0).await.unwrap();
    let (url, before) = (tls_before(&server, &scene).await, account.sim.snapshot());
    let destroy = || {
        let mut command = scene.tagsweep("destroy --platform vsphere --cluster demo-test --yes --log-level debug");
        command.env("GOVC_URL", url.replace("https://", "someone:hunter2@")).env("GOVC_INSECURE", "true");
        command.env("GOVC_USERNAME", USER).env("GOVC_PASSWORD", password(VCENTER));
        command
    };
    assert_has(&exits(1, &mut destroy()).await, &["certificate", "/certs/download.zip", "GOVC_TLS_CA_CERTS"]);
    assert_has(&exits(1, destroy().env("GOVC_TLS_CA_CERTS", "ca.key")).await, &["ca.key holds no certificate"]);
    assert_has(&exits(1, destroy().env("GOVC_TLS_CA_CERTS", "ca.pem:lost.pem")).await, &["lost.pem cannot be read"]);
    assert!(account.sim.calls().is_empty());

    let output = exits(0, destroy().env("GOVC_TLS_CA_CERTS", "ca.pem")).await;
    assert_has(&output, &["PowerOffVM_Task"]);
    assert!(account.sim.audit(&before, &account.going()).is_clean());
    assert_eq!(account.sim.with(|world| world.open_sessions()), 0);
    for secret in account.sim.with(|world| world.session_keys()).iter().chain([&password(VCENTER).to_string()]) {
        assert!(!output.contains(secret.trim_matches('"')), "{output}");
    }
}
