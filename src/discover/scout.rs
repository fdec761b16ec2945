//! Makes an account's read calls, and lets the clusters of one run share them.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::join_all;
use tagsweep_api::{Batch, Cause, Gap, Id, Listing, Outcome, Problem, Provider, Resource, Scope, Search};
use tokio::sync::{Mutex as Turn, OnceCell, Semaphore, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use super::{Look, View};

/// A moment in the order of one run's events. Unlike a time, no two are equal.
pub type Tick = u64;

/// The pause between two looks, and between two polls, that many clusters share. It lets requests gather.
const SHARED_LOOKS: Duration = Duration::from_secs(2);
const SHARED_POLLS: Duration = Duration::from_secs(1);

/// Whole regions that the reaper lists at once in an account. A listing is at its largest just before it is indexed.
const SHARED_REGIONS: usize = 2;
/// A listing that takes longer than this goes on, but lets the next one start: its region may hang.
const LONGEST_TURN: Duration = Duration::from_secs(5);

struct Slots<K, V>(Mutex<HashMap<K, Arc<V>>>);

impl<K: Hash + Eq, V: Default> Slots<K, V> {
    fn new() -> Self {
        Slots(Mutex::default())
    }

    fn get(&self, key: K) -> Arc<V> {
        self.0.lock().expect("no holder panics").entry(key).or_default().clone()
    }
}

type Latest = Turn<Option<(Arc<View>, Instant)>>;

#[derive(Default)]
struct Polls {
    asked: Mutex<Vec<(Batch, oneshot::Sender<Vec<Outcome>>)>>,
    last: Turn<Option<Instant>>,
}

pub struct Scout {
    pub provider: Arc<dyn Provider>,
    search: Search,
    shared: bool,
    listings: Semaphore,
    clock: AtomicU64,
    regions: OnceCell<Result<Vec<Arc<str>>, Problem>>,
    scopes: Slots<Scope, Latest>,
    records: Slots<(Id, Option<String>), Latest>,
    polls: Slots<(&'static str, Option<Arc<str>>), Polls>,
}

impl Scout {
    /// `shared` says that many clusters will be destroyed through it at once.
    pub fn new(provider: Arc<dyn Provider>, search: Search, shared: bool) -> Arc<Scout> {
        let (scopes, records, polls) = (Slots::new(), Slots::new(), Slots::new());
        Arc::new(Scout {
            provider,
            search,
            shared,
            listings: Semaphore::new(SHARED_REGIONS),
            clock: AtomicU64::new(1),
            regions: OnceCell::new(),
            scopes,
            records,
            polls,
        })
    }

    pub fn tick(&self) -> Tick {
        self.clock.fetch_add(1, Ordering::SeqCst)
    }

    pub async fn regions(&self) -> Result<Vec<Arc<str>>, Problem> {
        self.regions.get_or_init(|| self.provider.regions()).await.clone()
    }

    /// A look that began after `since`: the latest if that is new enough, or else a fresh one.
    pub async fn look(&self, scope: Scope, since: Tick) -> Look {
        let list = async {
            let takes_turns = self.shared && matches!(scope, Scope::Region(_));
            let turn = if takes_turns { self.listings.acquire().await.ok() } else { None };
            let mut listing = self.provider.list(&scope, &self.search);
            if let Ok(listed) = timeout(LONGEST_TURN, &mut listing).await {
                return listed;
            }
            drop(turn);
            listing.await
        };
        let view = self.latest(&self.scopes.get(scope.clone()), None, since, list).await;
        Look { scope, views: vec![view] }
    }

    pub async fn look_at_all(&self, scopes: impl IntoIterator<Item = Scope>, since: Tick) -> Vec<Look> {
        join_all(scopes.into_iter().map(|scope| self.look(scope, since))).await
    }

    pub async fn records(&self, zone: &Resource, under: Option<&str>, since: Tick) -> Arc<View> {
        let read = async {
            match self.provider.records(zone, under).await {
                Ok(resources) => Listing { resources, gaps: Vec::new() },
                Err(problem) => {
                    // What a denial means depends on whose the zone is, which each cluster judges for itself.
                    let gap = Gap { what: "record", essential: problem.cause != Cause::Denied, problem };
                    Listing { resources: Vec::new(), gaps: vec![gap] }
                }
            }
        };
        let slot = self.records.get((zone.id.clone(), under.map(str::to_owned)));
        self.latest(&slot, Some(&zone.id), since, read).await
    }

    async fn latest(
        &self,
        slot: &Latest,
        zone: Option<&Id>,
        since: Tick,
        list: impl Future<Output = Listing>,
    ) -> Arc<View> {
        let mut latest = slot.lock().await;
        match &*latest {
            Some((view, _)) if view.started > since => return view.clone(),
            Some((_, ended)) if self.shared => sleep_until(*ended + SHARED_LOOKS).await,
            _ => {}
        }
        let started = self.tick();
        let mut view = View::new(list.await, started, latest.as_ref().map(|(view, _)| &**view));
        view.zone = zone.cloned();
        let view = Arc::new(view);
        *latest = Some((view.clone(), Instant::now()));
        view
    }

    /// Asks after pending deletes, in one call with whatever else of the kind is being asked after.
    pub async fn poll(&self, batch: Batch) -> Vec<Outcome> {
        let polls = self.polls.get((batch.head().kind.name, batch.head().region.clone()));
        loop {
            let (sender, mut answer) = oneshot::channel();
            polls.asked.lock().expect("no holder panics").push((batch.clone(), sender));
            let mut last = polls.last.lock().await;
            match answer.try_recv() {
                Ok(outcomes) => return outcomes,
                // Whoever took the question was cancelled.
                Err(oneshot::error::TryRecvError::Closed) => continue,
                Err(oneshot::error::TryRecvError::Empty) => {}
            }
            if let Some(last) = last.filter(|_| self.shared) {
                sleep_until(last + SHARED_POLLS).await;
            }
            *last = Some(Instant::now());
            let asked = std::mem::take(&mut *polls.asked.lock().expect("no holder panics"));
            self.answer(asked).await;
            if let Ok(outcomes) = answer.try_recv() {
                return outcomes;
            }
        }
    }

    async fn answer(&self, asked: Vec<(Batch, oneshot::Sender<Vec<Outcome>>)>) {
        let mut seen = HashSet::new();
        let all = asked.iter().flat_map(|(batch, _)| batch.iter()).filter(|resource| seen.insert(resource.id.clone()));
        let Some(all) = Batch::new(all.cloned().collect()) else { return };
        let outcomes: HashMap<_, _> =
            all.iter().map(|resource| &resource.id).zip(self.provider.poll(&all).await).collect();
        for (batch, sender) in asked {
            // An asker that was cancelled needs no answer.
            let _ = sender.send(batch.iter().map(|resource| outcomes[&resource.id].clone()).collect());
        }
    }
}
