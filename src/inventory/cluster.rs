//! What its tagged resources tell of one cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use tagsweep_api::{Class, Detail, Resource, Scope, State, is_under};

use super::Reaping;
use crate::discover::{Scout, World, look_for};
use crate::identity::maker::Maker;
use crate::identity::{Identity, infra_id};
use crate::ownership::{Memory, Target, judge};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    Running,
    Stopped,
    /// It still has its bootstrap node: the install failed, or is under way.
    FailedInstall,
    Remnant,
    /// Known only by `shared` tags.
    StaleTags,
    /// Known only by a VPC's name, which proves nothing.
    WeakLead,
}

impl Condition {
    pub fn title(self) -> &'static str {
        match self {
            Condition::Running => "running",
            Condition::Stopped => "stopped",
            Condition::FailedInstall => "failed install",
            Condition::Remnant => "remnant",
            Condition::StaleTags => "stale tags only",
            Condition::WeakLead => "weak lead",
        }
    }
}

/// A cluster, or a `ccoctl` set, as its tags show it.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// The infra ID, or the name of a `ccoctl` set.
    pub id: String,
    pub identity: Identity,
    pub maker: Maker,
    pub condition: Condition,
    /// Its home first. Empty when only global resources are left.
    pub regions: Vec<Arc<str>>,
    pub domain: Option<String>,
    /// The nearest public zone above the domain, which tells where a long, dotted name ends.
    base_domain: Option<String>,
    /// Where its API records point, if they have been read.
    pub named_regions: BTreeSet<Arc<str>>,
    pub own: Vec<Arc<Resource>>,
    /// Machines that carry its key with another value than `owned`: they run for it, but are not its to stop.
    pub unowned: Vec<Arc<Resource>>,
    pub shared: Vec<Arc<Resource>>,
    /// What an earlier reap, which did not finish, recorded of it.
    pub reaping: Option<Reaping>,
}

impl Cluster {
    /// Only a random infra ID is unique, so any other name is a cluster of its own in each region.
    pub fn with_id(world: &World, id: &str) -> Vec<Cluster> {
        let Some(whole) = Cluster::gather(world, id, Identity::of_cluster(id)) else { return Vec::new() };
        let homes: BTreeSet<_> = whole.members().filter(|r| is_anchor(r)).filter_map(|r| r.region.clone()).collect();
        if homes.len() < 2 || infra_id::stem(id).is_some() {
            return vec![whole];
        }
        let part = |region: Arc<str>| {
            let tagged = whole.members().chain(&whole.shared);
            let here = tagged.filter(|resource| resource.region.as_ref().is_none_or(|own| *own == region));
            Cluster::new(world, id, whole.identity.clone(), here.cloned().collect())
        };
        homes.into_iter().map(part).collect()
    }

    pub fn of_set(world: &World, name: &str) -> Option<Cluster> {
        Some(Cluster { maker: Maker::Ccoctl, ..Cluster::gather(world, name, Identity::of_set(name))? })
    }

    pub fn lead(id: &str, network: &Resource) -> Cluster {
        let lead = Cluster::new(&World::default(), id, Identity::of_cluster(id), Vec::new());
        Cluster {
            condition: Condition::WeakLead,
            maker: Maker::Unknown,
            regions: network.region.iter().cloned().collect(),
            ..lead
        }
    }

    /// The same cluster as another look shows it.
    pub fn again(&self, world: &World) -> Option<Cluster> {
        if self.maker == Maker::Ccoctl {
            return Cluster::of_set(world, &self.id);
        }
        let mut fresh = Cluster::gather(world, &self.id, self.identity.clone())?;
        fresh.set_domain(fresh.domain.clone().or(self.domain.clone()), world);
        Some(Cluster { named_regions: self.named_regions.clone(), ..fresh })
    }

    fn gather(world: &World, id: &str, identity: Identity) -> Option<Cluster> {
        let tagged = identity.maps().iter().flat_map(|map| map.keys()).flat_map(|key| world.with_key(key));
        let tagged: BTreeMap<_, _> = tagged.map(|resource| (&resource.id, resource.clone())).collect();
        let mut cluster = Cluster::new(world, id, identity, tagged.into_values().collect());
        cluster.members().chain(&cluster.shared).next()?;
        cluster.set_domain(cluster.domain.clone(), world);
        Some(cluster)
    }

    /// Adds what only DNS records tell: the domain of a cluster with no zone of its own, and where its API is.
    pub async fn read_records(&mut self, scout: &Scout, world: &World) {
        let mut world = world.clone();
        world.set(look_for(scout, Scope::Zones, 0, &self.identity, &[], true).await);
        let judgement = judge(&world, &self.target(), &Memory::default());
        self.named_regions = judgement.named_regions();
        if self.domain.is_none() && judgement.domains.len() == 1 {
            self.set_domain(judgement.domains.first().cloned(), &world);
        }
    }

    fn set_domain(&mut self, domain: Option<String>, world: &World) {
        self.base_domain = domain.as_ref().filter(|_| infra_id::may_be_cut(&self.id)).and_then(|domain| {
            let public =
                world.in_scope(&Scope::Zones).filter(|zone| matches!(zone.detail, Detail::Zone { private: false, .. }));
            let above = public.map(|zone| &zone.name).filter(|name| *name != domain && is_under(domain, name));
            above.max_by_key(|name| name.len()).cloned()
        });
        self.domain = domain;
    }

    /// `tagged` have one of the identity's keys, with any value.
    fn new(world: &World, id: &str, identity: Identity, tagged: Vec<Arc<Resource>>) -> Cluster {
        let (unowned, tagged): (Vec<_>, Vec<_>) =
            tagged.into_iter().partition(|r| identity.unowned_machine(r).is_some());
        let (shared, mut own): (Vec<_>, Vec<_>) = tagged.into_iter().partition(|r| !identity.shared_tags(r).is_empty());
        own.retain(|resource| identity.matching(resource).is_some());
        let machines = own.iter().chain(&unowned).filter(|r| r.class == Class::Machine && r.state != State::Going);
        let machines: Vec<_> = machines.collect();
        let condition = match () {
            () if own.is_empty() && unowned.is_empty() => Condition::StaleTags,
            () if machines.is_empty() => Condition::Remnant,
            () if machines.iter().any(|machine| machine.name == format!("{id}-bootstrap")) => Condition::FailedInstall,
            () if machines.iter().all(|machine| machine.state == State::Stopped) => Condition::Stopped,
            () => Condition::Running,
        };
        let mut weights: BTreeMap<Arc<str>, (usize, usize)> = BTreeMap::new();
        for (resource, region) in own.iter().chain(&unowned).chain(&shared).filter_map(|r| Some((r, r.region.clone()?)))
        {
            let weight = weights.entry(region).or_default();
            *weight = (weight.0 + usize::from(is_anchor(resource)), weight.1 + 1);
        }
        let mut regions: Vec<_> = weights.keys().cloned().collect();
        regions.sort_by_key(|region| std::cmp::Reverse(weights[region]));
        let zones = own
            .iter()
            .filter(|zone| matches!(zone.detail, Detail::Zone { .. }) && !zone.name.ends_with(".hypershift.local"));
        let domain =
            zones.min_by_key(|zone| infra_id::name_in_domain(id, &zone.name).is_none()).map(|zone| zone.name.clone());
        let reaping = Reaping::find(&own);
        let maker = match (Maker::of(id, &own, world.global()), &reaping) {
            (maker, _) if maker.is_managed() => maker,
            (_, Some(reaping)) => reaping.maker,
            // Nothing is left to tell, and the shape serves only to leave other makers' tags alone.
            _ if condition == Condition::StaleTags && infra_id::stem(id).is_some() => Maker::Openshift,
            (maker, None) => maker,
        };
        Cluster {
            id: id.to_owned(),
            identity,
            maker,
            condition,
            regions,
            domain,
            base_domain: None,
            named_regions: BTreeSet::new(),
            own,
            unowned,
            shared,
            reaping,
        }
    }

    /// Its name, where the domain or an ID that is no infra ID tells all of it.
    pub fn exact_name(&self) -> Option<&str> {
        match infra_id::stem(&self.id).filter(|_| self.maker != Maker::Ccoctl) {
            Some(_) => {
                let domain = self.domain.as_ref()?;
                let shortest = infra_id::name_in_domain(&self.id, domain)?;
                let whole = self.base_domain.as_ref().and_then(|base| domain.strip_suffix(base)?.strip_suffix('.'));
                Some(
                    whole
                        .filter(|name| infra_id::stem(&self.id) == Some(&infra_id::stem_of_name(name)))
                        .unwrap_or(shortest),
                )
            }
            None => Some(&self.id),
        }
    }

    pub fn name(&self) -> &str {
        self.exact_name().or(infra_id::stem(&self.id)).unwrap_or(&self.id)
    }

    /// What it owns, and the machines that run for it. What it only shares says nothing about it.
    pub fn members(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.own.iter().chain(&self.unowned)
    }

    pub fn machines(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.members().filter(|resource| resource.class == Class::Machine)
    }

    /// Whether a machine or network shows where it lives.
    pub fn is_anchored(&self) -> bool {
        self.members().any(|resource| is_anchor(resource))
    }

    /// The region in which these glances found its machines or network.
    pub fn home_among(&self, glances: &World) -> Option<Arc<str>> {
        Cluster::gather(glances, &self.id, self.identity.clone())?.members().next()?.region.clone()
    }

    pub fn target(&self) -> Target {
        let name = Some(self.name().to_owned());
        Target { name, domain: self.domain.clone(), ..Target::new(self.identity.clone(), self.regions.clone()) }
    }
}

fn is_anchor(resource: &Resource) -> bool {
    matches!(resource.class, Class::Machine | Class::Network)
}
