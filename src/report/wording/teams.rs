//! Reprieves, notices, sizes and costs, and the commands that people paste.

use jiff::Timestamp;
use tagsweep_api::Size;

use super::Words;
use crate::model::{Cluster, FoundReprieve, NotADate, Reprieve};
use crate::words::count;

impl Words {
    /// What follows "it is".
    pub fn reprieve(&self, Reprieve { until, by, reason }: &Reprieve) -> String {
        let by = by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("kept until {until:.0}{by}{reason}")
    }

    pub(super) fn reprieve_or_tag(&self, reprieve: &FoundReprieve) -> String {
        match reprieve {
            Ok(reprieve) => self.reprieve(reprieve),
            Err(NotADate(found)) => format!("kept by the {} {found}, which cannot be read as a date", self.nouns.tag),
        }
    }

    /// The command that gives a cluster a few more days.
    pub fn keep_command(&self, cluster: &Cluster, account: &str) -> String {
        format!("tagsweep keep {} --for 3d", self.arguments_for(cluster, account))
    }

    pub fn destroy_command(&self, cluster: &Cluster, account: &str) -> String {
        format!("tagsweep destroy --cluster {}", self.arguments_for(cluster, account))
    }

    fn arguments_for(&self, cluster: &Cluster, account: &str) -> String {
        let region = match &cluster.regions[..] {
            [only] => format!(" --region {only}"),
            _ => String::new(),
        };
        format!("{}{region} --account {account}", for_shell(&cluster.id))
    }

    /// Whose a cluster is and when it goes, to follow its ID.
    pub fn notice(&self, owner: Option<&str>, deadline: Timestamp) -> String {
        format!("(owner: {}) will be destroyed after {deadline:.0}", owner.unwrap_or("unknown"))
    }

    /// `None` if it has nothing that counts.
    pub fn size(&self, size: Size) -> Option<String> {
        let parts = [
            (size.vcpus, count(size.vcpus as usize, "vCPU")),
            (size.disk_gib, format!("{} GiB of disk", size.disk_gib)),
            (size.gateways, count(size.gateways as usize, "gateway")),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|(amount, _)| *amount > 0).map(|(_, words)| words).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub fn daily_cost(&self, dollars: f64) -> String {
        format!("an estimated ${dollars:.2} a day")
    }
}

/// Anybody who can write a tag can choose a cluster's ID, and people paste these commands.
pub fn for_shell(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| "''".into(), String::from)
}
