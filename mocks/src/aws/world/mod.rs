//! The state of every simulated account: resources, the indexes over them, and timers.

mod contents;
mod edit;
mod lifecycle;
mod resource;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Index, IndexMut};
use std::time::Duration;

use jiff::Timestamp;

pub(crate) use contents::{Contents, RecordOrder, Version, record_order};
pub(crate) use lifecycle::EndedBy;
pub use resource::Protection;
pub(crate) use resource::{Resource, State, Traits};

use crate::aws::build::Controllers;
use crate::aws::gate::Session;
use crate::aws::partition::Partition;
use crate::aws::{Config, Faults, Kind};
use crate::common::Core;
pub(crate) use crate::common::{Change, Key, Owner, Tags};

/// An account in a region. Global resources live in the region that their service signs in.
pub(crate) type Place = usize;

/// What a [`Place`] stands for.
pub(crate) struct Location {
    pub account: String,
    pub region: String,
    pub partition: &'static Partition,
    /// Everything that was ever here, in key order.
    pub members: Vec<Key>,
}

/// Everything in the simulated cloud. Changes made through its methods are the test's own, and no audit counts them.
pub struct World {
    pub(crate) config: Config,
    pub(crate) core: Core<World>,
    /// The access keys that STS has handed out.
    pub(crate) sessions: HashMap<String, Session>,
    /// Whom STS names as the caller, in place of the access key's IAM user.
    pub caller_arn: Option<String>,
    pub(crate) places: Vec<Location>,
    /// Every resource that ever existed, by its key. Keys also serve as paging tokens.
    pub(crate) all: Vec<Resource>,
    pub(crate) buckets: HashMap<Key, Contents>,
    pub(crate) records: BTreeMap<(Key, RecordOrder), Key>,
    /// Each `shared` tag, with the cluster that put it there.
    pub(crate) shares: BTreeMap<(Key, String), Owner>,
    /// One entry for each owner.
    pub(crate) controllers: Vec<Option<Controllers>>,
    pub(crate) ids: fastrand::Rng,
    listed: BTreeMap<(Place, Kind), BTreeSet<Key>>,
    by_id: HashMap<String, Key>,
    by_name: HashMap<(Place, Kind, String), Key>,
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

impl World {
    pub(crate) fn new(config: Config) -> Self {
        Self {
            core: Core::new(config.scale),
            config,
            sessions: HashMap::new(),
            caller_arn: None,
            places: Vec::new(),
            all: Vec::new(),
            buckets: HashMap::new(),
            records: BTreeMap::new(),
            shares: BTreeMap::new(),
            controllers: Vec::new(),
            ids: fastrand::Rng::with_seed(1),
            listed: BTreeMap::new(),
            by_id: HashMap::new(),
            by_name: HashMap::new(),
        }
    }

    /// The wall clock at construction, plus the simulated time since.
    pub fn now(&self) -> Timestamp {
        self.core.clock.now()
    }

    /// Changes the world after `delay`, which is scaled like every other wait.
    pub fn after(&mut self, delay: Duration, change: impl FnOnce(&mut World) + Send + 'static) {
        self.core.clock.after(delay, change);
    }

    pub(crate) fn scaled(&self, duration: Duration) -> Duration {
        self.core.clock.scaled(duration)
    }

    pub fn set_faults(&mut self, faults: Faults) {
        self.core.injector.set(faults);
    }

    pub(crate) fn faults(&self) -> &Faults {
        self.core.injector.faults()
    }

    pub(crate) fn place(&mut self, account: &str, region: &str) -> Place {
        self.places.iter().position(|place| place.account == account && place.region == region).unwrap_or_else(|| {
            let partition = Partition::of(region);
            self.places.push(Location { account: account.into(), region: region.into(), partition, members: vec![] });
            self.places.len() - 1
        })
    }

    pub(crate) fn location(&self, key: Key) -> &Location {
        &self.places[self[key].place]
    }

    pub(crate) fn insert(&mut self, resource: Resource) -> Key {
        let key = self.all.len();
        self.listed.entry((resource.place, resource.kind)).or_default().insert(key);
        self.places[resource.place].members.push(key);
        // A bucket may be named after another resource's id, which it does not take over.
        if resource.kind != Kind::Bucket || self.lookup(&resource.id).is_none_or(|old| self[old].kind == Kind::Bucket) {
            self.by_id.insert(resource.id.clone(), key);
        }
        if resource.kind.has_unique_name() {
            self.by_name.insert((resource.place, resource.kind, resource.name.clone()), key);
        }
        self.all.push(resource);
        key
    }

    fn unlist(&mut self, key: Key) {
        self.listed.entry((self[key].place, self[key].kind)).or_default().remove(&key);
    }

    pub(crate) fn link(&mut self, from: Key, to: Key) {
        let kind = self[from].kind;
        if self[to].users.insert((kind, from)) {
            self[from].links.push(to);
        }
    }

    pub(crate) fn adopt(&mut self, parent: Key, child: Key) {
        self[child].parent = Some(parent);
        self[parent].children.push(child);
    }

    /// The newest resource that ever had this id.
    pub(crate) fn lookup(&self, id: &str) -> Option<Key> {
        self.by_id.get(id).copied()
    }

    /// Finds what its service still lists, by id or by unique name.
    pub(crate) fn find(&self, place: Place, kind: Kind, id: &str) -> Option<Key> {
        let key = self.lookup(id).filter(|&key| self[key].kind == kind);
        let key = key.or_else(|| self.by_name.get(&(place, kind, id.into())).copied())?;
        self.listed.get(&(place, kind))?.contains(&key).then_some(key)
    }

    /// What its service still lists, from the key `start` on.
    pub(crate) fn list(&self, place: Place, kind: Kind, start: Key) -> impl Iterator<Item = Key> {
        self.listed.get(&(place, kind)).into_iter().flat_map(move |keys| keys.range(start..)).copied()
    }

    /// Everything that was ever in a place, from the key `start` on.
    pub(crate) fn members(&self, place: Place, start: Key) -> impl Iterator<Item = Key> {
        let members = &self.places[place].members;
        members[members.partition_point(|&key| key < start)..].iter().copied()
    }

    /// The existing resources of a kind that `key` uses.
    pub(crate) fn used(&self, key: Key, kind: Kind) -> impl Iterator<Item = Key> {
        self[key].links.iter().copied().filter(move |&to| self[to].kind == kind && self[to].exists())
    }

    pub(crate) fn used_ids(&self, key: Key, kind: Kind) -> impl Iterator<Item = &str> {
        self.used(key, kind).map(|to| self[to].id.as_str())
    }

    pub(crate) fn users(&self, key: Key, kind: Kind) -> impl Iterator<Item = Key> {
        self[key].users.range((kind, 0)..=(kind, Key::MAX)).map(|user| user.1)
    }

    pub(crate) fn children(&self, key: Key, kind: Kind) -> impl Iterator<Item = Key> {
        self[key].children.iter().copied().filter(move |&child| self[child].kind == kind && self[child].exists())
    }

    /// What keeps `key` from being deleted. Its own parts, such as a rule that refers to its own group, do not.
    pub(crate) fn blockers(&self, key: Key) -> impl Iterator<Item = Key> {
        let users = self[key].kind.blocked_by().iter().flat_map(move |&kind| self.users(key, kind));
        users.filter(move |&user| self[user].parent != Some(key))
    }

    pub(crate) fn is_blocked(&self, key: Key) -> bool {
        self.blockers(key).next().is_some()
    }

    /// The interfaces in a VPC that have a public address, and so hold its internet gateway.
    pub(crate) fn public_interfaces(&self, vpc: Key) -> impl Iterator<Item = Key> {
        self.users(vpc, Kind::Interface)
            .filter(|&interface| self[interface].is.public || self.used(interface, Kind::Address).next().is_some())
    }

    pub(crate) fn arn(&self, key: Key) -> String {
        let Resource { kind, id, .. } = &self[key];
        let Location { account, region, partition, .. } = self.location(key);
        let tail = match (kind, kind.ec2_names()) {
            (Kind::Image | Kind::Snapshot, Some((_, name))) => format!("ec2:{region}::{name}/{id}"),
            (_, Some((_, name))) => format!("ec2:{region}:{account}:{name}/{id}"),
            (Kind::FileSystem, _) => {
                format!("elasticfilesystem:{region}:{account}:file-system/{id}")
            }
            (Kind::AccessPoint, _) => {
                format!("elasticfilesystem:{region}:{account}:access-point/{id}")
            }
            (Kind::Bucket, _) => format!("s3:::{id}"),
            (Kind::Zone, _) => format!("route53:::hostedzone/{id}"),
            _ => return id.clone(),
        };
        format!("arn:{}:{tail}", partition.name)
    }
}
