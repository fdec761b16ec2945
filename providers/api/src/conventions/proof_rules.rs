//! What proves a resource to be a cluster's on a platform where many kinds cannot have tags.

use crate::{Id, Resource};

/// What has been listed, and what of it is known to be the cluster's so far.
pub trait Findings {
    fn get(&self, id: &str) -> Option<&Resource>;

    /// Every resource. Prefer the narrower methods, since this one costs as much as the account is large.
    fn all(&self) -> Box<dyn Iterator<Item = &Resource> + '_>;

    /// The resources whose names begin with this text.
    fn with_name_prefix(&self, prefix: &str) -> Vec<&Resource>;

    /// The resources that have a [`Relation::Uses`](crate::Relation::Uses) link to this one.
    fn users_of(&self, id: &str) -> Vec<&Resource>;

    /// Whether it is the cluster's, to be deleted or kept.
    fn is_the_clusters(&self, id: &str) -> bool;
}

/// A resource that is the cluster's because of how it is tied to others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    pub resource: Id,
    /// A clause about the resource.
    pub why: &'static str,
    /// The resources without which a later run could not tell. They are deleted after it, or it is tagged first.
    pub evidence: Vec<Id>,
}

impl Reference {
    pub fn new(resource: &Resource, why: &'static str, evidence: Vec<Id>) -> Reference {
        Reference { resource: resource.id.clone(), why, evidence }
    }
}

/// The proofs that need no tag. A tag that names any cluster defeats them all. Every default proves nothing.
pub trait ProofRules {
    /// How the names begin that `proof_by_name` may accept. It only narrows the search.
    fn name_prefixes(&self, _infra_id: &str) -> Vec<String> {
        Vec::new()
    }

    /// How this resource's whole name, or its description, shows that it is the cluster's. It counts as a mark does.
    fn proof_by_name(&self, _infra_id: &str, _resource: &Resource) -> Option<&'static str> {
        None
    }

    /// Whether that proof rests on a container of the cluster's that the resource is in.
    fn is_proved_by_container(&self, _resource: &Resource) -> bool {
        false
    }

    /// The cluster whose existence this resource shows, although nobody has named that cluster. One name is not
    /// enough for that, since any name may have the shape of an infra ID. `proof_by_name` must accept the resource.
    fn cluster_shown_by<'a>(&self, _resource: &'a Resource) -> Option<&'a str> {
        None
    }

    /// Whether this resource is deleted after all that has no tag, so that a killed run leaves the cluster visible.
    fn goes_last(&self, _infra_id: &str, _resource: &Resource) -> bool {
        false
    }

    /// Whether the cluster's tags exist only as long as this resource does. It goes last, after a new listing, and
    /// stays while anything else of the cluster's does.
    fn is_the_evidence(&self, _resource: &Resource) -> bool {
        false
    }

    /// Whether this machine, which has the cluster's key but not as its owner, may be no node at all, and only hold
    /// something of the cluster's. It then refuses a destroy only if a machine, or other data, would be lost.
    fn may_only_borrow(&self, _machine: &Resource) -> bool {
        false
    }

    fn proofs_by_reference(&self, _infra_id: &str, _findings: &dyn Findings) -> Vec<Reference> {
        Vec::new()
    }

    /// What only looks like the cluster's by such a tie, each with a clause about it. It stays, and is named.
    fn look_alikes(&self, _findings: &dyn Findings) -> Vec<(Id, &'static str)> {
        Vec::new()
    }

    /// Whether it was listed in another account, which this one borrows from. Other accounts' clusters are there too.
    fn is_in_other_account(&self, _resource: &Resource) -> bool {
        false
    }

    /// Whether a cluster that runs in another account may have this resource here.
    fn may_serve_other_account(&self, _infra_id: &str, _resource: &Resource) -> bool {
        false
    }
}

/// For a platform on which tags prove everything.
pub(super) struct NoProofRules;

impl ProofRules for NoProofRules {}
