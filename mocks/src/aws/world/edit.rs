//! What a test can ask about, and do to, one resource. An unknown id is a mistake in the test, and panics.

use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;

use super::{EndedBy, Key, Protection, Tags, Version, World};
use crate::aws::{Cluster, Kind};

impl World {
    pub(crate) fn key(&self, id: &str) -> Key {
        self.lookup(id).unwrap_or_else(|| panic!("the simulator has never had a resource {id}"))
    }

    /// Whether it exists and no delete of it has been accepted.
    pub fn is_alive(&self, id: &str) -> bool {
        self.lookup(id).is_some_and(|key| self[key].is_alive())
    }

    pub fn tags(&self, id: &str) -> Tags {
        self[self.key(id)].tags.clone()
    }

    /// The ids of a cluster's living resources of one kind, oldest first.
    pub fn owned(&self, cluster: &Cluster, kind: Kind) -> Vec<String> {
        let owned = self.all.iter().filter(|it| it.kind == kind && it.owner == Some(cluster.owner) && it.is_alive());
        owned.map(|resource| resource.id.clone()).collect()
    }

    /// The ids of the existing resources of one kind that `id` uses, such as an instance's volumes.
    pub fn used_by(&self, id: &str, kind: Kind) -> Vec<String> {
        self.used_ids(self.key(id), kind).map(String::from).collect()
    }

    /// Makes one resource use another: attaches a volume, a group or a policy, for example.
    pub fn attach(&mut self, user: &str, used: &str) {
        self.link(self.key(user), self.key(used));
    }

    /// Sets a tag. Whose the resource is does not change: see [`World::set_owner`].
    pub fn set_tag(&mut self, id: &str, tag: &str, value: &str) {
        let key = self.key(id);
        self[key].tag(tag, value);
    }

    /// Moves every date into the past, those in tags too. To a program that reads the real clock, that time has passed.
    pub fn make_older(&mut self, by: Duration) {
        let shifted = |text: &str| text.parse::<Timestamp>().map_or(text.to_owned(), |time| (time - by).to_string());
        for resource in &mut self.all {
            resource.created -= by;
            resource.fields.iter_mut().for_each(|(_, value)| *value = shifted(value));
            for value in resource.tags.values_mut() {
                let words = value.split(' ').map(|word| word.split('=').map(shifted).collect::<Vec<_>>().join("="));
                *value = words.collect::<Vec<_>>().join(" ");
            }
        }
    }

    pub fn remove_tag(&mut self, id: &str, tag: &str) {
        let key = self.key(id);
        self[key].tags.remove(tag);
    }

    /// Tells the audit whose a resource is. With `None` it is nobody's, and must stay.
    pub fn set_owner(&mut self, id: &str, cluster: Option<&Cluster>) {
        let mut pending = vec![self.key(id)];
        while let Some(key) = pending.pop() {
            self[key].owner = cluster.map(|cluster| cluster.owner);
            pending.extend(&self[key].children);
            pending.extend(self[key].links.iter().filter(|&&to| self[to].is.goes_with_holder));
        }
    }

    /// Gives a resource the cluster's `shared` tag, which must go when that cluster does.
    pub fn share(&mut self, id: &str, cluster: &Cluster) {
        let tag = cluster.tag_key();
        self.set_tag(id, &tag, "shared");
        self.shares.insert((self.key(id), tag), cluster.owner);
    }

    /// Tags it `tagsweep/keep`, and tells the audit that it must stay, with all that it needs.
    pub fn keep(&mut self, id: &str) {
        let key = self.key(id);
        self[key].tag("tagsweep/keep", "true").is.kept = true;
    }

    /// Tells the audit that it must stay, with all that it needs, although no tag says so.
    pub fn expect_to_stay(&mut self, id: &str) {
        let key = self.key(id);
        self[key].is.kept = true;
    }

    /// Gives an instance's first interface at most one address of each sort: private, public and IPv6.
    pub fn set_addresses(&mut self, instance: &str, addresses: &[&str]) {
        let interface = self.used(self.key(instance), Kind::Interface).next().expect("an instance has an interface");
        let interface = &mut self[interface];
        for address in addresses {
            let field = match address.parse().expect("an IP address") {
                IpAddr::V4(address) if address.is_private() => "privateIpAddress",
                IpAddr::V4(_) => "publicIp",
                IpAddr::V6(_) => "ipv6Address",
            };
            interface.set(field, address).is.public |= field == "publicIp";
        }
    }

    /// Sets a value that its service reports, under its name on the wire, such as a volume's `snapshotId`.
    pub fn set_field(&mut self, id: &str, name: &'static str, value: &str) {
        let key = self.key(id);
        self[key].set(name, value);
    }

    /// Ends a resource at once, but leaves its interfaces behind for good, as AWS sometimes does.
    pub fn remove_leaving_interfaces(&mut self, id: &str) {
        for interface in self.used(self.key(id), Kind::Interface).collect::<Vec<_>>() {
            self[interface].is.goes_with_holder = false;
        }
        self.remove(id);
    }

    pub fn protect(&mut self, id: &str, protection: Protection) {
        let key = self.key(id);
        self[key].is.protections.push(protection);
        if self[key].kind == Kind::Bucket {
            self.contents(key).versions.insert(("audit/locked.log".into(), 1), Version::Locked);
        }
    }

    /// Removes a resource at once, with all that goes with it, whatever still uses it.
    pub fn remove(&mut self, id: &str) {
        self.end(self.key(id), EndedBy::Setup);
    }
}
