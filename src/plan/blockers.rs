//! Finds what is known, before any call, to keep a resource in place.
//!
//! Only the steps that a blocker keeps directly are found here. `execute::StepTable` passes it on to the others, along
//! the `Step::blocks` that `edges` has set.

use std::collections::BTreeMap;
use std::sync::Arc;

use tagsweep_api::Relation::{self, BuiltInto, Controls, GoesWith, In, Inside, Needs, PartOf, Uses};
use tagsweep_api::{Class, Detail, Id, Resource, State};

use super::draft::Draft;
use super::edges::has_unknown_holder;
use crate::gaps::{self, Severity};
use crate::model::{
    Blockage, Blocker, BlockerCause, Decision, Extent, FailedListing, Liveness, Phase, RunFacts, Standing, StepFailure,
    StepId, Verdict, marks,
};
use crate::ownership::{rival_claims, unreadable_and_named_like};

/// A step is put down to the first blocker that reaches it, so the causes that a person knows best come first.
pub fn find(draft: &Draft<'_>, facts: &RunFacts) -> Vec<Blockage> {
    let mut survivors = Survivors::default();
    let mut own_obstacles = Vec::new();
    for resource in draft.ownership.to_delete() {
        add_users(draft, resource, &mut survivors);
        own_obstacles.extend(own_obstacle(draft, facts, resource));
        own_obstacles.extend(protection(draft, facts, resource));
    }
    add_machines(draft, &mut survivors);

    let mut blockages: Vec<_> = survivors.0.into_values().chain(own_obstacles).collect();
    blockages.extend(unreadable(draft));
    blockages.extend(draft.ownership.unproved.iter().map(|record| unproved(draft, record)));
    blockages.extend(not_listed(draft));
    blockages
}

/// The deletes of data, and of what has got the cluster's tag since, that the plan which was agreed to did not have.
pub fn not_agreed(draft: &Draft<'_>) -> Vec<StepId> {
    let Some(consent) = &draft.target.consent else { return Vec::new() };
    let needs_consent = |decision: &&Decision| {
        decision.verdict == Verdict::Owned || (decision.verdict.deletes() && decision.resource.class == Class::Data)
    };
    let resources = draft.ownership.decisions.values().filter(needs_consent).map(|decision| &decision.resource);
    let mut uncovered: Vec<_> =
        resources.filter(|resource| !consent.covers(draft.target.conventions(), resource)).collect();
    if consent.lists_every_delete {
        let is_left_out = |resource: &&Arc<Resource>| {
            consent.existing.contains(&resource.id) && !consent.covers(draft.target.conventions(), resource)
        };
        for resource in draft.ownership.to_delete().filter(is_left_out) {
            // A whole would take its part along, as a zone does its records.
            let wholes = draft.listings.linked(resource, PartOf).filter(|whole| draft.ownership.deletes(&whole.id));
            uncovered.extend([resource].into_iter().chain(wholes));
        }
    }
    uncovered.into_iter().map(|resource| draft.removal_of(resource)).collect()
}

/// The order in which survivors are blamed, so that a result names a machine and not its security group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Machine,
    Workload,
    Other,
}

/// The resources that stay and keep others in place. Each is one blocker, however many steps it blocks.
#[derive(Default)]
struct Survivors(BTreeMap<(Rank, Id), Blockage>);

impl Survivors {
    /// The first cause that is given for a survivor stands.
    fn add(&mut self, survivor: &Arc<Resource>, steps: &[StepId], cause: impl FnOnce() -> BlockerCause) {
        let rank = match survivor.class {
            Class::Machine => Rank::Machine,
            Class::Workload => Rank::Workload,
            _ => Rank::Other,
        };
        let new = || Blockage { blocker: Blocker::on(survivor, cause()), steps: Vec::new() };
        self.0.entry((rank, survivor.id.clone())).or_insert_with(new).steps.extend(steps);
    }
}

/// Adds whatever stays, and would block this resource's delete or be harmed by it.
fn add_users(draft: &Draft<'_>, resource: &Arc<Resource>, survivors: &mut Survivors) {
    let (listings, ownership) = (draft.listings, draft.ownership);
    let users =
        listings.referrers(&resource.id).filter(|(relation, user)| depends_on(draft, user, *relation, resource));
    // A group takes its members along.
    let members = listings.linked(resource, Controls).map(|member| (GoesWith, member));
    for (relation, user) in users.chain(members) {
        if ownership.deletes(&user.id) || listings.is_leaving(user) {
            continue;
        }
        // People know a machine or a load balancer, not its interface.
        let holder = listings.linked(user, GoesWith).find(|holder| !ownership.deletes(&holder.id));
        let survivor = holder.unwrap_or(user);
        let cause = || BlockerCause::Uses { relation, used: resource.clone(), standing: standing(draft, survivor) };
        survivors.add(survivor, &[draft.removal_of(resource)], cause);
    }
}

/// Whether `user`, if it stays, keeps `used` from being deleted.
fn depends_on(draft: &Draft<'_>, user: &Resource, relation: Relation, used: &Resource) -> bool {
    match relation {
        In | Uses | Controls | BuiltInto => true,
        GoesWith => !user.kind.separable && !has_unknown_holder(user),
        // A link between two networks is of no use to the far one once the near one is gone.
        Needs if used.linked(In).count() > 1 => user.linked(In).any(|network| draft.ownership.deletes(network)),
        // The rule for the bootstrap node may apply to the other machines too, which do not need it.
        Needs => !(draft.target.extent == Extent::Bootstrap && used.detail == Detail::BootstrapAccess),
        PartOf | Inside => false,
    }
}

/// Why the survivor is not deleted itself.
fn standing(draft: &Draft<'_>, survivor: &Resource) -> Standing {
    let decision = draft.ownership.decisions.get(&survivor.id);
    if let Some(kept) = decision.filter(|decision| decision.verdict == Verdict::Spared) {
        Standing::Kept(kept.reason.clone())
    } else if let (None, Some(problem)) = (&survivor.tags, &survivor.obstacle) {
        Standing::Unreadable(problem.clone())
    } else if let Some(claim) = marks::claims(draft.target.conventions(), survivor).next() {
        Standing::OtherClusters(claim.cluster.into())
    } else {
        Standing::Foreign
    }
}

/// Adds the cluster's machines that go on running, with the steps that would harm any machine.
fn add_machines(draft: &Draft<'_>, survivors: &mut Survivors) {
    let harmful = draft.harmful_to_any_machine();
    let kept = draft.ownership.decisions.values().filter(|decision| decision.verdict == Verdict::Spared);
    for Decision { resource: machine, reason, .. } in kept.filter(|decision| is_live_machine(&decision.resource)) {
        // One that is not the cluster's to stop means that the cluster still runs, whatever else is left.
        if !harmful.is_empty() || draft.target.identity.unowned_machine_tag(machine).is_some() {
            survivors.add(machine, &harmful, || BlockerCause::KeptMachine(reason.clone()));
        }
    }
    for machine in untagged_nodes(draft) {
        survivors.add(machine, &harmful, || BlockerCause::UntaggedNode);
    }
}

fn is_live_machine(resource: &Resource) -> bool {
    resource.class == Class::Machine && resource.state != State::Going
}

/// Machines with the names of the cluster's nodes that use what it owns or shares, but have no cluster's tag.
fn untagged_nodes<'a>(draft: &Draft<'a>) -> Vec<&'a Arc<Resource>> {
    let (target, conventions) = (draft.target, draft.target.conventions());
    let Some(id) = target.identity.whole_cluster().filter(|_| target.extent == Extent::Whole) else {
        return Vec::new();
    };
    let is_untagged_node = |user: &&Arc<Resource>| {
        is_live_machine(user)
            && conventions.is_named_as_node(id, user)
            && draft.ownership.is_foreign(&user.id)
            && !marks::is_claimed(conventions, user)
    };
    let users = draft.ownership.decisions.keys().flat_map(|used| draft.listings.referrers(used));
    users.map(|(_, user)| user).filter(is_untagged_node).collect()
}

/// What stands in the way of this very resource's delete.
fn own_obstacle(draft: &Draft<'_>, facts: &RunFacts, resource: &Arc<Resource>) -> Option<Blockage> {
    // Another cluster counts as alive until it is known to be gone.
    let mut claims = rival_claims(draft.listings, draft.target, draft.ownership, resource);
    let claim = claims.find(|claim| facts.other_clusters.get(claim.cluster) != Some(&Liveness::Gone));
    let cause = if let Some(claim) = claim {
        BlockerCause::TaggedByOther { cluster: claim.cluster.into(), key: claim.key.to_owned() }
    } else if let Some(region) = facts.namesake.as_ref().filter(|_| may_serve_any_region(draft, resource)) {
        BlockerCause::Namesake(region.clone())
    } else if let Some(word) = draft.target.missing_include(resource) {
        BlockerCause::NotIncluded(word)
    } else if is_obstacle_removed_first(draft, facts, resource) {
        return None;
    } else {
        BlockerCause::Failed(StepFailure::Cloud(resource.obstacle.clone()?))
    };
    Some(Blockage { blocker: Blocker::on(resource, cause), steps: vec![draft.removal_of(resource)] })
}

fn may_serve_any_region(draft: &Draft<'_>, resource: &Resource) -> bool {
    resource.region.is_none() && draft.target.conventions().maker_rules().region_served_by(resource).is_none()
}

/// Whether all that its obstacle consists of has been deleted, or is to be deleted before it.
fn is_obstacle_removed_first(draft: &Draft<'_>, facts: &RunFacts, resource: &Resource) -> bool {
    let goes_first = |id: &Id| match draft.listings.get(id) {
        Some(user) => draft.ownership.deletes(id) && user.linked(Uses).any(|used| *used == resource.id),
        None => facts.deleted.contains(id),
    };
    let causes = draft.target.conventions().obstructed_by(resource);
    !causes.is_empty() && causes.iter().all(goes_first)
}

fn protection(draft: &Draft<'_>, facts: &RunFacts, resource: &Arc<Resource>) -> Option<Blockage> {
    let blocker = Blocker::on(resource, BlockerCause::Protected(facts.protected.get(&resource.id)?));
    // Deleting the group that it is a part of would take it all the same.
    let with_its_group = [&resource.id].into_iter().chain(resource.linked(PartOf));
    Some(Blockage { blocker, steps: with_its_group.filter_map(|id| draft.step(id, Phase::Remove)).collect() })
}

/// The resources whose tags could not be read, and whose names suggest that they are the cluster's.
fn unreadable<'a>(draft: &Draft<'a>) -> impl Iterator<Item = Blockage> + use<'a> {
    unreadable_and_named_like(draft.listings, draft.target, draft.ownership).into_iter().filter_map(|resource| {
        let cause = BlockerCause::Failed(StepFailure::Cloud(resource.obstacle.clone()?));
        Some(Blockage { blocker: Blocker::on(resource, cause), steps: Vec::new() })
    })
}

/// A record that may be the cluster's. The zone's tag stays, so that the next run finds the record too.
fn unproved(draft: &Draft<'_>, record: &Arc<Resource>) -> Blockage {
    let untag_zone = record.linked(PartOf).filter_map(|zone| draft.step(zone, Phase::Untag));
    Blockage { blocker: Blocker::on(record, BlockerCause::UnprovedRecord), steps: untag_zone.collect() }
}

/// The listings without which the cluster cannot be called gone.
fn not_listed(draft: &Draft<'_>) -> Vec<Blockage> {
    let Draft { listings, target, ownership, .. } = *draft;
    let is_zone = |resource: &&Arc<Resource>| resource.class == Class::Dns && resource.linked(PartOf).next().is_none();
    let remove_zones: Vec<_> = ownership.to_delete().filter(is_zone).map(|zone| draft.removal_of(zone)).collect();
    let blockage = |failure: &FailedListing| {
        // The cluster's own zones are the proof for the public records that could not be read.
        let steps = if failure.zone.is_some() { remove_zones.clone() } else { Vec::new() };
        Blockage { blocker: Blocker::not_listed(failure), steps }
    };
    let matters = |failure: &&FailedListing| gaps::severity(failure, listings, target, ownership) != Severity::Warning;
    // Where one listing covers all regions, each of them has a copy of its failure.
    let is_a_copy = |failure: &FailedListing| target.conventions().lists_all_regions_at_once() && !failure.is_global();
    listings
        .failures()
        .filter(|failure| !is_a_copy(failure))
        .filter(matters)
        .chain(&target.failed_regions)
        .map(blockage)
        .collect()
}
