//! What `doctor` says of each failed read and each missing permission.

use tagsweep_api::conventions::Nouns;
use tagsweep_api::{Need, Problem};

use super::Words;
use crate::model::{FailedRead, Impact};
use crate::words::{capitalised, count, plural};

const STOPS: &str = "A destroy stops before it deletes anything, and the exit code is 1.";

impl Words {
    /// What could not be read, to follow "could not read".
    pub fn unread(&self, read: &FailedRead) -> String {
        match read {
            FailedRead::Listing { failure, .. } => self.listed(std::slice::from_ref(failure)),
            FailedRead::Regions(_) => "the enabled regions".into(),
            FailedRead::Tags(resources) => {
                let kind = self.kind(resources[0].kind.name);
                format!("the {} of {}", plural(self.nouns.tag), count(resources.len(), &kind))
            }
            FailedRead::Indexed(resources) => match &resources[..] {
                [only] => only.id.to_string(),
                _ => format!("{} and {}", resources[0].id, count(resources.len() - 1, "other resource")),
            },
        }
    }

    pub fn why_unread<'a>(&self, read: &'a FailedRead) -> Option<&'a Problem> {
        match read {
            FailedRead::Listing { failure, .. } => Some(failure.problem()),
            FailedRead::Regions(problem) => Some(problem),
            FailedRead::Tags(resources) | FailedRead::Indexed(resources) => resources[0].obstacle.as_deref(),
        }
    }

    pub fn cost_of_read(&self, read: &FailedRead, impact: Impact) -> String {
        match (read, impact) {
            (_, Impact::Stops) => STOPS.into(),
            (FailedRead::Regions(_), _) => "Commands that search every region fail, unless you pass --region.".into(),
            (FailedRead::Tags(_), Impact::Incomplete) => {
                "Such resources stay. If one is named like the cluster or blocks a delete, the exit code is 3.".into()
            }
            (FailedRead::Tags(_), _) => {
                "Only a warning, unless one is named like the cluster or blocks a delete.".into()
            }
            (FailedRead::Indexed(_), _) | (_, Impact::Incomplete) => {
                "A destroy deletes the rest, but the exit code is 3.".into()
            }
            (FailedRead::Listing { failure, holds_reaper: true }, _) => {
                format!(
                    "Only a warning in a destroy. The reaper keeps clusters until you pass --accept-gap {}.",
                    failure.name()
                )
            }
            (FailedRead::Listing { .. }, _) => "Only a warning, unless the cluster is known to have one.".into(),
        }
    }

    pub fn cost_of_need(&self, need: Need, impact: Impact) -> String {
        let Nouns { tag, machine, .. } = self.nouns;
        let kinds = |name| plural(&self.kind(name));
        match need {
            Need::Plan => STOPS.into(),
            Need::SeeEverything => {
                "Listings may leave resources out without an error, even other people's that a destroy must spare."
                    .into()
            }
            Need::ControlPlane => {
                "A cluster of the platform's Kubernetes service is refused, unless you pass --allow-managed.".into()
            }
            Need::Usage => "--who and --cost find out less.".into(),
            Need::Read => "Unless a failed listing above needs it, reads take a slower way or give a warning.".into(),
            Need::Delete(kind) | Need::DeleteRare(kind) if impact == Impact::Incomplete => {
                format!("{} stay, with what they need, and the exit code is 3.", capitalised(&kinds(kind)))
            }
            Need::Delete(kind) | Need::DeleteRare(kind) => {
                format!("If a cluster has {}, they stay, and the exit code is 3.", kinds(kind))
            }
            Need::DeleteSome(kind) => format!("Only some {} need it. Those stay, and the exit code is 3.", kinds(kind)),
            Need::Tag => "`keep`, --keep and the reaper's notices fail where they need it.".into(),
            Need::Untag => format!("A cluster's {tag} stays on what it only shares, and the exit code is then 3."),
            Need::LiftProtection => "--disable-protection fails, and what is protected stays.".into(),
            Need::Separate => format!("A disk that you keep cannot be parted from its {machine}, so both stay."),
            Need::Follow => "tagsweep lists or tries again to see how a change went, which may take longer.".into(),
            _ => "Calls that need it fail.".into(),
        }
    }
}
