//! Every change is in the audit trail before it is made.

use serde_json::Value;
use tempfile::NamedTempFile;

use super::*;

fn lines(trail: &NamedTempFile) -> Vec<Value> {
    std::fs::read_to_string(trail).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn all_that_a_destroy_reports_as_deleted_is_done_in_the_trail() {
    let (account, trail) = (account_with(tagsweep_mocks::ClusterSpec { day_two: true, ..old(ID) }), file(""));
    let result = destroy_cleanly(&account, &format!("--output json --audit {}", trail.path().display())).await.json();
    let lines = lines(&trail);
    for item in items(&result["resources"]).iter().filter(|item| item["status"] == "done" && item["action"] != "wait") {
        assert!(lines.iter().any(|line| line["id"] == item["id"] && line["status"] == "done"), "{item}");
    }
    for line in &lines {
        assert_eq!([&line["account"], &line["cluster"]], ["123456789012", ID]);
        assert!(line["caller"].as_str().unwrap().starts_with("arn:") && line["reason"] != "", "{line}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_killed_run_has_recorded_all_that_it_deleted() {
    for writes in [1, 5, 20, 40] {
        let (account, trail) = (team_account(), file(""));
        let (sim, line) = (&account.sim, format!("{REAP} --name demo-test --audit {}", trail.path().display()));
        let before = sim.snapshot();
        sim.freeze_after_writes(writes);
        tokio::select! {
            () = sim.frozen() => sim.thaw(),
            output = run(sim, &line) => panic!("it ended first: {output}"),
        }
        let sent: Vec<_> = lines(&trail).into_iter().filter(|line| line["status"] == "sending").collect();
        let text = Value::from(sent).to_string();
        let deleted = sim.audit(&before, &account.going()).deleted;
        let with_own_id = deleted.iter().filter(|item| item.kind <= tagsweep_mocks::Kind::Snapshot);
        with_own_id.for_each(|item| assert!(text.contains(&item.id), "{writes}: {}", item.id));
        assert!(text.contains("tagsweep/reaping"), "{writes}: {text}");
    }
}

#[tokio::test(start_paused = true)]
async fn keep_and_a_notice_add_to_the_same_file() {
    let (account, trail) = (team_account(), file("{}"));
    let flag = format!("--audit {}", trail.path().display());
    run(&account.sim, &format!("{REAP} {NOTICE} {flag}")).await.exits(0);
    run(&account.sim, &format!("keep demo-test --for 1d {flag}")).await.exits(0);
    let mut commands: Vec<_> = lines(&trail).iter().map(|line| line["command"].clone()).collect();
    commands.dedup();
    assert_eq!(commands, [Value::Null, "reap".into(), "keep".into()]);
}

#[cfg(target_os = "linux")]
#[tokio::test(start_paused = true)]
async fn nothing_is_changed_if_it_cannot_be_written() {
    let account = team_account();
    for line in ["destroy --cluster demo-test --yes", REAP, "keep demo-test --for 1d"] {
        for (path, code) in [("/dev/full", 3), ("/no/such/folder/audit", 2)] {
            without_writes(&account.sim, run(&account.sim, &format!("{line} --audit {path}")))
                .await
                .exits(code)
                .says(path);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_reap_that_cannot_open_it_still_writes_its_reports() {
    let (account, metrics) = (team_account(), file(""));
    run(&account.sim, &format!("{REAP} --audit /no/such/folder/audit --metrics {}", metrics.path().display()))
        .await
        .exits(2);
    assert!(std::fs::read_to_string(&metrics).unwrap().contains("tagsweep_reap_exit_code 2"));
}
