//! A resource and its references, as plain data.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;

use crate::{Class, Kind, Problem, Tags};

/// Unique within an account, across kinds and regions.
pub type Id = Arc<str>;

/// Whether a resource runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Live,
    Stopped,
    /// Already on its way out: it is waited for, and keeps nothing.
    Going,
}

/// How a resource ("this one") refers to another ("that one").
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Lives in that network or other container, which cannot go before it: a subnet in its network.
    In,
    /// That one cannot be deleted while this one exists: a network interface uses its subnet.
    Uses,
    /// That one could be deleted, but this one would stop working: a route table needs its gateways.
    Needs,
    /// This one replaces that one when it dies, so it must be stopped first: a scaling group controls its machines.
    Controls,
    /// Exists only through that one, as a DNS record is part of its zone. With several such links, through all of them.
    /// Implies no order.
    PartOf,
    /// The cloud deletes this one when that one, its *holder*, is deleted: a root volume goes with its machine.
    /// On a kind that lingers, several such links mean that any one of those may be its holder.
    GoesWith,
    /// Comes with that network, and cannot be deleted in any other way: a main route table.
    BuiltInto,
    /// Is written in that one and vanishes with it, but can be deleted alone: a rule inside its security group.
    Inside,
}

/// One resource's reference to another, which need not exist any more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub relation: Relation,
    pub to: Id,
}

/// A host name or an address that a record points at: lower case, with no final dot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    pub name: String,
    /// The name and region of the load balancer, when the host name tells them. Only the platform's conventions read it.
    pub balancer: Option<(String, String)>,
}

/// Whether a DNS name is `domain` itself or under it, at a label boundary.
pub fn is_under(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Facts that only some kinds have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    None,
    Balancer {
        host: String,
    },
    Zone {
        private: bool,
        /// The token that its creator passed in the creating call.
        reference: String,
    },
    Record {
        record_type: String,
        targets: Vec<Host>,
    },
    /// The firewall rule that the installer writes for its bootstrap node.
    BootstrapAccess,
}

/// A provider's own data about a resource. It can be compared, so that an unchanged resource is held in memory once.
pub trait Handle: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Send + Sync + PartialEq> Handle for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl PartialEq for dyn Handle {
    fn eq(&self, other: &dyn Handle) -> bool {
        self.equals(other)
    }
}

/// One resource as a listing showed it. It holds facts, and no decision.
#[derive(Clone, PartialEq)]
pub struct Resource {
    pub id: Id,
    pub kind: &'static Kind,
    /// The kind's class, unless this one is known to be something else.
    pub class: Class,
    /// Empty when it has none. For zones and records: lower case, with no final dot.
    pub name: String,
    /// `None` for what is global.
    pub region: Option<Arc<str>>,
    /// `None` when they could not be read; `obstacle` then says why.
    pub tags: Option<Tags>,
    /// Set only when it cannot be earlier than the truth.
    pub created: Option<Timestamp>,
    pub state: State,
    pub links: Vec<Link>,
    pub detail: Detail,
    /// The backup tool that made it and copied its tags from the source, so that they prove nothing.
    pub custodian: Option<&'static str>,
    /// Why the provider knows beforehand that it cannot delete this one.
    pub obstacle: Option<Box<Problem>>,
    /// Only resources with the same value share a call.
    pub batch_key: Option<Id>,
    /// Whatever else the provider needs to act on it. The engine never looks inside.
    pub handle: Option<Arc<dyn Handle>>,
}

impl Resource {
    pub fn new(kind: &'static Kind, id: impl Into<Id>) -> Resource {
        Resource {
            id: id.into(),
            kind,
            class: kind.class,
            name: String::new(),
            region: None,
            tags: Some(Tags::default()),
            created: None,
            state: State::Live,
            links: Vec::new(),
            detail: Detail::None,
            custodian: None,
            obstacle: None,
            batch_key: None,
            handle: None,
        }
    }

    pub fn named(self, name: impl Into<String>) -> Resource {
        Resource { name: name.into(), ..self }
    }

    /// Sets the tags, and takes the name from the `Name` tag if it has none yet.
    pub fn tagged(mut self, tags: Tags) -> Resource {
        if self.name.is_empty() {
            self.name = tags.get("Name").unwrap_or_default().to_owned();
        }
        Resource { tags: Some(tags), ..self }
    }

    /// Marks it as a resource whose tags could not be read. No rule selects such a one.
    pub fn unreadable(self, why: Problem) -> Resource {
        Resource { tags: None, ..self.obstructed(why) }
    }

    /// Marks it as a resource that the provider cannot delete.
    pub fn obstructed(self, why: Problem) -> Resource {
        Resource { obstacle: Some(Box::new(why)), ..self }
    }

    pub fn created(self, created: Option<Timestamp>) -> Resource {
        Resource { created, ..self }
    }

    /// Marks it as already being deleted, if `going`.
    pub fn going_if(self, going: bool) -> Resource {
        if going { Resource { state: State::Going, ..self } } else { self }
    }

    pub fn with_handle(self, handle: impl Handle) -> Resource {
        Resource { handle: Some(Arc::new(handle)), ..self }
    }

    /// Adds a link to each of `ids`, which may well be an `Option`.
    pub fn link<S: AsRef<str>>(mut self, relation: Relation, ids: impl IntoIterator<Item = S>) -> Resource {
        ids.into_iter().for_each(|id| self.add_link(relation, id.as_ref()));
        self
    }

    pub fn add_link(&mut self, relation: Relation, to: &str) {
        if !to.is_empty() && to != &*self.id {
            self.links.push(Link { relation, to: to.into() });
        }
    }

    /// The ids that it links to in this way.
    pub fn linked(&self, relation: Relation) -> impl Iterator<Item = &Id> {
        self.links.iter().filter(move |link| link.relation == relation).map(|link| &link.to)
    }

    pub fn tag(&self, key: &str) -> Option<&str> {
        self.tags.as_ref()?.get(key)
    }

    /// Its tags, or none when they could not be read.
    pub fn tag_pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tags.iter().flat_map(Tags::iter)
    }

    /// What `with_handle` stored, if it is of this type.
    pub fn handle<T: Any>(&self) -> Option<&T> {
        (self.handle.as_deref()? as &dyn Any).downcast_ref()
    }

    /// What a person would call it: a long id that holds the name adds nothing to the name.
    pub fn label(&self) -> String {
        match (&self.detail, self.name.as_str()) {
            (_, "") => self.id.to_string(),
            (Detail::Record { record_type, .. }, name) => {
                let zone = self.linked(Relation::PartOf).next().map_or("", |zone| zone);
                format!("{name} {record_type} in {zone}")
            }
            (_, name) if self.id.contains(name) => name.to_owned(),
            (_, name) => format!("{} ({name})", self.id),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name, self.label())
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name, self.id)
    }
}
