//! Why a resource is deleted or kept.

use tagsweep_api::conventions::{Nouns, OwnTag};

use super::{Words, tags};
use crate::model::{Purpose, Reason};
use crate::words::{a, plural};

impl Words {
    /// Why a change is made, for the audit trail.
    pub fn purpose(&self, purpose: &Purpose) -> String {
        match purpose {
            Purpose::Step(reason) => self.reason(reason),
            Purpose::KeepEvidence => "what shows that it is the cluster's is about to be deleted".into(),
            Purpose::OwnTag(OwnTag::FirstSeen) => "nothing else tells the cluster's age".into(),
            Purpose::OwnTag(OwnTag::Reaping) => "a later reap is to finish what this one leaves".into(),
            Purpose::OwnTag(OwnTag::Announced | OwnTag::Deadline) => {
                "the cluster's notice is given or withdrawn".into()
            }
            Purpose::OwnTag(_) => "the cluster's reprieve is set or cleared".into(),
        }
    }

    pub fn reason(&self, reason: &Reason) -> String {
        let Nouns { tag, tagged, machine, container, record_target, .. } = self.nouns;
        match reason {
            Reason::Tagged(map) => {
                let meaning = map.iter().find_map(|(key, value)| self.conventions.meaning_of_tag(key, value));
                meaning.unwrap_or_else(|| format!("{tagged} {}", tags(map)))
            }
            Reason::ZoneMadeForCluster => format!("it has no {tag}, but the call that created it named the cluster"),
            Reason::ExactName => format!("it has the cluster's name and no {tag}, and is tied to nothing else"),
            Reason::TaggedByAddOn(found) => format!("{tagged} {found}, and nothing else uses it"),
            Reason::PartOf(whole) => format!("part of {}", self.resource(whole)),
            Reason::RefersTo(other) if other.name.is_empty() => format!("it refers to {}", other.id),
            Reason::RefersTo(other) => format!("it refers to {}", other.name),
            Reason::GoesWith(holder) => format!("goes with {}", self.resource(holder)),
            Reason::HolderDeleted => "what it belonged to has been deleted".into(),
            Reason::InContainer(around) => format!("un{tagged} network resource in {}", self.resource(around)),
            Reason::BootstrapAccess => "it admits SSH to the bootstrap node".into(),
            Reason::PointsAt(target) => format!("it points at {}", self.resource(target)),
            Reason::TargetWasTheClusters => format!("it points at {} of the cluster's that is gone", a(record_target)),
            Reason::SameAsPrivateRecord => {
                "its target is gone, and the cluster's private zone has a record with the same name and target".into()
            }
            Reason::HoldsNoOtherAddress => {
                format!(
                    "it has the cluster's name, and holds only placeholders or the addresses of its {}",
                    plural(machine)
                )
            }
            Reason::Describes(record) => format!("it only notes who made {}", self.resource(record)),
            Reason::NamesClusterAsOwner => "it only notes that the cluster made a record, which is gone".into(),
            Reason::SharedTag(shared) => format!("{tagged} {shared}"),
            Reason::BuiltIntoForeign => format!("it is built into {} that is not the cluster's", a(container)),
            Reason::TagMustStay(shared) => {
                format!(
                    "{}; the {tag} stays, since nothing else shows that it is not the cluster's",
                    self.reason(shared)
                )
            }
            Reason::UnownedMachine(found) => format!("{}, so not owned by the cluster", self.tagged(found)),
            Reason::KeepTag => format!("{tagged} {}", self.own_key(OwnTag::Keep)),
            Reason::MakersKeepTag(found) => format!("{tagged} {found}"),
            Reason::Proved(why) | Reason::ServesOthers(why) => (*why).into(),
            Reason::Backup(tool) => format!("{tool} made it, and copied its {tag}s from the source"),
            Reason::KeptKind(kind) => format!("--keep {kind}"),
            Reason::KeptByTag(pattern) => format!("--keep-tag {pattern}"),
            Reason::PartOfKept(whole) => format!("part of {}, which is kept", self.resource(whole)),
            Reason::HoldsKept(member) => format!("it holds {}, which is kept", self.resource(member)),
            Reason::UsedByKept(user) => format!("{} uses it, and is kept", self.resource(user)),
            Reason::ProvesKept(kept) => format!("a later run needs it to find {}, which is kept", self.resource(kept)),
            Reason::Leaving => "it is already being deleted".into(),
        }
    }
}
