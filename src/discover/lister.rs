//! Makes an account's read calls, and lets the clusters of one run share them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::join_all;
use tagsweep_api::{Batch, Cause, Conventions, Gap, Id, Listing, Outcome, Problem, Provider, Resource, Scope, Search};
use tokio::sync::{Mutex, OnceCell};
use tokio::time::{Instant, sleep_until};

use super::polls::SharedPoll;
use super::slots::Slots;
use super::turns::{AccountTurns, RunTurns};
use crate::model::{FailedListing, Index, RECORDS, Region, ScopeListing, Tick};

/// The pause between two listings, and between two polls, that many clusters share. It lets requests gather.
const SHARED_LISTING_PAUSE: Duration = Duration::from_secs(2);
const SHARED_POLL_PAUSE: Duration = Duration::from_secs(1);

/// How many clusters will be destroyed through one lister at once.
pub enum Sharing {
    /// Every request is made at once.
    OneCluster,
    /// Requests wait a moment for others that the same call can answer, and regions are listed in turns.
    ManyClusters(RunTurns),
}

/// The latest listing of one scope, or of one zone's records.
struct Latest {
    index: Arc<Index>,
    ended: Instant,
}

/// Its lock is held while a listing is made, so that those who wait get that listing.
type ListingSlot = Mutex<Option<Latest>>;

/// Which of a zone's records were asked for.
#[derive(PartialEq, Eq, Hash)]
struct RecordsKey {
    zone: Id,
    under: Option<String>,
}

/// One account's reads. A caller says how fresh a listing must be, and gets the latest one if that will do.
pub struct Lister {
    pub provider: Arc<dyn Provider>,
    pub conventions: &'static dyn Conventions,
    search: Search,
    /// Only a lister that many clusters share has them.
    region_turns: Option<AccountTurns>,
    clock: AtomicU64,
    regions: OnceCell<Result<Vec<Region>, Problem>>,
    /// For a platform that lists all regions at once. Each scope then holds its part of this.
    all_regions: ListingSlot,
    scopes: Slots<Scope, ListingSlot>,
    records: Slots<RecordsKey, ListingSlot>,
    /// By kind and region.
    polls: Slots<(&'static str, Option<Region>), SharedPoll>,
}

impl Lister {
    pub fn new(
        provider: Arc<dyn Provider>,
        conventions: &'static dyn Conventions,
        search: Search,
        sharing: Sharing,
    ) -> Arc<Lister> {
        let region_turns = match sharing {
            Sharing::OneCluster => None,
            Sharing::ManyClusters(run) => Some(AccountTurns::new(run)),
        };
        Arc::new(Lister {
            provider,
            conventions,
            search,
            region_turns,
            clock: AtomicU64::new(Tick::START.0 + 1),
            regions: OnceCell::new(),
            all_regions: ListingSlot::default(),
            scopes: Slots::new(),
            records: Slots::new(),
            polls: Slots::new(),
        })
    }

    pub fn account(&self) -> &str {
        self.provider.account()
    }

    /// The present moment, which is later than every earlier tick.
    pub fn tick(&self) -> Tick {
        Tick(self.clock.fetch_add(1, Ordering::SeqCst))
    }

    /// The account's enabled regions. They are asked for once.
    pub async fn regions(&self) -> Result<Vec<Region>, Problem> {
        self.regions.get_or_init(|| self.provider.regions()).await.clone()
    }

    /// A listing that began after `since`.
    pub async fn list(&self, scope: Scope, since: Tick) -> ScopeListing {
        let slot = self.scopes.get(scope.clone());
        let index = if self.conventions.lists_all_regions_at_once() && scope != Scope::Zones {
            self.part_of_all_regions(&slot, &scope, since).await
        } else {
            self.latest_or_new(&slot, &scope, None, since, self.list_scope(&scope)).await
        };
        ScopeListing { scope, indexes: vec![index] }
    }

    /// A region's preliminary listing, which is not kept for others. Where the provider has none, it is a full one.
    pub async fn list_preliminary(&self, region: Region, since: Tick) -> ScopeListing {
        let (scope, started) = (Scope::Region(region.clone()), self.tick());
        let Some(Listing { resources, gaps }) = self.provider.list_preliminary(&region, &self.search).await else {
            return self.list(scope, since).await;
        };
        let failures = gaps.into_iter().map(|gap| FailedListing::new(scope.clone(), gap));
        let mut index = Index::new(self.conventions, resources, failures.collect(), started, None);
        index.is_preliminary = true;
        ScopeListing { scope, indexes: vec![Arc::new(index)] }
    }

    /// Adds to a preliminary listing what it has left out. A resource that had an obstacle gets its new reading.
    pub async fn complete(&self, mut listing: ScopeListing) -> ScopeListing {
        let Scope::Region(region) = &listing.scope else { return listing };
        let started = self.tick();
        let Listing { mut resources, mut gaps } = self.provider.list_rest(region, &self.search).await;
        let is_read_again = |known: &&Arc<Resource>| resources.iter().any(|resource| resource.id == known.id);
        let obstructed = listing.resources().filter(|known| known.obstacle.is_some());
        let replaced = obstructed.filter(is_read_again).map(|known| known.id.clone()).collect();
        listing.remove(self.conventions, &replaced);
        resources.retain(|resource| listing.indexes.iter().all(|index| index.get(&resource.id).is_none()));
        gaps.retain(|gap| listing.failures().all(|known| known.gap.what != gap.what));
        let failures = gaps.into_iter().map(|gap| FailedListing::new(listing.scope.clone(), gap));
        let rest = Index::new(self.conventions, resources, failures.collect(), started, None);
        listing.indexes.push(Arc::new(rest));
        listing
    }

    /// Only for a cluster that is destroyed alone: see [`Provider::note_machines_ended`].
    pub fn note_machines_ended(&self, region: &Region) {
        if !self.is_shared() {
            self.provider.note_machines_ended(region);
        }
    }

    /// Lets the provider begin a region's next listing. Among many clusters, another's machines may still make things.
    pub async fn prepare_listing(&self, region: &Region) {
        if !self.is_shared() {
            self.provider.prepare_listing(region, &self.search).await;
        }
    }

    /// The regions that hold anything, on a platform that lists them all at once. On any other there are none.
    pub async fn regions_listed_anyway(&self, since: Tick) -> BTreeSet<Region> {
        if !self.conventions.lists_all_regions_at_once() {
            return BTreeSet::new();
        }
        self.list_all_regions(since).await.resources().iter().filter_map(|resource| resource.region.clone()).collect()
    }

    pub async fn list_all(&self, scopes: impl IntoIterator<Item = Scope>, since: Tick) -> Vec<ScopeListing> {
        join_all(scopes.into_iter().map(|scope| self.list(scope, since))).await
    }

    /// A zone's records at and under a name, or all of them, from a listing that began after `since`.
    pub async fn records(&self, zone: &Resource, under: Option<&str>, since: Tick) -> Arc<Index> {
        let read = async {
            match self.provider.records(zone, under).await {
                Ok(resources) => Listing { resources, gaps: Vec::new() },
                Err(problem) => {
                    // What a denial means depends on whose the zone is, which each cluster decides for itself.
                    let gap = Gap { what: RECORDS, essential: problem.cause != Cause::Denied, problem };
                    Listing { resources: Vec::new(), gaps: vec![gap] }
                }
            }
        };
        let slot = self.records.get(RecordsKey { zone: zone.id.clone(), under: under.map(str::to_owned) });
        self.latest_or_new(&slot, &Scope::Zones, Some(&zone.id), since, read).await
    }

    /// Asks after pending deletes, in one call with whatever else of the kind is being asked after.
    pub async fn poll(&self, batch: Batch) -> Vec<Outcome> {
        let shared = self.polls.get((batch.head().kind.name, batch.head().region.clone()));
        let pause = self.is_shared().then_some(SHARED_POLL_PAUSE);
        shared.ask(&*self.provider, batch, pause).await
    }

    fn is_shared(&self) -> bool {
        self.region_turns.is_some()
    }

    async fn list_all_regions(&self, since: Tick) -> Arc<Index> {
        let scope = &Scope::Identity;
        self.latest_or_new(&self.all_regions, scope, None, since, self.provider.list(scope, &self.search)).await
    }

    async fn part_of_all_regions(&self, slot: &ListingSlot, scope: &Scope, since: Tick) -> Arc<Index> {
        let whole = self.list_all_regions(since).await;
        let mut latest = slot.lock().await;
        latest.take_if(|latest| latest.index.started < whole.started);
        let new_part = || Latest { index: Arc::new(whole.part(self.conventions, scope)), ended: Instant::now() };
        latest.get_or_insert_with(new_part).index.clone()
    }

    async fn list_scope(&self, scope: &Scope) -> Listing {
        if self.conventions.has_scope(scope) {
            self.provider.list(scope, &self.search).await
        } else {
            Listing::default()
        }
    }

    /// `list` is run only if the slot's listing is too old.
    async fn latest_or_new(
        &self,
        slot: &ListingSlot,
        scope: &Scope,
        zone: Option<&Id>,
        since: Tick,
        list: impl Future<Output = Listing>,
    ) -> Arc<Index> {
        let mut latest = slot.lock().await;
        if let Some(Latest { index, ended }) = &*latest {
            if index.started > since {
                return index.clone();
            }
            if self.is_shared() {
                sleep_until(*ended + SHARED_LISTING_PAUSE).await;
            }
        }
        // It begins only in its turn, and so also serves those who ask until then.
        let list_now = async { (self.tick(), list.await) };
        let (started, Listing { resources, gaps }) = match (&self.region_turns, scope) {
            (Some(turns), Scope::Region(_)) => turns.in_turn(list_now).await,
            _ => list_now.await,
        };
        let failures = gaps.into_iter().map(|gap| FailedListing { scope: scope.clone(), gap, zone: zone.cloned() });
        let earlier = latest.as_ref().map(|latest| &*latest.index);
        let index = Arc::new(Index::new(self.conventions, resources, failures.collect(), started, earlier));
        *latest = Some(Latest { index: index.clone(), ended: Instant::now() });
        index
    }
}
