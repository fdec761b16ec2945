//! A reap's result for other programs: JUnit, Prometheus, a chat webhook and a browser.

use std::time::Duration;

use maud::html;

use super::report::{AccountReport, ClusterReport, Fate, ReapReport, Verdict};
use crate::failure::{Exit, Failure};
use crate::report::html::{details, document, warnings};
use crate::words::{printable, some_of};

/// A case for each cluster, and one for each failure of the run itself.
pub fn junit(report: &ReapReport) -> String {
    let xml = |text: &str| {
        printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
    };
    let (mut cases, mut failed, mut skipped) = (Vec::new(), 0, 0);
    let mut case = |class: &str, name: &str, seconds: f64, body: String| {
        cases.push(format!(
            "    <testcase classname=\"{}\" name=\"{}\" time=\"{seconds}\">{body}</testcase>\n",
            xml(class),
            xml(name)
        ));
    };
    let mut failure = |lines: &[String]| {
        failed += 1;
        let all: Vec<_> = lines.iter().map(|line| xml(line)).collect();
        format!("<failure message=\"{}\">{}</failure>", all.first().map_or("", |first| first), all.join("\n"))
    };
    for (account, cluster) in report.clusters() {
        let body = match cluster.result {
            fate if fate.is_stuck() => failure(&cluster.troubles()),
            Fate::Untouched => {
                skipped += 1;
                format!(
                    "<skipped message=\"{}: {}\"/>",
                    cluster.standing(),
                    xml(&[vec![cluster.reason.clone()], cluster.troubles()].concat().join(". "))
                )
            }
            fate => format!("<system-out>{}: {}</system-out>", fate.title(), xml(&cluster.reason)),
        };
        let seconds = cluster.destroy.as_ref().map_or(0.0, |destroy| destroy.seconds);
        case(&format!("{}.{}", account.name(), cluster.row.place()), &cluster.row.infra_id, seconds, body);
    }
    for account in report.accounts.iter().filter(|account| !account.complete) {
        case(account.name(), "read the account", 0.0, failure(&account.unread_reasons()));
    }
    if let Some(error) = &report.error {
        case("tagsweep", "pass the guards", 0.0, failure(&[error.sentence()]));
    }
    let counts =
        format!("tests=\"{}\" failures=\"{failed}\" skipped=\"{skipped}\" time=\"{}\"", cases.len(), report.seconds);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"tagsweep reap\" {counts}>\n{}  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}

/// No label holds a user's text, so none needs escaping and the number of series is bounded.
pub fn metrics(report: &ReapReport) -> String {
    let mut text = String::new();
    let mut gauge = |name: &str, help: &str, samples: Vec<(String, f64)>| {
        text += &format!("# HELP tagsweep_reap_{name} {help}\n# TYPE tagsweep_reap_{name} gauge\n");
        samples.iter().for_each(|(labels, value)| text += &format!("tagsweep_reap_{name}{labels} {value}\n"));
    };
    let sole = |value: f64| vec![(String::new(), value)];
    let each = |label: &str, value: &dyn Fn(&AccountReport) -> usize| {
        report
            .accounts
            .iter()
            .map(|a| (format!("{{account=\"{}\"{label}}}", a.name()), value(a) as f64))
            .collect::<Vec<_>>()
    };
    let tally = |label: String, test: &dyn Fn(&ClusterReport) -> bool| {
        each(&label, &|a| a.clusters.iter().filter(|c| test(c)).count())
    };
    let verdicts =
        Verdict::ALL.map(|verdict| tally(format!(",verdict=\"{}\"", verdict.title()), &|c| c.verdict == verdict));
    let results = Fate::ALL.map(|fate| tally(format!(",result=\"{}\"", fate.title()), &|c| c.result == fate));
    gauge("clusters", "Clusters by verdict.", verdicts.concat());
    gauge("results", "Clusters by what the run did with them.", results.concat());
    gauge(
        "deleted_resources",
        "Resources that the run deleted.",
        each("", &|a| a.clusters.iter().map(ClusterReport::deleted).sum()),
    );
    gauge("account_readable", "Whether the account could be read.", each("", &|a| a.complete.into()));
    gauge("dry_run", "Whether the run only reported.", sole(u8::from(report.dry_run).into()));
    gauge("exit_code", "The run's exit code.", sole((report.exit as u8).into()));
    gauge("duration_seconds", "How long the run took.", sole(report.seconds));
    gauge("start_time_seconds", "When the run began, in Unix time.", sole(report.started.as_second() as f64));
    text
}

/// The body of a Slack-compatible message.
pub fn webhook(report: &ReapReport) -> String {
    // These three are what mentions and links are made of.
    let safe =
        |text: &str| printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('`', "'");
    let tomorrow = report.started + Duration::from_secs(86_400);
    let mut lines = vec![format!("*tagsweep reap*: {}", report.summary())];
    let mut section = |title: &str, describe: &dyn Fn(&ClusterReport) -> Option<String>| {
        let entries = report.clusters().filter_map(|(account, cluster)| {
            Some(format!("\n• `{}` in {}{}", safe(&cluster.row.infra_id), account.name(), describe(cluster)?))
        });
        let entries: Vec<_> = entries.collect();
        lines
            .extend((!entries.is_empty()).then(|| format!("*{title}*{}", some_of(&entries, 25).replace(", \n", "\n"))));
    };
    section("Destroyed", &|c| (c.result == Fate::Destroyed).then(String::new));
    section("Stuck", &|c| c.troubles().first().map(|why| format!(": `{:.300}`", safe(why))));
    section("Due", &|c| {
        (c.verdict == Verdict::Due && c.result == Fate::Untouched && !c.has_trouble()).then(String::new)
    });
    section("Uncertain", &|c| (c.verdict == Verdict::Uncertain).then(|| format!(": `{:.300}`", safe(&c.reason))));
    section("Due within a day", &|c| {
        c.due_at.filter(|at| c.verdict == Verdict::Kept && *at < tomorrow).map(|at| format!(", at {at:.0}"))
    });
    lines.extend(report.failures().iter().map(|failure| format!("*Error*: `{:.300}`", safe(&failure.sentence()))));
    serde_json::json!({"text": lines.join("\n")}).to_string()
}

pub fn page(report: &ReapReport) -> String {
    let body = html! {
        p.outcome.bad[report.exit != Exit::Done] { (report.summary()) }
        p.faint { "Started at " (format!("{:.0}", report.started)) }
        @for sentence in report.failures().iter().map(Failure::sentence) { div.blocker { p { (sentence) } } }
        @for account in report.accounts.iter().filter(|account| account.error.is_none()) {
            h2 { "Account " (account.name()) }
            div.scroll { table {
                tr { @for title in ["Infra ID", "Region", "State", "Age", "Verdict", "Result", "Reason"] { th { (title) } } }
                @for cluster in &account.clusters {
                    tr {
                        @for word in [&cluster.row.infra_id, &cluster.row.place(), cluster.row.state_title(), &cluster.row.age()] {
                            td.word { (word) }
                        }
                        td.word { (cluster.verdict.title()) }
                        td.word.bad[cluster.has_trouble()] { (cluster.result.title()) }
                        td.faint { (cluster.reason) }
                    }
                }
            } }
            (warnings(&account.all_warnings()))
            @for cluster in account.clusters.iter().filter(|cluster| cluster.destroy.is_some() || cluster.error.is_some()) {
                details.cluster open[cluster.has_trouble()] {
                    summary { strong { (cluster.row.infra_id) } ": " (cluster.standing()) }
                    @if let Some(error) = &cluster.error { div.blocker { p { (error.sentence()) } } }
                    @if let Some(destroy) = &cluster.destroy { (details(destroy)) }
                }
            }
        }
    };
    document("tagsweep reap", body)
}
