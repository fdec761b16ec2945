//! The toy cloud: one list of things in memory, on the simulators' shared clock, fault injector and audit.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use tagsweep_mocks::common::{
    self, Audited, Call, CallOf, Change, Charge, Core, Facts, Failure, Item, Key, Needs, Owner, Rate, Simulated, Tags,
};

use crate::build::Cluster;

/// The handle on a toy cloud.
pub type Sim = common::Sim<World>;

pub const PROJECTS: [&str; 2] = ["sandbox", "staging"];
pub const REGIONS: [&str; 2] = ["north", "south"];

/// How long a server takes to go. All else goes at once.
const SHUTDOWN: Duration = Duration::from_secs(40);

/// The toy's types of things. Servers and addresses are in a region, and the rest is global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Folder,
    Server,
    Disk,
    Address,
    Network,
    Firewall,
    Zone,
    Record,
}

impl Kind {
    pub fn can_have_labels(self) -> bool {
        !matches!(self, Kind::Network | Kind::Firewall | Kind::Record)
    }
}

/// Where a thing is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Live,
    Deleting,
    Gone,
}

/// One thing, as the cloud's replies show it.
#[derive(Clone, Debug)]
pub struct Thing {
    pub kind: Kind,
    pub id: String,
    pub name: String,
    pub project: String,
    pub region: Option<String>,
    pub labels: Tags,
    /// Only servers and disks tell it.
    pub created: Option<Timestamp>,
    pub state: State,
    /// The id of its folder, or of a record's zone. That cannot be deleted while this exists.
    pub within: Option<String>,
    /// The ids of what else cannot be deleted while this exists.
    pub uses: Vec<String>,
    /// An address's IP address, or the one that a record holds.
    pub ip: Option<String>,
    /// Whether a zone is private.
    pub is_private: bool,
}

impl Thing {
    /// The ids of all that it keeps from being deleted.
    fn holds(&self) -> impl Iterator<Item = &String> {
        self.uses.iter().chain(&self.within)
    }
}

/// A thing, with what only the audit knows of it.
pub struct Entry {
    pub thing: Thing,
    pub owner: Option<Owner>,
    /// Its owner has asked for it to stay.
    pub is_kept: bool,
}

/// One call to the toy's only service.
#[derive(Clone, Debug)]
pub struct Request {
    pub project: String,
    pub action: Action,
}

/// What a call asks for. Each replies with the things that it has read.
#[derive(Clone, Debug)]
pub enum Action {
    LogIn,
    /// All of a kind in one region, or all of a global kind.
    List(Kind, Option<String>),
    Get(String),
    Delete(String),
    /// Sets a label, or removes it when there is no value.
    Label {
        id: String,
        key: String,
        value: Option<String>,
    },
}

/// Everything in the toy cloud. Changes made through its fields are the test's own, and no audit counts them.
pub struct World {
    core: Core<World>,
    /// All that ever existed, by its key.
    pub entries: Vec<Entry>,
    pub shared_labels: BTreeMap<(Key, String), Owner>,
    /// How many clusters have been built.
    pub owners: usize,
}

impl World {
    pub fn new() -> World {
        World { core: Core::new(1.0), entries: Vec::new(), shared_labels: BTreeMap::new(), owners: 0 }
    }

    pub fn key(&self, id: &str) -> Key {
        self.entries.iter().position(|entry| entry.thing.id == id).unwrap_or_else(|| panic!("there never was a {id}"))
    }

    pub fn entry(&mut self, id: &str) -> &mut Entry {
        let key = self.key(id);
        &mut self.entries[key]
    }

    fn existing(&self, project: &str) -> impl Iterator<Item = &Thing> {
        let things = self.entries.iter().map(|entry| &entry.thing);
        things.filter(move |thing| thing.project == project && thing.state != State::Gone)
    }

    fn find(&self, project: &str, id: &str) -> Result<&Thing, Failure> {
        let thing = self.existing(project).find(|thing| thing.id == id);
        thing.ok_or_else(|| Failure::new("not-found", format!("there is no {id}")).status(404))
    }

    fn delete(&mut self, project: &str, id: &str) -> Result<(), Failure> {
        if self.find(project, id)?.state == State::Deleting {
            return Ok(());
        }
        if let Some(holder) = self.existing(project).find(|other| other.holds().any(|held| held == id)) {
            return Err(Failure::new("in-use", format!("{id} is in use by {}", holder.id)).status(409));
        }
        let key = self.key(id);
        self.core.journal.record(key, Change::Deleted);
        let thing = &mut self.entries[key].thing;
        if thing.kind == Kind::Server {
            thing.state = State::Deleting;
            self.core.clock.after(SHUTDOWN, move |world| world.entries[key].thing.state = State::Gone);
        } else {
            thing.state = State::Gone;
        }
        Ok(())
    }

    fn label(&mut self, project: &str, id: &str, label: &str, value: Option<&str>) -> Result<(), Failure> {
        let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        let is_valid = |text: &str| text.len() <= 63 && text.bytes().all(is_allowed);
        if !self.find(project, id)?.kind.can_have_labels() || !is_valid(label) || !value.is_none_or(is_valid) {
            return Err(Failure::violation("bad-label", format!("{id} cannot have the label {label}={value:?}")));
        }
        let labels = &mut self.entry(id).thing.labels;
        let before = match value {
            Some(value) => labels.insert(label.into(), value.into()),
            None => labels.remove(label),
        };
        self.core.journal.record(self.key(id), Change::Tagged { key: label.into(), before });
        Ok(())
    }
}

impl Simulated for World {
    type Service = ();
    type Caller = ();
    type Request = Request;
    type Reply = Vec<Thing>;

    fn core(&self) -> &Core<World> {
        &self.core
    }

    fn core_mut(&mut self) -> &mut Core<World> {
        &mut self.core
    }

    fn round_trip(&self, _request: &Request) -> Duration {
        Duration::from_millis(200)
    }

    fn receive(&mut self, request: &mut Request) -> CallOf<World> {
        let (action, resource) = match &request.action {
            Action::LogIn => ("log-in".to_owned(), None),
            Action::List(kind, _) => (format!("list-{kind:?}").to_lowercase(), None),
            Action::Get(id) => ("get".to_owned(), Some(id.clone())),
            Action::Delete(id) => ("delete".to_owned(), Some(id.clone())),
            Action::Label { id, .. } => ("label".to_owned(), Some(id.clone())),
        };
        Call {
            account: request.project.clone(),
            resources: Vec::from_iter(resource),
            write: matches!(request.action, Action::Delete(_) | Action::Label { .. }),
            ..Call::new((), (), action)
        }
    }

    fn charges(&self, request: &Request) -> Vec<Charge> {
        vec![Charge { limit: request.project.clone(), rate: Rate::new(30.0, 20.0), tokens: 1 }]
    }

    fn authorize(&self, call: &CallOf<World>) -> Result<(), Failure> {
        let resource = call.resources.first().map_or("*", String::as_str);
        let is_denied = self.core.injector.faults().denies(&call.action, &call.region, resource);
        if is_denied || !PROJECTS.contains(&call.account.as_str()) {
            return Err(Failure::new("denied", format!("{} is denied in {}", call.action, call.account)).status(403));
        }
        Ok(())
    }

    fn perform(&mut self, Request { project, action }: &Request) -> Result<Vec<Thing>, Failure> {
        match action {
            Action::LogIn => {}
            Action::List(kind, region) => {
                let is_wanted = |thing: &&Thing| thing.kind == *kind && thing.region == *region;
                return Ok(self.existing(project).filter(is_wanted).cloned().collect());
            }
            Action::Get(id) => return Ok(vec![self.find(project, id)?.clone()]),
            Action::Delete(id) => self.delete(project, id)?,
            Action::Label { id, key, value } => self.label(project, id, key, value.as_deref())?,
        }
        Ok(Vec::new())
    }

    fn throttling((): ()) -> Failure {
        Failure::new("slow-down", "too many calls").status(429)
    }

    fn server_error((): ()) -> Failure {
        Failure::new("broken", "the service has failed").status(500)
    }
}

impl Audited for World {
    type Kind = Kind;
    type Cluster = Cluster;

    const OWN_TAG_PREFIX: &'static str = "tagsweep-";
    const REAPING_TAG: &'static str = "tagsweep-reaping";

    fn owner(cluster: &Cluster) -> Owner {
        cluster.owner
    }

    fn facts(&self) -> Vec<Facts<'_>> {
        let facts = self.entries.iter().map(|Entry { thing, owner, is_kept }| Facts {
            owner: *owner,
            parent: None,
            tags: &thing.labels,
            exists: thing.state != State::Gone,
            is_alive: thing.state == State::Live,
            is_kept: *is_kept,
            is_machine: thing.kind == Kind::Server,
            is_detail: false,
        });
        facts.collect()
    }

    fn item(&self, key: Key) -> Item<Kind> {
        let thing = &self.entries[key].thing;
        Item { kind: thing.kind, id: thing.id.clone(), name: thing.name.clone(), note: String::new() }
    }

    fn shared_tags(&self) -> &BTreeMap<(Key, String), Owner> {
        &self.shared_labels
    }

    /// A survivor needs all that it holds.
    fn needs(&self, going: &[bool], present: &[bool]) -> Needs {
        let count = self.entries.len();
        let survives = |&key: &Key| present[key] && (!going[key] || self.entries[key].is_kept);
        let held_by = |key: Key| self.entries[key].thing.holds().map(|id| self.key(id)).collect();
        let must_stay = common::reachable(count, (0..count).filter(survives).collect(), held_by);

        // A firewall has no label, so it is proved only by a folder that nobody else uses.
        let is_in_a_folder_that_stays = |thing: &Thing| thing.within.as_ref().is_some_and(|id| must_stay[self.key(id)]);
        let may_be_unproved = |thing: &Thing| thing.kind == Kind::Firewall && is_in_a_folder_that_stays(thing);
        let staying = (0..count).filter(|&key| must_stay[key] || may_be_unproved(&self.entries[key].thing));
        Needs { may_stay: common::reachable(count, staying.collect(), held_by), must_stay }
    }
}
