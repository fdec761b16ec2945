//! The commands that people paste into a shell.

use super::Words;
use crate::model::{Cluster, Identity};
use crate::platforms;

impl Words {
    pub(super) fn clear_command(&self, cluster: &Identity) -> String {
        format!("tagsweep keep {}{} --clear", for_shell(cluster.infra_id().unwrap_or("NAME")), self.platform_flag())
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
        let platform = Words::new(cluster.conventions()).platform_flag();
        format!("{}{platform}{region} --account {account}", for_shell(&cluster.id))
    }

    /// What a command needs to work on this platform in any build: nothing, or the flag with a space before it.
    pub(super) fn platform_flag(&self) -> String {
        let name = self.conventions.name();
        if name == platforms::USUAL { String::new() } else { format!(" --platform {name}") }
    }
}

/// Anybody who can write a tag can choose a cluster's ID, and people paste these commands.
pub fn for_shell(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| "''".into(), String::from)
}
