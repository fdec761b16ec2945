//! Walks from the tagged resources to their parts, and into the networks that the cluster owns.

use std::sync::Arc;

use tagsweep_api::Relation::{self, BuiltInto, GoesWith, Inside, Needs, PartOf, Uses};
use tagsweep_api::{Class, Resource, Scope};

use super::{Extent, Judged, Judgement, Memory, Target, Verdict, bootstrap, dns, is_leaving, untagging};
use crate::discover::World;
use crate::identity::{describe, marks};

const PART_LINKS: [Relation; 3] = [PartOf, GoesWith, BuiltInto];

pub(super) struct Judge<'a> {
    pub world: &'a World,
    pub target: &'a Target,
    pub memory: &'a Memory,
    pub found: Judgement,
}

pub fn judge(world: &World, target: &Target, memory: &Memory) -> Judgement {
    let mut judge = Judge { world, target, memory, found: Judgement::default() };
    judge.tagged();
    for orphan in memory.orphans.iter().filter_map(|id| world.get(id)) {
        judge.admit(orphan, Verdict::Part, "what it belonged to has been deleted".into());
    }
    judge.contained();
    judge.untagged_profiles();
    match target.extent {
        Extent::Whole => dns::add_zones_and_records(&mut judge),
        Extent::Bootstrap => bootstrap::add_rules(&mut judge),
        Extent::StaleTags => {}
    }
    if target.extent != Extent::Bootstrap {
        untagging::choose_tags(&mut judge);
    }
    judge.found
}

impl Judge<'_> {
    fn tagged(&mut self) {
        let (world, identity) = (self.world, &self.target.identity);
        let keys = identity
            .maps()
            .iter()
            .filter_map(|map| map.keys().next())
            .map(String::as_str)
            .chain(identity.cluster_keys());
        let (mut built_in, mut owned) = (Vec::new(), Vec::new());
        for resource in keys.flat_map(|key| world.with_key(key)) {
            if !self.target.extent.includes(world, identity, resource) {
                continue;
            }
            match identity.matching(resource) {
                _ if let Some((key, value)) = identity.unowned_machine(resource) => {
                    self.admit(resource, Verdict::Spared, format!("tagged {key}={value}, so not owned by the cluster"));
                }
                _ if !identity.shared_tags(resource).is_empty() => self.admit(resource, Verdict::Shared, String::new()),
                Some(map) if resource.linked(BuiltInto).next().is_some() => built_in.push((resource, map)),
                Some(map) => owned.push((resource, map)),
                None => {}
            }
        }
        // All are entered before any is followed, so that what is tagged is called owned and not a part.
        owned.retain(|(resource, map)| self.enter(resource, Verdict::Owned, format!("tagged {}", describe(map))));
        owned.into_iter().for_each(|(resource, _)| self.follow_parts(resource));
        for (resource, _) in built_in {
            self.enter(resource, Verdict::Shared, "it is built into a network that is not the cluster's".into());
        }
    }

    /// Gives a resource this verdict, unless an earlier one applies, and then judges its parts.
    pub fn admit(&mut self, resource: &Arc<Resource>, verdict: Verdict, reason: String) {
        if self.enter(resource, verdict, reason) {
            self.follow_parts(resource);
        }
    }

    fn enter(&mut self, resource: &Arc<Resource>, verdict: Verdict, reason: String) -> bool {
        let known = self.found.verdict(&resource.id);
        let overrides = verdict == Verdict::Spared && known.is_doomed();
        if resource.tags.is_none() || (known != Verdict::Foreign && !overrides) {
            return false;
        }
        let shared = self.target.identity.shared_tags(resource);
        let (verdict, reason, stamp) = match self.sparing(resource) {
            _ if self.target.identity.unowned_machine(resource).is_some() => (Verdict::Spared, reason, false),
            _ if !shared.is_empty() => (Verdict::Shared, format!("tagged {}={}", shared[0].0, shared[0].1), false),
            Some((reason, stamp)) => (Verdict::Spared, reason, stamp && resource.kind.taggable),
            None => (verdict, reason, false),
        };
        self.found.items.insert(
            resource.id.clone(),
            Judged { resource: resource.clone(), verdict, reason, stamp, untag: Vec::new() },
        );
        true
    }

    /// Why it is to be kept, and whether that has to be written on it.
    fn sparing(&self, resource: &Resource) -> Option<(String, bool)> {
        if resource.tag(marks::KEEP).is_some() {
            Some((format!("tagged {}", marks::KEEP), false))
        } else if let Some(custodian) = resource.custodian {
            Some((format!("{custodian} made it, and copied its tags from the source"), false))
        } else if self.target.keep_kinds.contains(&resource.kind.name) {
            Some((format!("--keep {}", resource.kind.name), true))
        } else {
            self.target
                .keep_tags
                .iter()
                .find(|tag| tag.matches(resource))
                .map(|tag| (format!("--keep-tag {tag}"), true))
        }
    }

    fn follow_parts(&mut self, whole: &Arc<Resource>) {
        let world = self.world;
        for (relation, part) in world.referrers(&whole.id).filter(|(relation, _)| PART_LINKS.contains(relation)) {
            let is_written_elsewhere = part.linked(Inside).any(|id| *id != whole.id);
            match self.found.verdict(&whole.id) {
                // A rule that cites a spared group is only left alone.
                Verdict::Spared if is_written_elsewhere => drop(self.found.items.remove(&part.id)),
                Verdict::Spared => self.admit(part, Verdict::Spared, format!("part of {whole}, which is kept")),
                verdict if verdict.is_doomed() && part.linked(relation).all(|id| self.found.is_doomed(id)) => {
                    let reason = match relation {
                        PartOf if is_written_elsewhere => {
                            format!("it cites {}", if whole.name.is_empty() { &whole.id } else { whole.name.as_str() })
                        }
                        PartOf => format!("part of {whole}"),
                        _ => format!("goes with {whole}"),
                    };
                    self.admit(part, Verdict::Part, reason);
                }
                _ => {}
            }
        }
    }

    fn contained(&mut self) {
        let world = self.world;
        let networks: Vec<_> =
            self.found.doomed().filter(|resource| resource.class == Class::Network).cloned().collect();
        for network in networks {
            if world.members(&network.id).any(|member| self.is_stranger(member)) {
                continue;
            }
            let identity = &self.target.identity;
            let is_unclaimed = |member: &Resource| {
                marks::claims(member).all(|claim| claim.in_value && Some(claim.cluster) == identity.infra_id())
            };
            for member in world.members(&network.id) {
                if member.class == Class::Plumbing
                    && member.linked(GoesWith).all(|holder| world.get(holder).is_none())
                    && is_unclaimed(member)
                {
                    self.admit(member, Verdict::Contained, format!("plumbing of {network}"));
                }
            }
        }
    }

    /// A member that the cluster only borrows shows, like a stranger, that the network serves somebody else.
    fn is_stranger(&self, member: &Resource) -> bool {
        match self.found.verdict(&member.id) {
            Verdict::Shared => true,
            Verdict::Foreign => {
                matches!(member.class, Class::Machine | Class::Workload) && !is_leaving(self.world, member)
            }
            _ => false,
        }
    }

    pub fn has_a_profiles_name(&self, resource: &Resource) -> bool {
        let rest = self.target.identity.whole_cluster().and_then(|id| resource.name.strip_prefix(id));
        resource.class == Class::Profile
            && matches!(rest, Some("-master-profile" | "-worker-profile" | "-bootstrap-profile"))
    }

    /// Older installers did not tag their instance profiles.
    fn untagged_profiles(&mut self) {
        let (world, target) = (self.world, self.target);
        let profiles = world.in_scope(&Scope::Identity).filter(|profile| self.has_a_profiles_name(profile));
        let profiles: Vec<_> =
            profiles.filter(|profile| target.extent.includes(world, &target.identity, profile)).collect();
        for profile in profiles.into_iter().filter(|profile| marks::is_untagged(profile)) {
            let is_ours = |id: &str| !matches!(self.found.verdict(id), Verdict::Foreign | Verdict::Shared);
            let mut users = world.referrers(&profile.id).filter(|(relation, _)| *relation == Needs);
            if profile.linked(Uses).all(|role| is_ours(role))
                && users.all(|(_, u)| is_ours(&u.id) || is_leaving(world, u))
            {
                self.admit(
                    profile,
                    Verdict::Part,
                    "it has the cluster's name, no tag, and no role but the cluster's".into(),
                );
            }
        }
    }
}
