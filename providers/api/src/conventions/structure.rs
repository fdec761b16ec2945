//! How an account is laid out on a platform: its kinds, its scopes, and what contains what.

use crate::{Class, Id, Kind, Resource, Scope};

/// How much a cluster's regional resources depend on those in [`Scope::Identity`], which holds all that is global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GlobalScope {
    /// Networks, disks or the like are global, so nothing is deleted before they have been listed.
    Essential,
    /// It holds little but identities, and nothing in it decides about a regional resource. Deletes may begin while it
    /// is still being listed, and another cluster's tag there keeps only what it is on.
    Peripheral,
}

/// The shape of a platform's accounts.
pub trait StructureConventions {
    /// Every kind that the provider reports.
    fn kinds(&self) -> Vec<&'static Kind>;

    /// Whether the platform has this scope. One that it lacks is never listed.
    fn has_scope(&self, _scope: &Scope) -> bool {
        true
    }

    /// Whether it has regions at all. With none, everything is global, and an [`Access`](crate::Access) has an empty region.
    fn has_regions(&self) -> bool {
        true
    }

    /// Whether listing [`Scope::Identity`] gives the resources of every region too. The provider is then never asked
    /// for a region, and a destroy sees all regions.
    fn lists_all_regions_at_once(&self) -> bool {
        false
    }

    /// Whether a destroy waits for a chain of slow deletes, not for one. Every kind is then polled often.
    fn has_chains_of_slow_deletes(&self) -> bool {
        false
    }

    /// Whether an ID means the same in any letter case. The provider then gives each in lower case.
    fn ids_ignore_case(&self) -> bool {
        false
    }

    fn global_scope(&self) -> GlobalScope {
        GlobalScope::Essential
    }

    /// Whether others live in it, by [`Relation::In`](crate::Relation::In): a network, a resource group, a folder.
    fn is_container(&self, resource: &Resource) -> bool {
        resource.class == Class::Network
    }

    /// Whether this container does nothing for its members but hold them, as a resource group does and a network does
    /// not. A member that is kept then keeps it without complaint, and another cluster's member refuses no run.
    fn only_holds_members(&self, _container: &Resource) -> bool {
        false
    }

    /// Whether this member of a container that the cluster owns is the cluster's without any tag.
    fn belongs_to_container(&self, member: &Resource) -> bool {
        member.class == Class::Plumbing
    }

    /// Whether this member, when it is not the cluster's, shows that somebody else uses the container too.
    fn occupies_container(&self, member: &Resource) -> bool {
        matches!(member.class, Class::Machine | Class::Workload)
    }

    /// Whether it is of no use but to what uses it, as a storage policy is. A kept user then keeps it without complaint.
    fn only_serves_users(&self, _resource: &Resource) -> bool {
        false
    }

    /// Whether a machine's delete detaches this from the machine before it is accepted. It is then free to go too.
    fn is_detached_from_machines(&self, _resource: &Resource) -> bool {
        false
    }

    /// Whether a machine's own disks are parts of it, and are not listed. A plan then says that they will be lost.
    fn machines_contain_disks(&self) -> bool {
        false
    }

    /// Whether a listing tells when a volume was made. If not, one that a plan did not see counts as made since.
    fn volumes_have_dates(&self) -> bool {
        true
    }

    /// Whether this kind neither blocks nor needs any other, so that a destroy which keeps it need not list it.
    fn stands_alone(&self, _kind: &str) -> bool {
        false
    }

    /// The value that `--include` must have before this kind is deleted: for data that no installer makes.
    fn include_value_of(&self, _kind: &Kind) -> Option<&'static str> {
        None
    }

    /// What this resource adds to its cluster's size.
    fn size_of(&self, _resource: &Resource) -> crate::Size {
        crate::Size::default()
    }

    /// Whether `--keep` with the kind `named` keeps this other kind too.
    fn is_kept_with(&self, _kind: &str, _named: &str) -> bool {
        false
    }

    /// Whether a running machine would make it again, untagged. Unlike a [`Kind::remade`], it is not emptied first.
    fn is_remade_by_machines(&self, _kind: &Kind) -> bool {
        false
    }

    /// Whether its delete takes several calls, each once a poll has said [`Present`](crate::Outcome::Present).
    fn is_deleted_in_stages(&self, _kind: &Kind) -> bool {
        false
    }

    /// The resources, perhaps in another scope, that are the only reason for this one's `obstacle`.
    fn obstructed_by<'a>(&self, _resource: &'a Resource) -> &'a [Id] {
        &[]
    }

    /// The host names and addresses by which a DNS record can point at this resource.
    fn addresses(&self, _resource: &Resource) -> Vec<String> {
        Vec::new()
    }
}
