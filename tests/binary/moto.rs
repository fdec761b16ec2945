//! Stock moto, an emulator that nobody here wrote. `make test` installs it.

use std::path::PathBuf;
use std::process::Stdio;

use crate::support::*;

#[tokio::test]
async fn a_cluster_goes_completely_and_its_neighbour_stays() {
    let Some(programs) = std::env::var_os("MOTO_VENV").map(|venv| PathBuf::from(venv).join("bin")) else {
        skip("MOTO_VENV is not set; `make test` sets it");
        return;
    };
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let url = format!("http://127.0.0.1:{port}");
    let mut server =
        command(programs.join("moto_server"), &format!("--host 127.0.0.1 --port {port}"), folder.path(), &url);
    let _server = server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    until_listening(port).await;
    let account = async |line: &str| {
        let mut script = command(programs.join("python"), "", folder.path(), &url);
        exits(0, script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/binary/moto_account.py")).args(line.split(' ')))
            .await
    };

    account("install demo-test-b-k4r8z").await;
    let before = account("inventory").await;
    std::fs::write(folder.path().join("metadata.json"), account("install demo-test-569wj").await).unwrap();
    assert!(account("inventory").await.lines().count() > before.lines().count() + 30);
    // Moto has no placement groups, and answers their listing with a server error.
    let destroy = "destroy --metadata metadata.json --timeout 3m --keep placement-group";
    let text = exits(0, &mut command(BINARY, destroy, folder.path(), &url)).await;
    let after = account("inventory").await;
    let differing: Vec<_> =
        before.lines().chain(after.lines()).filter(|line| before.contains(line) != after.contains(line)).collect();
    assert_eq!(differing, [""; 0], "{text}");
}
