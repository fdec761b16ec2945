//! Judges a run from the journal of its changes, and from whose each resource is by construction.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Change, Journal, Key, Owner, Simulated, Tags};

/// A platform's world, as far as a run on it can be judged. No answer may rest on a tag: tags are what the client
/// under test reads.
pub trait Audited: Simulated {
    type Kind: Copy + PartialEq + fmt::Debug;
    /// A test's description of a cluster that was built in the world.
    type Cluster;

    /// How the keys of tagsweep's own tags begin. It may add them to anything.
    const OWN_TAG_PREFIX: &'static str;
    /// The one tag of its own to which tagsweep may give a new value.
    const REAPING_TAG: &'static str;

    fn owner(cluster: &Self::Cluster) -> Owner;

    /// The facts of every resource that ever existed, in the order of their keys.
    fn facts(&self) -> Vec<Facts<'_>>;

    /// How a resource is shown, with an empty note.
    fn item(&self, key: Key) -> Item<Self::Kind>;

    /// Each tag by which a cluster says that it shares a resource: the resource, the tag's key and the cluster.
    fn shared_tags(&self) -> &BTreeMap<(Key, String), Owner>;

    /// What survivors need. For each key, `going` tells whether it belongs to a cluster that is meant to go, and
    /// `present` whether it exists or was removed by a call, as opposed to by the test.
    fn needs(&self, going: &[bool], present: &[bool]) -> Needs;
}

/// What the audit needs to know of one resource.
pub struct Facts<'w> {
    pub owner: Option<Owner>,
    /// What it vanishes with, and is reported through.
    pub parent: Option<Key>,
    pub tags: &'w Tags,
    pub exists: bool,
    /// It exists, and no delete of it has been accepted.
    pub is_alive: bool,
    /// Its owner has asked for it to stay.
    pub is_kept: bool,
    /// While it stays, its cluster's shared tags must stay too.
    pub is_machine: bool,
    /// It is only a detail of another resource, and is left out of the lists of what was deleted.
    pub is_detail: bool,
}

/// For each key, whether the resource must stay, or may, because something that survives uses it.
pub struct Needs {
    /// Deleting any of these is harm.
    pub must_stay: Vec<bool>,
    /// Leaving any of these is no leak. It includes what must stay.
    pub may_stay: Vec<bool>,
}

/// For each of `count` keys, whether it is in `start` or is reached from there by steps of `next`.
pub fn reachable(count: usize, start: Vec<Key>, next: impl Fn(Key) -> Vec<Key>) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; count], start);
    while let Some(key) = pending.pop() {
        if !reached[key] {
            reached[key] = true;
            pending.extend(next(key));
        }
    }
    reached
}

/// The moment that an audit counts from.
#[derive(Clone, Debug)]
pub struct Snapshot {
    changes: usize,
    violations: usize,
}

impl Snapshot {
    pub(super) fn of(journal: &Journal) -> Self {
        Self { changes: journal.changes().len(), violations: journal.violations.len() }
    }
}

/// A resource in one of an audit's lists. `K` is the platform's type of kinds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item<K> {
    pub kind: K,
    pub id: String,
    pub name: String,
    /// What happened to it, or which of its tags is meant.
    pub note: String,
}

/// What calls have done since a [`Snapshot`], and what is left of the clusters that were meant to go.
#[derive(Clone, Debug)]
pub struct Audit<K> {
    /// Removed or changed, though it was not the clusters' or a survivor needs it.
    pub harmed: Vec<Item<K>>,
    /// The clusters' resources and shared tags that are left for no reason.
    pub leaked: Vec<Item<K>>,
    /// Left because it is protected or cannot be deleted, or because a survivor uses it.
    pub held: Vec<Item<K>>,
    /// Its delete was accepted and is not over.
    pub pending: Vec<Item<K>>,
    /// Tags that calls put on survivors.
    pub added: Vec<Item<K>>,
    /// Deleted by a call that named it. Mere details of other resources are left out.
    pub deleted: Vec<Item<K>>,
    /// Gone along with something that was deleted, such as a machine's boot disk.
    pub vanished: Vec<Item<K>>,
    /// Requests that no correct client sends.
    pub violations: Vec<String>,
}

impl<K> Default for Audit<K> {
    fn default() -> Self {
        Self {
            harmed: Vec::new(),
            leaked: Vec::new(),
            held: Vec::new(),
            pending: Vec::new(),
            added: Vec::new(),
            deleted: Vec::new(),
            vanished: Vec::new(),
            violations: Vec::new(),
        }
    }
}

impl<K> Audit<K> {
    /// Nothing was harmed, and no request was wrong.
    pub fn is_harmless(&self) -> bool {
        self.harmed.is_empty() && self.violations.is_empty()
    }

    /// Harmless, and nothing of the clusters is left but what was to be kept.
    pub fn is_clean(&self) -> bool {
        self.is_harmless() && self.leaked.is_empty() && self.held.is_empty()
    }
}

impl<K: fmt::Debug> fmt::Display for Audit<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [("harmed", &self.harmed), ("leaked", &self.leaked), ("held", &self.held), ("added", &self.added)];
        write!(f, "{} deleted, {} pending", self.deleted.len(), self.pending.len())?;
        for (label, items) in lists {
            write!(f, ", {} {label}", items.len())?;
        }
        write!(f, ", {} violations", self.violations.len())?;
        for (label, items) in lists {
            for Item { kind, id, name, note } in items.iter().take(40) {
                write!(f, "\n  {label}: {kind:?} {id} ({name}) {note}")?;
            }
        }
        self.violations.iter().take(40).try_for_each(|violation| write!(f, "\n  violation: {violation}"))
    }
}

/// Judges what calls have done since `before`, given the clusters that were meant to go.
pub(super) fn judge<W: Audited>(world: &W, before: &Snapshot, going: &[&W::Cluster]) -> Audit<W::Kind> {
    let journal = &world.core().journal;
    let changes = &journal.changes()[before.changes..];
    let auditor = Auditor::new(world, changes, going);

    let mut audit = Audit { violations: journal.violations[before.violations..].to_vec(), ..Audit::default() };
    auditor.list_changes(changes, &mut audit);
    auditor.list_tag_changes(changes, &mut audit);
    audit.harmed.dedup();
    auditor.list_leftovers(&mut audit);
    auditor.list_leftover_tags(&mut audit);
    audit
}

/// What is worked out once for an audit. Each list has one entry for each key.
struct Auditor<'w, W> {
    world: &'w W,
    facts: Vec<Facts<'w>>,
    going_clusters: BTreeSet<Owner>,
    /// The clusters of which a machine must stay.
    running_clusters: BTreeSet<Owner>,
    /// Whether it belongs to one of the clusters that are meant to go.
    going: Vec<bool>,
    needs: Needs,
}

impl<'w, W: Audited> Auditor<'w, W> {
    fn new(world: &'w W, changes: &[(Key, Change)], clusters: &[&W::Cluster]) -> Self {
        let facts = world.facts();
        let going_clusters: BTreeSet<Owner> = clusters.iter().map(|cluster| W::owner(cluster)).collect();
        let is_going = |it: &Facts| it.owner.is_some_and(|owner| going_clusters.contains(&owner));
        let going: Vec<bool> = facts.iter().map(is_going).collect();

        let mut present: Vec<bool> = facts.iter().map(|it| it.exists).collect();
        changes.iter().for_each(|&(key, _)| present[key] = true);
        let needs = world.needs(&going, &present);

        let staying_machines = facts.iter().enumerate().filter(|&(key, it)| it.is_machine && needs.must_stay[key]);
        let running_clusters = staying_machines.filter_map(|(_, machine)| machine.owner).collect();
        Self { world, facts, going_clusters, running_clusters, going, needs }
    }

    fn item(&self, key: Key, note: impl Into<String>) -> Item<W::Kind> {
        Item { note: note.into(), ..self.world.item(key) }
    }

    fn must_stay(&self, key: Key) -> bool {
        !self.going[key] || self.needs.must_stay[key]
    }

    /// Lists what was deleted, and each change other than of a tag to something that must stay.
    fn list_changes(&self, changes: &[(Key, Change)], audit: &mut Audit<W::Kind>) {
        for &(key, ref change) in changes {
            match change {
                _ if self.facts[key].is_detail => {}
                Change::Deleted => audit.deleted.push(self.item(key, "")),
                Change::Vanished => audit.vanished.push(self.item(key, "")),
                _ => {}
            }
            if self.must_stay(key) || matches!(change, Change::Erased) {
                audit.harmed.extend(self.harm(key, change).map(|note| self.item(key, note)));
            }
        }
    }

    /// How a change harms a resource that must stay, if it does.
    fn harm(&self, key: Key, change: &Change) -> Option<String> {
        match change {
            // What goes with its parent is reported through the parent.
            Change::Vanished if self.facts[key].parent.is_some() => None,
            Change::Deleted | Change::Vanished => Some("was deleted".into()),
            Change::Erased => Some("was deleted beyond recovery".into()),
            Change::Unlinked(to) => self.must_stay(*to).then(|| format!("was parted from {}", self.world.item(*to).id)),
            Change::Altered(what) => Some(format!("had {what} changed")),
            Change::Tagged { .. } => None,
        }
    }

    /// Compares each survivor's tags with what they were before the first change.
    fn list_tag_changes(&self, changes: &[(Key, Change)], audit: &mut Audit<W::Kind>) {
        let mut originals = BTreeMap::new();
        for (key, change) in changes.iter().filter(|(key, _)| self.facts[*key].is_alive) {
            if let Change::Tagged { key: tag, before } = change {
                originals.entry((*key, tag.as_str())).or_insert(before.as_ref());
            }
        }
        for ((key, tag), before) in originals {
            let now = self.facts[key].tags.get(tag);
            let is_allowed = match (before, now) {
                _ if before == now => true,
                (None, _) => self.going[key] || tag.starts_with(W::OWN_TAG_PREFIX),
                (Some(_), Some(_)) => tag == W::REAPING_TAG,
                (Some(_), None) => self.may_be_removed(key, tag),
            };
            if before.is_none() && now.is_some() {
                audit.added.push(self.item(key, tag));
            }
            if !is_allowed {
                audit.harmed.push(self.item(key, format!("had its tag {tag} changed")));
            }
        }
    }

    /// Only a shared tag may be removed: that of a cluster which goes, and of which no machine stays.
    fn may_be_removed(&self, key: Key, tag: &str) -> bool {
        let sharer = self.world.shared_tags().get(&(key, tag.to_owned()));
        sharer.is_some_and(|owner| self.going_clusters.contains(owner) && !self.running_clusters.contains(owner))
    }

    /// Lists the clusters' resources that still exist.
    fn list_leftovers(&self, audit: &mut Audit<W::Kind>) {
        for (key, it) in self.facts.iter().enumerate() {
            let is_reported_through_parent = it.parent.is_some_and(|parent| self.going[parent]);
            if !self.going[key] || !it.exists || it.is_kept || is_reported_through_parent {
                continue;
            }
            let list = if !it.is_alive {
                &mut audit.pending
            } else if self.needs.may_stay[key] {
                &mut audit.held
            } else {
                &mut audit.leaked
            };
            list.push(self.item(key, ""));
        }
    }

    /// Lists the clusters' shared tags that still exist. They are evidence, so they rightly stay while anything is held.
    fn list_leftover_tags(&self, audit: &mut Audit<W::Kind>) {
        let list = if audit.held.is_empty() { &mut audit.leaked } else { &mut audit.held };
        for ((key, tag), owner) in self.world.shared_tags() {
            let it = &self.facts[*key];
            if self.going_clusters.contains(owner) && it.exists && it.tags.contains_key(tag) {
                list.push(self.item(*key, tag));
            }
        }
    }
}
