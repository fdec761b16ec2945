//! What its tagged resources tell of one cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use tagsweep_api::{Class, Detail, Resource, Scope, State, is_under};

use crate::discover::{Scout, World, look_for};
use crate::identity::maker::Maker;
use crate::identity::{Identity, infra_id};
use crate::input::time::moment;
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
    pub shared: Vec<Arc<Resource>>,
}

impl Cluster {
    /// Only a random infra ID is unique, so any other name is a cluster of its own in each region.
    pub fn with_id(world: &World, id: &str) -> Vec<Cluster> {
        let Some(whole) = Cluster::gather(world, id, Identity::of_cluster(id)) else { return Vec::new() };
        let homes: BTreeSet<_> = whole.own.iter().filter(|r| is_anchor(r)).filter_map(|r| r.region.clone()).collect();
        if homes.len() < 2 || infra_id::stem(id).is_some() {
            return vec![whole];
        }
        let part = |region: Arc<str>| {
            let here = |all: &[Arc<Resource>]| {
                all.iter().filter(|r| r.region.as_ref().is_none_or(|own| *own == region)).cloned().collect()
            };
            Cluster::new(id, whole.identity.clone(), here(&whole.own), here(&whole.shared))
        };
        homes.into_iter().map(part).collect()
    }

    pub fn of_set(world: &World, name: &str) -> Option<Cluster> {
        Some(Cluster { maker: Maker::Ccoctl, ..Cluster::gather(world, name, Identity::of_set(name))? })
    }

    pub fn lead(id: &str, network: &Resource) -> Cluster {
        let lead = Cluster::new(id, Identity::of_cluster(id), Vec::new(), Vec::new());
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
        let (shared, mut own): (Vec<_>, Vec<_>) =
            tagged.into_values().partition(|r| !identity.shared_tags(r).is_empty());
        own.retain(|resource| identity.matching(resource).is_some());
        let mut cluster = (!own.is_empty() || !shared.is_empty()).then(|| Cluster::new(id, identity, own, shared))?;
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

    fn new(id: &str, identity: Identity, own: Vec<Arc<Resource>>, shared: Vec<Arc<Resource>>) -> Cluster {
        let machines: Vec<_> = own.iter().filter(|r| r.class == Class::Machine && r.state != State::Going).collect();
        let condition = match () {
            () if own.is_empty() => Condition::StaleTags,
            () if machines.is_empty() => Condition::Remnant,
            () if machines.iter().any(|machine| machine.name == format!("{id}-bootstrap")) => Condition::FailedInstall,
            () if machines.iter().all(|machine| machine.state == State::Stopped) => Condition::Stopped,
            () => Condition::Running,
        };
        let mut weights: BTreeMap<Arc<str>, (usize, usize)> = BTreeMap::new();
        for (resource, region) in own.iter().chain(&shared).filter_map(|r| Some((r, r.region.clone()?))) {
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
        Cluster {
            id: id.to_owned(),
            identity,
            maker: Maker::of(id, &own),
            condition,
            regions,
            domain,
            base_domain: None,
            named_regions: BTreeSet::new(),
            own,
            shared,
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

    pub fn machines(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.own.iter().filter(|resource| resource.class == Class::Machine)
    }

    /// Whether a machine or network shows where it lives.
    pub fn is_anchored(&self) -> bool {
        self.own.iter().any(|resource| is_anchor(resource))
    }

    /// The region in which these glances found its machines or network.
    pub fn home_among(&self, glances: &World) -> Option<Arc<str>> {
        Cluster::gather(glances, &self.id, self.identity.clone())?.own.first()?.region.clone()
    }

    /// Its oldest instance or, with none, its oldest resource that has a date.
    pub fn oldest(&self) -> Option<(Timestamp, &Arc<Resource>)> {
        let has_machines = self.machines().next().is_some();
        let counted = self.own.iter().filter(|resource| resource.class == Class::Machine || !has_machines);
        counted.filter_map(|resource| Some((resource.created?, resource))).min_by_key(|(created, _)| *created)
    }

    /// The latest date under any of these keys. The error is a tag that cannot be read as one.
    pub fn latest_date<S: AsRef<str>>(&self, keys: &[S]) -> Result<Option<Timestamp>, (&str, &str)> {
        let tags = self.own.iter().flat_map(|resource| resource.tag_pairs());
        let tags = tags.filter(|(key, _)| keys.iter().any(|wanted| wanted.as_ref().eq_ignore_ascii_case(key)));
        let dates: Result<Vec<_>, _> = tags.map(|(key, value)| moment(value).ok_or((key, value))).collect();
        Ok(dates?.into_iter().max())
    }

    pub fn target(&self) -> Target {
        let name = Some(self.name().to_owned());
        Target { name, domain: self.domain.clone(), ..Target::new(self.identity.clone(), self.regions.clone()) }
    }
}

fn is_anchor(resource: &Resource) -> bool {
    matches!(resource.class, Class::Machine | Class::Network)
}
