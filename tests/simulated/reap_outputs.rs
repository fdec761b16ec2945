//! The files that a reap leaves for the morning after.

use std::time::Duration;

use tagsweep_mocks::{Config, Protection, accounts};
use tokio_util::sync::CancellationToken;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn every_file_is_written_whole_also_when_interrupted() {
    for (interrupt, code, failures) in [(false, 3, 1), (true, 130, 3)] {
        let (account, folder, cancel) =
            (accounts::ci_account(Config::default()), tempfile::tempdir().unwrap(), CancellationToken::new());
        let (master, trigger) = (&account.target().masters[0], cancel.clone());
        account.sim.with(|world| {
            world.protect(master, Protection::Deletion);
            world.set_tag(master, "Name", "<b>\"x\" & y\u{9b}");
            interrupt.then(|| world.after(Duration::from_secs(30), move |_| trigger.cancel()));
        });
        let flags = ["out", "junit", "metrics", "report"]
            .map(|name| format!("--{name} {}", folder.path().join(name).display()));
        run_until(&account.sim, &format!("{REAP} {}", flags.join(" ")), cancel).await.exits(code);
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);

        let junit = read("junit");
        let junit = roxmltree::Document::parse(&junit).unwrap();
        let named = |name| junit.descendants().filter(|node| node.has_tag_name(name)).collect::<Vec<_>>();
        assert_eq!((named("testcase").len(), named("skipped").len(), named("failure").len()), (9, 5, failures));
        assert!(named("failure").iter().any(|node| node.text().unwrap().contains("<b>\"x\" & y")));

        let metrics = read("metrics");
        assert!(metrics.contains("tagsweep_reap_clusters{account=\"123456789012\",verdict=\"due\"} 4\n"));
        assert!(metrics.contains(&format!("tagsweep_reap_exit_code {code}\n")));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&read("out")).unwrap()["version"], 1);
        assert!(read("report").contains("&lt;b&gt;") && !read("report").contains(['\u{9b}']));
    }
}

#[tokio::test(start_paused = true)]
async fn a_file_that_cannot_be_written_is_refused_before_any_call() {
    let account = accounts::ci_account(Config::default());
    run(&account.sim, &format!("{REAP} --junit /no/such/folder/junit.xml")).await.exits(2).says("cannot be written");
    assert_eq!(account.sim.stats().calls, 0);
}
