//! Stock moto, an emulator that nobody here wrote. `make test` installs it.

use std::path::PathBuf;
use std::process::Stdio;

use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::support::*;

/// A moto on loopback, which ends with this value, and a folder to work in.
pub struct Moto {
    pub folder: TempDir,
    programs: PathBuf,
    url: String,
    _server: Child,
}

impl Moto {
    /// `None` if the test has to be skipped.
    pub async fn start() -> Option<Moto> {
        let Some(programs) = std::env::var_os("MOTO_VENV").map(|venv| PathBuf::from(venv).join("bin")) else {
            skip("MOTO_VENV is not set; `make test` sets it");
            return None;
        };
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let url = format!("http://127.0.0.1:{port}");
        let mut server =
            command(programs.join("moto_server"), &format!("--host 127.0.0.1 --port {port}"), folder.path(), &url);
        let server = server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        until_listening(port).await;
        Some(Moto { folder, programs, url, _server: server })
    }

    /// A Python that has boto3.
    pub fn python(&self, line: &str) -> Command {
        command(self.programs.join("python"), line, self.folder.path(), &self.url)
    }

    /// Runs `moto_account.py`.
    pub async fn account(&self, line: &str) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/binary/moto_account.py");
        exits(0, self.python("").arg(script).args(line.split(' '))).await
    }
}

#[tokio::test]
async fn a_cluster_goes_completely_and_its_neighbour_stays() {
    let Some(moto) = Moto::start().await else { return };
    let (folder, url) = (&moto.folder, &moto.url);
    moto.account("install demo-test-b-k4r8z").await;
    let before = moto.account("inventory").await;
    std::fs::write(folder.path().join("metadata.json"), moto.account("install demo-test-569wj").await).unwrap();
    assert!(moto.account("inventory").await.lines().count() > before.lines().count() + 30);
    // Moto has no placement groups, and answers their listing with a server error.
    let destroy = "destroy --metadata metadata.json --timeout 3m --keep placement-group";
    let text = exits(0, &mut command(BINARY, destroy, folder.path(), url)).await;
    let after = moto.account("inventory").await;
    let differing: Vec<_> =
        before.lines().chain(after.lines()).filter(|line| before.contains(line) != after.contains(line)).collect();
    assert_eq!(differing, [""; 0], "{text}");
}
