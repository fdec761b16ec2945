//! Why a resource that stays may have come from the cluster.

use std::sync::Arc;

use tagsweep_api::Resource;
use tagsweep_api::conventions::Nouns;

use super::Words;
use super::warnings::MOST_NAMED;
use crate::model::LookAlike;
use crate::words::{a, count, plural};

impl Words {
    /// A clause about one resource.
    pub fn likeness(&self, likeness: LookAlike) -> String {
        let Nouns { tag, machine, container, record_target, .. } = self.nouns;
        match likeness {
            LookAlike::Unreadable => format!("its {tag}s could not be read"),
            LookAlike::MentionsCluster => format!("{} names the cluster, but not as the owner", a(tag)),
            LookAlike::Conventional(clause) => clause.into(),
            LookAlike::IdInName => format!("it has the cluster's ID in its name, but not its {tag}"),
            LookAlike::ServesOtherRegion => "it is for a cluster of the same name in another region".into(),
            LookAlike::AttachedToMachine => {
                format!("it was found attached to {} of the cluster's, but names no cluster", a(machine))
            }
            LookAlike::DetachedFromMachine => {
                format!("it is not the cluster's, so it is detached from the cluster's {machine} first")
            }
            LookAlike::BoundToNetwork => {
                format!("it was found associated with the cluster's {container}, but names no cluster")
            }
            LookAlike::RecordUnderDomain => "it is under the cluster's domain, but its target proves nothing".into(),
            LookAlike::RecordPointsAtCluster => {
                format!("it points at the cluster's {record_target} from outside its domain")
            }
            LookAlike::RecordWithClusterName => "it has the cluster's name, but its target proves nothing".into(),
        }
    }

    /// The warning for all that have the same likeness.
    pub(super) fn look_alikes(&self, likeness: LookAlike, resources: &[Arc<Resource>]) -> String {
        let tag = self.nouns.tag;
        let (records, others) = (count(resources.len(), "record"), count(resources.len(), "resource"));
        let what = match likeness {
            LookAlike::Unreadable => format!("{others} passed over, since the {tag}s could not be read"),
            LookAlike::MentionsCluster => {
                format!("{others} left with {} that names the cluster, but not as the owner", a(tag))
            }
            LookAlike::IdInName => format!("{others} left with the cluster's ID in the name, but not its {tag}"),
            LookAlike::Conventional(_)
            | LookAlike::ServesOtherRegion
            | LookAlike::AttachedToMachine
            | LookAlike::DetachedFromMachine
            | LookAlike::BoundToNetwork => {
                let subject = if resources.len() == 1 { "" } else { "for each, " };
                format!("{others} left ({subject}{})", self.likeness(likeness))
            }
            LookAlike::RecordUnderDomain => {
                format!("{records} left under the cluster's domain, with no proof that the target is the cluster's")
            }
            LookAlike::RecordPointsAtCluster => {
                format!(
                    "{records} left outside the cluster's domain, pointing at its {}",
                    plural(self.nouns.record_target)
                )
            }
            LookAlike::RecordWithClusterName => {
                format!("{records} left with the cluster's name, and no proof that the target is the cluster's")
            }
        };
        format!("{what}: {}", self.some_resources(resources, MOST_NAMED))
    }
}
