//! Bad input. The cases of one kind share a snapshot.

use clap::Parser;
use tagsweep::cli::Cli;
use tagsweep_mocks::Sim;

use super::scenes::*;
use super::snapshot::*;
use crate::support::*;

/// Runs a command that must end before its first call.
async fn rejection(line: &str) -> String {
    let sim = Sim::default();
    let output = run(&sim, line).await;
    assert_eq!(sim.stats().calls, 0, "{output}");
    transcript(output.code, &output.out, &output.err)
}

/// Pins what `command` says of a file with each of these contents.
async fn pin_files(name: &str, command: &str, contents: &[&str]) {
    let mut text = String::new();
    for content in contents {
        let file = file(content);
        text += &format!("=== {content:?}\n{}\n", rejection(&format!("{command} {}", file.path().display())).await);
    }
    pin(name, &text);
}

#[tokio::test(start_paused = true)]
async fn arguments_that_are_wrong_in_themselves() {
    let mut text = String::new();
    for line in [
        "destory",
        "destroy --metadata a --cluster b",
        "destroy --tag a=b",
        "destroy --keep volum",
        "destroy --keep all",
        "destroy --keep s3",
        "destroy --keep-tag owner=*",
        "destroy --account 1234",
        "destroy --cluster $NAME",
        "destroy --cluster-domain demo",
        "destroy --hosted-zone-role admin",
        "destroy --timeout 0",
        "list --region Virginia",
        "list --output yaml",
        "recover",
        "reap --older-than 3M",
        "reap --keep-name ci-.*",
        "reap --made-by terraform",
        "reap --accept-gap snapshots",
        "reap --rate-share 2",
        "reap --config a --shard 3/3",
    ] {
        // A value whose form depends on the platform gets past clap.
        let said = match Cli::try_parse_from(["tagsweep"].into_iter().chain(line.split(' '))) {
            Err(error) => transcript(error.exit_code(), "", &error.to_string()),
            Ok(_) => rejection(line).await,
        };
        text += &format!("=== {line}\n{said}\n");
    }
    pin("input_arguments", &text);
}

#[tokio::test(start_paused = true)]
async fn arguments_that_do_not_fit() {
    let metadata = file(&tiny_account().1.metadata());
    let metadata = metadata.path().display();
    let mut text = String::new();
    for line in [
        "destroy",
        "destroy --metadata no-such-file.json",
        "destroy --tag owned --region us-east-1",
        "destroy --tag kubernetes.io/cluster/demo-test-569wj=shared --region us-east-1",
        "destroy --cluster demo-test cluster",
        "destroy --cluster demo-test --dir here",
        &format!("destroy --metadata {metadata} --region us-west-2"),
        &format!("destroy --metadata {metadata} --report {metadata}"),
        &format!("recover demo-test --out {metadata}"),
        "list --output dot",
        "reap --junit no-such-folder/junit.xml",
    ] {
        text += &format!("=== {line}\n{}\n", rejection(line).await);
    }
    pin("input_commands", &text);
}

#[tokio::test(start_paused = true)]
async fn a_missing_file_in_both_formats() {
    pin_command("input_missing_metadata", "destroy --metadata no-such-file.json", |_| ()).await;
    pin_command("input_missing_config", "reap --config no-such-file.yaml", |_| ()).await;
}

#[tokio::test(start_paused = true)]
async fn metadata_files() {
    let contents = [
        "",
        "{\"aws\": {",
        "[]",
        "{}",
        r#"{"nutanix": {}}"#,
        r#"{"aws": {"identifier": [{"a": "b"}]}}"#,
        r#"{"aws": {"region": "${REGION}", "identifier": [{"a": "b"}]}}"#,
        r#"{"aws": {"region": "us-east-1"}}"#,
        r#"{"aws": {"region": "us-east-1", "identifier": []}}"#,
        r#"{"aws": {"region": "us-east-1", "identifier": [{}]}}"#,
        r#"{"aws": {"region": "us-east-1", "identifier": [{"a": 1}]}}"#,
        r#"{"aws": {"region": "us-east-1", "identifier": [{"kubernetes.io/cluster/": "owned"}]}}"#,
        r#"{"infraID": "a", "aws": {"region": "us-east-1", "identifier": [{"kubernetes.io/cluster/b": "owned"}]}}"#,
    ];
    pin_files("input_metadata", "destroy --metadata", &contents).await;
}

#[tokio::test(start_paused = true)]
async fn configs() {
    let contents = [
        "",
        "rules: {older-than: 24h}",
        "version: 2",
        "version: 1\nrules:\n  keep-tag: [owner]",
        "version: 1\nrules:\n  older-than: soon",
        "version: 1\nrules:\n  keep-tags: owner",
        "version: 1\nrules:\n  names:",
        "version: 1\nrules: [",
        "version: 1\nmax-clusters:",
        "version: 1\naccounts: []",
        "version: 1\naccounts: [{id: 123456789012}, {id: 123456789012}]",
        "version: 1\naccounts: [{id: 123456789012, role: 'arn:aws:iam::210987654321:role/reaper'}]",
    ];
    pin_files("input_config", "reap --config", &contents).await;
}

#[tokio::test(start_paused = true)]
async fn saved_plans() {
    let contents = ["", "[]", "{}", r#"{"version": 2}"#, r#"{"version": 1}"#];
    pin_files("input_saved_plan", "reap --plan", &contents).await;
}
