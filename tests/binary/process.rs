//! Arguments and streams.

use std::process::Stdio;

use tokio::io::AsyncWriteExt;

use crate::support::*;

#[tokio::test]
async fn bad_input_gets_exit_2_and_makes_no_call() {
    let scene = Scene::new().await;
    scene.write("empty.json", r#"{"aws":{"region":"us-east-1","identifier":[{}]}}"#);
    scene.write("nutanix.json", r#"{"infraID":"x","nutanix":{"password":"hunter2"}}"#);
    scene.write("huge.json", " ".repeat(2 << 20));
    scene.write("zeros.json", format!("{{\"version\": 1, \"accounts\": [{}0]}}", "0,".repeat(3_000_001)));
    for (line, cause) in [
        ("destroy --metadata missing.json", "does not exist"),
        ("destroy --metadata empty.json", "aws.identifier"),
        ("destroy --metadata nutanix.json", "nutanix is not supported yet"),
        ("destroy --metadata huge.json", "1 MiB"),
        ("destroy --metadata /dev/zero", "1 MiB"),
        ("destroy --metadata metadata.json --region us-west-2", "the file says us-east-1"),
        ("destroy --metadata metadata.json --keep volums", "did you mean volume"),
        ("destroy --metadata metadata.json --timeout 5", "not a duration"),
        ("destroy --metadata metadata.json cluster", "--dir"),
        ("destroy --tag kubernetes.io/cluster/=owned --region us-east-1 --yes", "lacks the infra ID"),
        ("destroy --tag kubernetes.io/cluster/x=shared --region us-east-1 --yes", "borrows"),
        ("destroy --tag a=b --yes", "--region"),
        ("destroy", "--metadata"),
        ("destroy --metadata . --report metadata.json", "would be overwritten"),
        ("reap --out x --junit ./x", "would be overwritten"),
        ("destroy --metadata . --keep-tag Name=db-*", "no wildcards"),
        ("list --output dot", "text or json"),
        ("reap --older-than 3M", "not a duration"),
        ("reap --config metadata.json", "unknown field"),
        ("reap --plan zeros.json", "limit of 3000000 values"),
        ("reap --accept-gap snapshots", "did you mean snapshot"),
        ("reap --config x --shard 3/3", "0 to N-1"),
    ] {
        assert_has(&exits(2, &mut scene.tagsweep(line)).await, &[cause]);
    }
    assert_eq!(scene.account.sim.stats().calls, 0);
}

#[tokio::test]
async fn the_file_may_be_a_directory_or_standard_input() {
    let scene = Scene::new().await;
    assert_has(&exits(0, &mut scene.tagsweep("destroy --metadata . --dry-run")).await, &["Plan:"]);
    let mut child = scene.tagsweep("destroy --metadata - --output json");
    let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(scene.read("metadata.json").as_bytes()).await.unwrap();
    let result: serde_json::Value = serde_json::from_slice(&child.wait_with_output().await.unwrap().stdout).unwrap();
    assert_eq!(result["outcome"], "destroyed");
    scene.assert_destroyed();
}

#[tokio::test]
async fn closed_pipes_do_not_stop_a_destroy() {
    let scene = Scene::new().await;
    let mut child = scene
        .tagsweep("destroy --metadata metadata.json -v")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop((child.stdout.take(), child.stderr.take()));
    assert_eq!(child.wait().await.unwrap().code(), Some(0));
    scene.assert_destroyed();
}

#[tokio::test]
async fn verbose_logs_each_call_and_no_secret_or_colour() {
    let scene = Scene::new().await;
    let text = exits(0, scene.tagsweep(&format!("{DRY_RUN} -v")).env("AWS_SESSION_TOKEN", "hunter2")).await;
    assert_eq!(text.lines().filter(|line| line.contains(" debug ")).count(), scene.account.sim.stats().calls);
    assert!(!text.contains('\u{1b}'));
}

#[tokio::test]
async fn hives_empty_flags_are_accepted() {
    let scene = Scene::new().await;
    let line =
        format!("aws-tag-deprovision {}=owned --region us-east-1 --loglevel debug", scene.account.target().tag_key());
    exits(0, scene.tagsweep(&line).args(["--cluster-domain", "", "--hosted-zone-role", "", "--creds-dir", "."])).await;
    scene.assert_destroyed();
}

#[tokio::test]
async fn it_describes_itself() {
    let scene = Scene::new().await;
    assert_has(&exits(0, &mut scene.tagsweep("--version")).await, &[env!("CARGO_PKG_VERSION")]);
    assert_has(&exits(0, &mut scene.tagsweep("completions bash")).await, &["--disable-protection"]);
    assert_has(&exits(0, &mut scene.tagsweep("completions fish")).await, &["\nnat-gateway\\t", "\nkops\\t"]);
    exits(0, &mut scene.tagsweep("man pages")).await;
    // The fields are the title, the section, the date and the source.
    let heading = concat!(".TH tagsweep-reap 1 \" \" \"tagsweep ", env!("CARGO_PKG_VERSION"), "\"");
    assert_has(&scene.read("pages/tagsweep-reap.1"), &[heading, "older\\-than"]);
    let manual = [include_str!("../../docs/commands.md"), include_str!("../../docs/reaper.md")].concat();
    for command in ["destroy", "aws-tag-deprovision", "list", "recover", "reap"] {
        let help = exits(0, &mut scene.tagsweep(&format!("{command} --help"))).await;
        assert_has(&help, &["Examples:"]);
        let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        assert_has(&manual, &flags.map(|flag| flag.trim_end_matches([',', ';', ']'])).collect::<Vec<_>>());
    }
}
