//! Everything in the simulated vCenters.

mod edit;
mod lifecycle;
mod marks;
mod resource;
mod sessions;
mod tasks;

use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::time::Duration;

pub(super) use marks::{Field, KEEP};
pub(super) use resource::{OWN_DISK, Resource, State};
pub(super) use sessions::{Api, Session, View};
pub(super) use tasks::{Task, wait};

use crate::common::{Core, Key, random_uuid};
use crate::vsphere::{Kind, VCENTERS};

/// The ID of each vCenter's root folder.
pub(super) const ROOT_FOLDER: &str = "group-d1";

/// Two simulated vCenters. What a test changes through its methods is not counted by an audit.
pub struct World {
    pub(super) core: Core<World>,
    /// All that ever existed, by its key.
    pub(super) all: Vec<Resource>,
    by_id: HashMap<String, Key>,
    /// The last number in an ID of each vCenter. They count alike, so their IDs clash.
    numbers: HashMap<&'static str, usize>,
    pub(super) sessions: Vec<Session>,
    pub(super) failed_logins: usize,
    pub(super) tasks: Vec<Task>,
    most_tasks_at_once: usize,
    pub(super) fields: Vec<Field>,
    pub(super) page_size: usize,
    /// Whether tags still list objects that are gone.
    pub(super) has_stale_associations: bool,
    /// How long CNS lists a volume whose disk has gone with a VM.
    volume_lag: Duration,
    /// How many clusters have been built.
    pub(super) owners: usize,
    /// Draws the random parts of names, the same in every world.
    pub(super) names: fastrand::Rng,
}

impl World {
    /// Two vCenters with one datacenter each. `scale` multiplies every wait.
    pub fn new(scale: f64) -> Self {
        let mut world = Self {
            core: Core::new(scale),
            all: Vec::new(),
            by_id: HashMap::new(),
            numbers: HashMap::new(),
            sessions: Vec::new(),
            failed_logins: 0,
            tasks: Vec::new(),
            most_tasks_at_once: 0,
            fields: Vec::new(),
            page_size: 100,
            has_stale_associations: false,
            volume_lag: Duration::ZERO,
            owners: 0,
            names: fastrand::Rng::with_seed(1),
        };
        VCENTERS.into_iter().for_each(|vcenter| world.set_up(vcenter));
        world
    }

    /// Whether the resource exists, and no delete of it is under way.
    pub fn is_alive(&self, id: &str) -> bool {
        self.by_id.get(id).is_some_and(|&key| self[key].is_alive())
    }

    /// The resource that a test names, which may be gone.
    pub(super) fn key(&self, id: &str) -> Key {
        *self.by_id.get(id).unwrap_or_else(|| panic!("there never was a {id}"))
    }

    /// The existing resource whose ID in audits is the vCenter and then this.
    pub(super) fn find(&self, vcenter: &str, path: &str) -> Option<Key> {
        self.by_id.get(&format!("{vcenter}/{path}")).copied().filter(|&key| self[key].exists())
    }

    /// The existing resources that pass a test.
    pub(super) fn select(&self, test: impl Fn(&Resource) -> bool) -> Vec<Key> {
        (0..self.all.len()).filter(|&key| self[key].exists() && test(&self[key])).collect()
    }

    pub(super) fn of_kind(&self, vcenter: &str, kind: Kind) -> Vec<Key> {
        self.select(|it| it.kind == kind && it.vcenter == vcenter)
    }

    pub(super) fn children(&self, parent: Key) -> Vec<Key> {
        self.select(|it| it.parent == Some(parent))
    }

    pub(super) fn is_within(&self, key: Key, ancestor: Key) -> bool {
        self[key].parent.is_some_and(|parent| parent == ancestor || self.is_within(parent, ancestor))
    }

    /// The VM that holds a disk or volume.
    pub(super) fn holder(&self, disk: Key) -> Option<Key> {
        self.select(|it| it.disks().any(|held| held == disk)).pop()
    }

    /// Adds a resource, and gives it its IDs.
    pub(super) fn insert(&mut self, mut it: Resource) -> Key {
        it.wire_id = self.new_wire_id(&it);
        let parent = it.parent.map_or("", |parent| &self[parent].wire_id);
        let Resource { vcenter, wire_id, .. } = &it;
        it.id = match it.kind {
            Kind::Volume => format!("{vcenter}/volume/{wire_id}"),
            Kind::Policy => format!("{vcenter}/policy/{wire_id}"),
            Kind::VmGroup | Kind::HostGroup => format!("{vcenter}/{parent}/group/{wire_id}"),
            Kind::Rule => format!("{vcenter}/{parent}/rule/{wire_id}"),
            _ => format!("{vcenter}/{wire_id}"),
        };
        assert!(!self.is_alive(&it.id), "{} exists already", it.id);
        self.by_id.insert(it.id.clone(), self.all.len());
        self.all.push(it);
        self.all.len() - 1
    }

    fn new_wire_id(&mut self, it: &Resource) -> String {
        let prefix = match it.kind {
            Kind::Machine | Kind::Template => "vm-",
            Kind::Folder if it.parent.is_none() => "group-d",
            Kind::Folder => "group-v",
            Kind::Datacenter => "datacenter-",
            Kind::Datastore => "datastore-",
            Kind::ComputeCluster => "domain-c",
            Kind::Rule => "",
            Kind::Disk => return it.file.clone(),
            Kind::VmGroup | Kind::HostGroup => return it.name.clone(),
            Kind::Volume | Kind::Policy => return self.uuid(),
            Kind::Tag => return format!("urn:vmomi:InventoryServiceTag:{}:GLOBAL", self.uuid()),
            Kind::Category => return format!("urn:vmomi:InventoryServiceCategory:{}:GLOBAL", self.uuid()),
        };
        let number = self.numbers.entry(it.vcenter).or_default();
        *number += 1;
        format!("{prefix}{number}")
    }

    pub(super) fn uuid(&mut self) -> String {
        random_uuid(&mut self.names)
    }
}

impl Index<Key> for World {
    type Output = Resource;

    fn index(&self, key: Key) -> &Resource {
        &self.all[key]
    }
}

impl IndexMut<Key> for World {
    fn index_mut(&mut self, key: Key) -> &mut Resource {
        &mut self.all[key]
    }
}
