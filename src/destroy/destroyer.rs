//! Takes one cluster from its first listing, past the guards, to its result.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::{join, join_all};
use jiff::Timestamp;
use tagsweep_api::conventions::GlobalScope;
use tagsweep_api::{Cause, Class, Id, Resource, Scope};
use tokio::time::Instant;

use super::result;
use crate::discover::{Lister, Protections, UnknownDomain, list_for_cluster, surroundings};
use crate::execute::{self, BEHIND_FIRST_DELETES, ClusterState, Ending, Status, Workers};
use crate::gaps::{self, Severity};
use crate::guards;
use crate::limits::Limits;
use crate::model::{
    Abort, Audit, Consent, DestroyResult, Extent, FailedListing, Listings, Liveness, Mode, Observer, Phase, Protection,
    Target, Tick, Warning,
};
use crate::ownership::look_alikes::{self, NearbyDns};
use crate::writer::Writer;

/// What to do about a cluster that a service manages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Managed {
    Refuse,
    Allow,
}

/// Whether the first plan must include the global scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalListing {
    /// The plan is to be shown, or to be carried out whole or not at all.
    Await,
    /// Its listing may go on behind the first deletes, where that is safe and worthwhile.
    MayOverlap,
}

/// How the regions are listed for the first plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RegionalListing {
    Full,
    /// The rest is listed behind the first deletes.
    Preliminary,
}

/// All that one cluster's destruction needs.
pub struct Destroyer<'a> {
    pub lister: &'a Arc<Lister>,
    pub audit: Option<&'a Arc<dyn Audit>>,
    pub target: Arc<Target>,
    pub managed: Managed,
    /// For a dry run: what other clusters, which go first, will have taken with them.
    pub presumed_gone: HashSet<Id>,
    pub limits: &'a Limits,
    pub observer: &'a dyn Observer,
}

/// A cluster that has passed the guards, with its plan. Only such a one can be deleted.
pub struct Checked {
    pub state: ClusterState,
    pub warnings: Vec<Warning>,
    workers: Workers,
    began: Instant,
}

impl Checked {
    /// What a yes to this plan covers.
    pub fn consent(&self) -> Consent {
        let ClusterState { table, listings, ownership, .. } = &self.state;
        let deletes =
            table.entries().iter().filter(|entry| entry.phase == Phase::Remove && entry.status == Status::Waiting);
        let data = deletes.map(|entry| &entry.resource).filter(|resource| resource.class == Class::Data);
        let existing =
            listings.resources().filter(|resource| resource.kind.separable || ownership.is_foreign(&resource.id));
        Consent {
            lists_every_delete: false,
            planned: data.map(|resource| resource.id.clone()).collect(),
            existing: existing.map(|resource| resource.id.clone()).collect(),
            planned_at: Timestamp::now() - self.began.elapsed(),
        }
    }

    /// All that is the cluster's, whether it goes or stays.
    pub fn resources(&self) -> Vec<Arc<Resource>> {
        let own = self.state.ownership.decisions.values().filter(|decision| decision.verdict.is_the_clusters());
        own.map(|decision| decision.resource.clone()).collect()
    }

    fn replan(&mut self) {
        self.state.replan();
        self.state.table.resume();
    }
}

impl Destroyer<'_> {
    /// Plans from listings that began after `since`, unless a guard refuses. It changes nothing.
    pub async fn check(&self, since: Tick, global_listing: GlobalListing) -> Result<Checked, Abort> {
        self.limits.within(self.list_and_check(since, global_listing)).await?
    }

    /// Fails if a listing failed without which no plan can be made.
    pub fn check_listings(&self, state: &ClusterState) -> Result<(), Abort> {
        let is_essential = |failure: &&FailedListing| {
            gaps::severity(failure, &state.listings, &self.target, &state.ownership) == Severity::Essential
        };
        let essential = state.listings.failures().filter(is_essential);
        // Bad credentials explain all the other failures.
        match essential.min_by_key(|failure| failure.problem().cause != Cause::Credentials) {
            Some(failure) => {
                Err(Abort::NotListed { account: self.lister.account().to_owned(), failure: Box::new(failure.clone()) })
            }
            None => Ok(()),
        }
    }

    /// Reads the protection of what is to be deleted and `is_wanted` accepts, and plans around it.
    pub async fn read_protection(
        &self,
        checked: &mut Checked,
        known: &Protections,
        is_wanted: impl Fn(&Resource) -> bool,
    ) -> Result<Protections, Abort> {
        let is_included = |resource: &Resource| self.target.missing_include(resource).is_none();
        let wanted =
            checked.state.ownership.to_delete().filter(|resource| is_wanted(resource) && is_included(resource));
        let protections = self.limits.within(Protections::read(&*self.lister.provider, wanted, known)).await?;
        let failures = protections.failures();
        if let Some((_, problem)) = failures.first() {
            checked.warnings.push(Warning::ProtectionUnread { count: failures.len(), first: (*problem).clone() });
        }
        let protected: BTreeMap<_, _> = protections.protected().map(|(id, name)| (id.clone(), name)).collect();
        match self.target.protection {
            _ if protected.is_empty() => {}
            Protection::Lift => {
                let resources = protected.keys().filter_map(|id| checked.state.listings.get(id));
                checked.warnings.push(Warning::ProtectionLifted(resources.cloned().collect()));
            }
            Protection::Respect => {
                checked.state.facts.protected = protected;
                checked.replan();
            }
        }
        Ok(protections)
    }

    /// The result that shows the plan. It makes no call.
    pub fn dry_run(&self, checked: Checked) -> DestroyResult {
        let ending = Ending { state: checked.state, stop: None, unconfirmed: Vec::new() };
        result::of(self.lister.account(), Mode::DryRun, ending, checked.warnings, checked.began)
    }

    /// Carries out the plan.
    pub async fn delete(&self, checked: Checked) -> DestroyResult {
        let ending = execute::run(checked.state, checked.workers, self.observer, self.limits).await;
        result::of(self.lister.account(), Mode::Delete, ending, checked.warnings, checked.began)
    }

    pub fn writer(&self) -> Writer {
        Writer::new(&self.lister.provider, self.audit, &self.target.identity)
    }

    async fn list_and_check(&self, since: Tick, global_listing: GlobalListing) -> Result<Checked, Abort> {
        let (target, began) = (&self.target, Instant::now());
        let nearby_records = surroundings::nearby_records(self.lister, target, since);
        let ((state, workers), nearby_records) = join(self.begin_listing(since, global_listing), nearby_records).await;
        let mut checked = Checked { state, warnings: Vec::new(), workers, began };

        let is_global_essential = target.conventions().global_scope() != GlobalScope::Peripheral;
        if is_global_essential {
            self.add_global_listing(&mut checked).await;
        }
        self.check_listings(&checked.state)?;
        guards::check_machines_are_owned(&checked.state.listings, target, &checked.state.ownership)?;
        let found =
            guards::check_region(self.lister, &checked.state.listings, target, &checked.state.ownership).await?;
        checked.state.facts.namesake = found.namesake;
        checked.warnings.extend(found.warnings);

        let must_await_global = || global_listing == GlobalListing::Await || self.needs_global_listing(&checked.state);
        if !is_global_essential && must_await_global() {
            self.add_global_listing(&mut checked).await;
        }
        guards::check_not_in_other_account(self.lister, target, &checked.state.ownership).await?;
        // With nothing else to do, a failed global listing can still be told as "nothing was deleted".
        if checked.state.ownership.decisions.is_empty() {
            self.check_listings(&checked.state)?;
            checked.warnings.extend(guards::check_not_misnamed(&checked.state.listings, target)?);
        }
        if self.managed == Managed::Refuse {
            let ClusterState { listings, ownership, facts, .. } = &mut checked.state;
            let namesake = guards::check_unmanaged(self.lister, listings, target, ownership).await?;
            facts.namesake = facts.namesake.take().or(namesake);
        }
        guards::check_nodes_are_proved(&checked.state.listings, target, &checked.state.ownership)?;
        self.check_other_clusters(&mut checked).await?;

        checked.replan();
        let ClusterState { listings, ownership, .. } = &checked.state;
        let zones = surroundings::bound_zones(self.lister, listings, ownership).await;
        let around = NearbyDns { records: nearby_records, zones };
        checked.warnings.extend(look_alikes::before_deletes(listings, target, ownership, &around));
        Ok(checked)
    }

    /// Lists the regions and DNS. The workers list the global scope meanwhile or, after a preliminary listing, later.
    async fn begin_listing(&self, since: Tick, global_listing: GlobalListing) -> (ClusterState, Workers) {
        let mut workers = Workers::new(self.lister.clone(), self.writer(), self.target.clone());
        if let Some(state) = self.preliminary_state(since, global_listing).await {
            workers.list_global_scope(since, BEHIND_FIRST_DELETES);
            return (state, workers);
        }
        workers.list_global_scope(since, Duration::ZERO);
        let listings = self.list_regions_and_dns(since, RegionalListing::Full).await;
        (ClusterState::new(self.target.clone(), listings), workers)
    }

    /// A preliminary listing will do only for a destroy that starts without the global listing too. Only that listing
    /// tells whether this is one, so a cluster with no machines is listed twice.
    async fn preliminary_state(&self, since: Tick, global_listing: GlobalListing) -> Option<ClusterState> {
        let may_overlap = global_listing == GlobalListing::MayOverlap
            && self.target.conventions().global_scope() == GlobalScope::Peripheral;
        if !(may_overlap && self.target.is_plain_destroy()) {
            return None;
        }
        let listings = self.list_regions_and_dns(since, RegionalListing::Preliminary).await;
        let state = ClusterState::new(self.target.clone(), listings);
        let is_about_to_fail = self.check_listings(&state).is_err();
        (is_about_to_fail || !self.needs_global_listing(&state)).then_some(state)
    }

    async fn list_regions_and_dns(&self, since: Tick, regional_listing: RegionalListing) -> Listings {
        let target = &self.target;
        let domains = target.domain.as_slice();
        let dns = (target.extent != Extent::Bootstrap).then_some(Scope::Zones);
        let list =
            |scope| list_for_cluster(self.lister, scope, since, &target.identity, domains, UnknownDomain::Search);
        let list_region = |region| async move {
            match regional_listing {
                RegionalListing::Full => list(Scope::Region(region)).await,
                RegionalListing::Preliminary => self.lister.list_preliminary(region, since).await,
            }
        };
        let regional = async {
            let mut others = self.lister.regions_listed_anyway(since).await;
            others.retain(|region| !target.regions.contains(region));
            join_all(target.regions.iter().cloned().chain(others).map(list_region)).await
        };
        // DNS starts first, because its calls come one after another: the zones, their tags, their records.
        let (dns, regional) = join(join_all(dns.map(list)), regional).await;
        let mut listings: Listings = regional.into_iter().chain(dns).collect();
        listings.remove(target.conventions(), &self.presumed_gone);
        listings
    }

    /// Deletes start before the global listing has ended only where machines make that worthwhile, and no guard needs it.
    fn needs_global_listing(&self, state: &ClusterState) -> bool {
        let has_machines = state.ownership.to_delete().any(|resource| resource.class == Class::Machine);
        let conflicts = guards::conflicts(&state.listings, &self.target, &state.ownership);
        let are_others_known_alive =
            conflicts.keys().all(|other| guards::owns_anything(self.target.conventions(), &state.listings, other));
        !has_machines || !are_others_known_alive || !self.target.keep_tags.is_empty()
    }

    async fn add_global_listing(&self, checked: &mut Checked) {
        let listing = checked.workers.global_listing().await;
        checked.state.listings.set(listing);
        checked.state.listings.remove(self.target.conventions(), &self.presumed_gone);
        checked.state.decide();
    }

    async fn check_other_clusters(&self, checked: &mut Checked) -> Result<(), Abort> {
        let Checked { state, warnings, .. } = checked;
        for (other, conflicts) in guards::conflicts(&state.listings, &self.target, &state.ownership) {
            let liveness = guards::liveness(self.lister, &state.listings, &other, &conflicts).await;
            if liveness == Liveness::Gone {
                warnings.push(Warning::TagOfDeadCluster(conflicts[0].resource.clone(), other.clone()));
            }
            let conflicts = guards::refusing_conflicts(self.target.conventions(), conflicts);
            if liveness == Liveness::Alive && !conflicts.is_empty() {
                return Err(Abort::UsedByOther { cluster: Box::new(self.target.identity.clone()), other, conflicts });
            }
            state.facts.other_clusters.insert(other, liveness);
        }
        Ok(())
    }
}
