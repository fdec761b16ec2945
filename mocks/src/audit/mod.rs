//! Judges a run from the journal of its changes, and from whose each resource is by construction.

mod floor;
mod needs;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use needs::Needs;

use crate::world::{Change, Key};
use crate::{Cluster, Kind, World};

/// The moment that an audit counts from.
#[derive(Clone, Debug)]
pub struct Snapshot {
    changes: usize,
    violations: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub kind: Kind,
    /// An EC2 or EFS id, an ARN, a bucket's name, a bare zone id, or a record's `ZONE name. TYPE`.
    pub id: String,
    pub name: String,
    /// What happened to it, or which of its tags is meant.
    pub note: String,
}

#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// Removed or changed, though it was not the clusters' or a survivor needs it.
    pub harmed: Vec<Item>,
    /// The clusters' resources and `shared` tags that are left for no reason.
    pub leaked: Vec<Item>,
    /// Left because it is protected or cannot be deleted, or because a survivor uses it.
    pub held: Vec<Item>,
    /// Its delete was accepted and is not over.
    pub pending: Vec<Item>,
    /// Tags that calls put on survivors.
    pub added: Vec<Item>,
    /// Deleted by a call that named it. Rules, routes and the parts of IAM entities are left out.
    pub deleted: Vec<Item>,
    /// Gone along with something that was deleted, such as a root volume.
    pub vanished: Vec<Item>,
    /// Requests that no correct client sends.
    pub violations: Vec<String>,
}

impl Audit {
    /// Nothing was harmed, and no request was wrong.
    pub fn is_harmless(&self) -> bool {
        self.harmed.is_empty() && self.violations.is_empty()
    }

    /// Harmless, and nothing of the clusters is left but what was to be kept.
    pub fn is_clean(&self) -> bool {
        self.is_harmless() && self.leaked.is_empty() && self.held.is_empty()
    }
}

impl fmt::Display for Audit {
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

impl World {
    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot { changes: self.journal.len(), violations: self.gate.violations.len() }
    }

    /// For each resource, whether it belongs to one of the clusters.
    fn doomed(&self, going: &[&Cluster]) -> Vec<bool> {
        let mut is_going = vec![false; self.controllers.len()];
        going.iter().for_each(|cluster| is_going[cluster.owner] = true);
        self.all.iter().map(|resource| resource.owner.is_some_and(|owner| is_going[owner])).collect()
    }

    fn item(&self, key: Key, note: impl Into<String>) -> Item {
        let it = &self[key];
        let id = match (it.kind, it.parent) {
            (Kind::Record, Some(zone)) => {
                format!("{} {} {}", self[zone].id, it.name, it.field("Type"))
            }
            _ => it.id.clone(),
        };
        let name = match it.parent {
            Some(parent) if it.kind.is_detail() => format!("{} of {}", it.name, self[parent].name),
            _ => format!("{} {}", it.name, it.field("SetIdentifier")),
        };
        Item { kind: it.kind, id, name: name.trim().into(), note: note.into() }
    }

    pub(crate) fn audit(&self, before: &Snapshot, going: &[&Cluster]) -> Audit {
        let changes = &self.journal[before.changes..];
        let doomed = self.doomed(going);
        let mut present: Vec<bool> = self.all.iter().map(|resource| resource.exists()).collect();
        changes.iter().for_each(|&(key, _)| present[key] = true);
        let needs = Needs::of(self, &doomed, &present);
        let stays = |key: Key| !doomed[key] || needs.must_stay[key];
        let is_going = |share: &(Key, String)| going.iter().any(|it| self.shares.get(share) == Some(&it.owner));
        let machines = (0..self.all.len()).filter(|&key| self[key].kind == Kind::Instance && needs.must_stay[key]);
        let running: BTreeSet<_> = machines.filter_map(|key| self[key].owner).collect();
        let may_be_removed = |share: &(Key, String)| is_going(share) && !running.contains(&self.shares[share]);

        let mut audit = Audit { violations: self.gate.violations[before.violations..].to_vec(), ..Audit::default() };
        let mut original_tags = BTreeMap::new();
        for &(key, ref change) in changes {
            let harm = match change {
                Change::Deleted | Change::Vanished => {
                    let list = if matches!(change, Change::Deleted) { &mut audit.deleted } else { &mut audit.vanished };
                    list.extend((!self[key].kind.is_detail()).then(|| self.item(key, "")));
                    // What goes with its parent is reported through the parent.
                    let parent_goes = matches!(change, Change::Vanished) && self[key].parent.is_some();
                    (!parent_goes).then(|| "was deleted".to_owned())
                }
                Change::Unlinked(to) => stays(*to).then(|| format!("was parted from {}", self[*to].id)),
                Change::Altered(what) => Some(format!("had {what} changed")),
                Change::Tagged { key: tag, before } => {
                    original_tags.entry((key, tag.clone())).or_insert(before);
                    None
                }
            };
            audit.harmed.extend(harm.filter(|_| stays(key)).map(|note| self.item(key, note)));
        }
        for (tag @ (key, name), &before) in original_tags.iter().filter(|(tag, _)| self[tag.0].is_alive()) {
            let now = self[*key].tags.get(name);
            if before.is_none() && now.is_some() {
                audit.added.push(self.item(*key, name));
            }
            let is_allowed = match before {
                None => doomed[*key] || name.starts_with("tagsweep/"),
                Some(_) if name == "tagsweep/reaping" => now.is_some(),
                Some(_) => now.is_none() && may_be_removed(tag),
            };
            if now != before.as_ref() && !is_allowed {
                audit.harmed.push(self.item(*key, format!("had its tag {name} changed")));
            }
        }
        audit.harmed.dedup();

        for (key, resource) in self.all.iter().enumerate().filter(|&(key, it)| doomed[key] && it.exists()) {
            let list = match resource.parent {
                Some(parent) if doomed[parent] => continue,
                _ if resource.is.kept => continue,
                _ if !resource.is_alive() => &mut audit.pending,
                _ if needs.may_stay[key] => &mut audit.held,
                _ => &mut audit.leaked,
            };
            list.push(self.item(key, ""));
        }
        let shares = self.shares.keys().filter(|it| self[it.0].exists() && self[it.0].tags.contains_key(&it.1));
        let shares = shares.filter(|share| is_going(share)).map(|(key, tag)| self.item(*key, tag));
        // They are evidence, so they rightly stay as long as anything else does.
        if audit.held.is_empty() { &mut audit.leaked } else { &mut audit.held }.extend(shares);
        audit
    }
}
