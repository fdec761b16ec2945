//! The result of a reap, for people.

use std::time::Duration;

use super::report::{ClusterReport, Fate, ReapReport, Verdict};
use crate::failure::Exit;
use crate::report::text;
use crate::terminal::{Page, Tone};
use crate::words::{count, span};

impl ReapReport {
    pub fn summary(&self) -> String {
        let tally = |test: fn(&ClusterReport) -> bool| self.clusters().filter(|(_, cluster)| test(cluster)).count();
        let (due, kept) = (tally(|c| c.verdict == Verdict::Due), tally(|c| c.verdict != Verdict::Due));
        let unread = self.accounts.iter().filter(|account| !account.complete).count();
        let unread = if unread > 0 {
            format!(" {} could not be read in full.", count(unread, "account"))
        } else {
            String::new()
        };
        let facts = format!("{} due, {kept} not, in {}", count(due, "cluster"), count(self.accounts.len(), "account"));
        match self.exit {
            Exit::CouldNotLook => "Could not look. Nothing has been changed.".into(),
            Exit::Refused => "Refused. Nothing has been changed.".into(),
            _ if self.error.is_some() => "Could not start. Nothing has been changed.".into(),
            _ if self.dry_run => {
                let blocked = match tally(ClusterReport::has_trouble) {
                    0 => String::new(),
                    blocked => format!(" {blocked} of those due cannot be destroyed."),
                };
                format!("{facts}.{blocked}{unread} Nothing has been changed; --yes destroys what is due.")
            }
            exit => format!(
                "{}{facts}: {} destroyed and {} stuck in {}.{unread}",
                if exit == Exit::Interrupted { "Interrupted. " } else { "" },
                tally(|c| c.result == Fate::Destroyed),
                tally(|c| c.result.is_stuck()),
                span(Duration::from_secs_f64(self.seconds))
            ),
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        for account in self.accounts.iter().filter(|account| account.error.is_none()) {
            page.gap()
                .line(Tone::Strong, format!("Account {}, {}", account.name(), count(account.regions.len(), "region")));
            let cells = |cluster: &ClusterReport| {
                let tone = match (cluster.result, cluster.verdict) {
                    _ if cluster.has_trouble() => Tone::Bad,
                    (Fate::Untouched, Verdict::Kept) => Tone::Plain,
                    (Fate::Untouched, _) => Tone::Warn,
                    _ => Tone::Good,
                };
                let word = cluster.standing();
                let row = &cluster.row;
                (
                    tone,
                    [row.infra_id.clone(), row.place(), row.state_title().into(), word.into(), cluster.reason.clone()],
                )
            };
            if !account.clusters.is_empty() {
                page.table(
                    ["INFRA ID", "REGION", "STATE", "VERDICT", "REASON"],
                    account.clusters.iter().map(cells).collect(),
                );
            }
            page.warnings(&account.all_warnings());
            for cluster in account.clusters.iter().filter(|cluster| cluster.has_trouble()) {
                page.gap().line(Tone::Bad, format!("{}: {}", cluster.row.infra_id, cluster.standing()));
                cluster
                    .error
                    .iter()
                    .for_each(|failure| _ = page.line(Tone::Plain, format!("  {}", failure.sentence())));
                cluster.destroy.iter().for_each(|report| text::blockers(&mut page, report));
            }
        }
        page.gap().line(if self.exit == Exit::Done { Tone::Good } else { Tone::Bad }, self.summary());
        page
    }
}
