//! A reap's result as a Slack-compatible message.

use std::time::Duration;

use super::document::{ClusterReport, ReapReport};
use crate::model::ClusterOutcome;
use crate::reap::{Notice, Verdict};
use crate::report::Words;
use crate::words::printable;

/// How many clusters one section names.
const MOST_NAMED: usize = 25;
const A_DAY: Duration = Duration::from_secs(86_400);

/// The body to post.
pub fn body(report: &ReapReport) -> String {
    let is_simply_due = |cluster: &ClusterReport| {
        cluster.verdict == Verdict::Due && cluster.result == ClusterOutcome::Untouched && !cluster.has_trouble()
    };
    let due_soon_at = |cluster: &ClusterReport| {
        cluster.due_at.filter(|at| cluster.verdict == Verdict::Kept && *at < report.started + A_DAY)
    };
    let sections = [
        section(report, "Destroyed", |cluster| (cluster.result == ClusterOutcome::Destroyed).then(String::new)),
        section(report, "Stuck", |cluster| cluster.troubles().first().map(|why| format!(": {}", code(why)))),
        section(report, "Due", |cluster| is_simply_due(cluster).then(String::new)),
        section(report, "On notice", |cluster| cluster.notice().map(|(deadline, _)| format!(", until {deadline:.0}"))),
        section(report, "Uncertain", |cluster| {
            (cluster.verdict == Verdict::Uncertain).then(|| format!(": {}", code(&cluster.reason)))
        }),
        section(report, "Due within a day", |cluster| due_soon_at(cluster).map(|at| format!(", at {at:.0}"))),
    ];
    let mut lines = vec![format!("*tagsweep reap*: {}", report.summary())];
    lines.extend(sections.into_iter().flatten());
    lines.extend(report.failures().iter().map(|failure| format!("*Error*: {}", code(&failure.sentence()))));
    serde_json::json!({"text": lines.join("\n")}).to_string()
}

/// The body of a message that gives notice. It names every one of these clusters.
pub fn notice_body(notices: &[Notice<'_>], words: Words) -> String {
    let mut lines = vec!["*tagsweep reap*: these clusters are due.".to_owned()];
    for &Notice { cluster, account, deadline } in notices {
        let owner = cluster.usage.owner.as_ref().map(|owner| code(&owner.name));
        lines.push(format!("• {} in {account} {}", code(&cluster.id), words.notice(owner.as_deref(), deadline)));
        lines.push(format!("    To keep it: {}", code(&words.keep_command(cluster, account))));
    }
    serde_json::json!({"text": lines.join("\n")}).to_string()
}

/// The clusters for which `note` gives something to say after their names, under a title.
fn section(report: &ReapReport, title: &str, note: impl Fn(&ClusterReport) -> Option<String>) -> Option<String> {
    let entries = report.clusters().filter_map(|(account, cluster)| {
        Some(format!("\n• {} in {}{}", code(&cluster.row.infra_id), account.name(), note(cluster)?))
    });
    let entries: Vec<_> = entries.collect();
    let (named, rest) = entries.split_at(entries.len().min(MOST_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!entries.is_empty()).then(|| format!("*{title}*{}{more}", named.concat()))
}

/// Users' text, made inert: mentions and links are made of angle brackets, and a backtick would end the quotation.
/// Its stand-in is no apostrophe, which would end the quoting in a command that people paste.
fn code(text: &str) -> String {
    let inert = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('`', "\u{2cb}");
    format!("`{inert:.300}`")
}
