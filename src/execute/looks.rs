//! Decides when to look again, and knows whether the latest looks are fresh enough to end on.

use std::collections::BTreeMap;
use std::time::Duration;

use tagsweep_api::{Gap, Scope};
use tokio::time::Instant;

use super::board::Board;
use crate::discover::{Tick, World};

/// While machines die, a glance finds the ones that they launch.
const GLANCE_EVERY: Duration = Duration::from_secs(15);
/// During a long wait, a look finds what has changed meanwhile.
const LOOK_EVERY: Duration = Duration::from_secs(180);
const TRIES: u32 = 3;

struct Watch {
    /// When the latest good look began.
    seen: Tick,
    /// When it was last changed by us, or must have been looked at since.
    changed: Tick,
    wanted: Tick,
    ended: Instant,
    in_flight: bool,
    failures: u32,
    gap: Option<Gap>,
}

pub struct Looks {
    watches: BTreeMap<Scope, Watch>,
    /// Until then, the cluster could make new things anywhere.
    machines_ended: Tick,
}

impl Looks {
    /// A scope that the world lacks is taken to be on its way.
    pub fn new(world: &World) -> Looks {
        let mut watches = BTreeMap::new();
        let mut add = |scope, seen, in_flight| {
            watches.insert(
                scope,
                Watch { seen, changed: 0, wanted: 0, ended: Instant::now(), in_flight, failures: 0, gap: None },
            );
        };
        add(Scope::Identity, 0, true);
        for look in world.looks() {
            add(look.scope.clone(), look.started(), false);
            if let Scope::Region(region) = &look.scope {
                add(Scope::Presence(region.clone()), look.started(), false);
            }
        }
        Looks { watches, machines_ended: 0 }
    }

    fn watch(&mut self, scope: &Scope) -> &mut Watch {
        self.watches.get_mut(scope).expect("every resource comes from a watched scope")
    }

    pub fn changed(&mut self, scope: &Scope, now: Tick) {
        self.watch(scope).changed = now;
    }

    pub fn want(&mut self, scope: &Scope, now: Tick) {
        self.watch(scope).wanted = now;
    }

    pub fn machine_ended(&mut self, now: Tick) {
        self.machines_ended = now;
    }

    pub fn succeeded(&mut self, scope: &Scope, started: Tick) {
        let watch = self.watch(scope);
        (watch.in_flight, watch.ended, watch.failures, watch.gap) = (false, Instant::now(), 0, None);
        watch.seen = watch.seen.max(started);
        if let Scope::Region(region) = scope {
            let glance = self.watch(&Scope::Presence(region.clone()));
            glance.seen = glance.seen.max(started);
        }
    }

    pub fn failed(&mut self, scope: &Scope, gap: Gap, now: Tick) {
        let watch = self.watch(scope);
        (watch.in_flight, watch.ended, watch.gap, watch.wanted) = (false, Instant::now(), Some(gap), now);
        watch.failures += 1;
    }

    /// A glance saw something new or failed, so only a full look can tell.
    pub fn inconclusive(&mut self, region: &Scope, glance: &Scope, now: Tick) {
        let watch = self.watch(glance);
        (watch.in_flight, watch.ended) = (false, Instant::now());
        self.want(region, now);
    }

    /// When a scope is next to be looked at, and after which tick that look must have begun.
    fn due(&self, scope: &Scope, watch: &Watch, board: &Board) -> Option<(Instant, Tick)> {
        let stale_since = watch.changed.max(self.machines_ended);
        let at_once = |since| Some((watch.ended + Duration::from_secs((2 * watch.failures).into()), since));
        match scope {
            _ if watch.in_flight || watch.failures >= TRIES => None,
            Scope::Presence(region) => {
                let region = Scope::Region(region.clone());
                let full = &self.watches[&region];
                match () {
                    () if full.wanted > full.seen || !board.is_busy(&region) => None,
                    () if board.open_machines > 0 => Some((watch.ended + GLANCE_EVERY, watch.seen)),
                    () => at_once(stale_since).filter(|_| watch.seen < stale_since),
                }
            }
            _ if watch.wanted > watch.seen => at_once(watch.wanted),
            Scope::Region(_) if board.is_busy(scope) => Some((watch.ended + LOOK_EVERY, watch.seen)),
            _ if board.is_busy(scope) || board.open_machines > 0 || watch.seen > stale_since => None,
            _ => at_once(stale_since),
        }
    }

    pub fn next(&self, board: &Board) -> Option<Instant> {
        self.watches.iter().filter_map(|(scope, watch)| self.due(scope, watch, board)).map(|(at, _)| at).min()
    }

    pub fn take_due(&mut self, board: &Board) -> Vec<(Scope, Tick)> {
        let due =
            self.watches.iter().filter_map(|(scope, watch)| Some((scope.clone(), self.due(scope, watch, board)?)));
        let due: Vec<_> =
            due.filter(|(_, (at, _))| *at <= Instant::now()).map(|(scope, (_, since))| (scope, since)).collect();
        due.iter().for_each(|(scope, _)| self.watch(scope).in_flight = true);
        due
    }

    /// Whether a look since the last machine's end has found no new one.
    pub fn is_calm(&self, board: &Board) -> bool {
        let mut glances = self.watches.iter().filter(|(scope, _)| matches!(scope, Scope::Presence(_)));
        board.open_machines == 0 && glances.all(|(_, watch)| watch.seen > self.machines_ended)
    }

    /// Whether any look that is not merely a matter of routine is in flight or due.
    pub fn is_looking(&self, board: &Board) -> bool {
        self.watches.iter().any(|(scope, watch)| {
            watch.in_flight || self.due(scope, watch, board).is_some_and(|(at, _)| at < watch.ended + GLANCE_EVERY)
        })
    }

    /// The scopes whose last look failed.
    pub fn failures(&self) -> impl Iterator<Item = (&Scope, &Gap)> {
        self.watches.iter().filter_map(|(scope, watch)| Some((scope, watch.gap.as_ref()?)))
    }
}
