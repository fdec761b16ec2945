//! The script of `make live-test`, against moto. However it ends, the account must be as it was.

use std::os::unix::fs::PermissionsExt;

use crate::moto::Moto;
use crate::support::*;

const CONSENT: &str = "--account 123456789012 --yes";
/// Moto has no placement groups, and answers their listing with a server error.
const TAGSWEEP: &str = r#""$TAGSWEEP" "$@" --keep placement-group"#;

/// Runs the script, with a line of shell in place of tagsweep.
async fn ends(moto: &Moto, code: i32, flags: &str, shell: &str) -> String {
    let stand_in = moto.folder.path().join("tagsweep");
    std::fs::write(&stand_in, format!("#!/bin/sh\n{shell}\n")).unwrap();
    std::fs::set_permissions(&stand_in, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut script = moto.python(&format!("-B -m live_test ./tagsweep --region us-east-1 {flags}"));
    script.env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/scripts")).env("TAGSWEEP", BINARY);

    let before = moto.account("inventory").await;
    let text = exits(code, &mut script).await;
    assert_eq!(moto.account("inventory").await, before, "{text}");
    text
}

#[tokio::test]
async fn it_passes_and_leaves_nothing() {
    let Some(moto) = Moto::start().await else { return };
    assert_has(&ends(&moto, 0, CONSENT, TAGSWEEP).await, &["USD", "made instance", "PASSED"]);
}

#[tokio::test]
async fn it_makes_nothing_in_another_account_or_without_consent() {
    let Some(moto) = Moto::start().await else { return };
    let text = ends(&moto, 4, "--account 999999999999 --yes", TAGSWEEP).await;
    assert_has(&text, &["are for account 123456789012, not 999999999999", "Nothing was made"]);
    assert_has(&ends(&moto, 4, "--account 123456789012", TAGSWEEP).await, &["no terminal to confirm on"]);
}

#[tokio::test]
async fn it_cleans_up_after_a_failed_destroy_and_after_a_signal() {
    let Some(moto) = Moto::start().await else { return };
    let text = ends(&moto, 1, CONSENT, r#"case "$*" in *--yes*) exit 3 ;; esac"#).await;
    assert_has(&text, &["the destroy exited with code 3", "the destroy left the instance"]);
    assert_has(&ends(&moto, 130, CONSENT, "kill -INT $PPID; exec sleep 60").await, &["was interrupted"]);
}
