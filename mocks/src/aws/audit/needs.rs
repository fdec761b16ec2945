//! Which of the clusters' resources must stay, or may, because something that survives uses them.

use std::collections::{HashMap, HashSet};

use crate::aws::{Kind, World};
use crate::common::{Change, Key, Needs, reachable};

/// The links between resources, as they were before any call cut one.
struct Graph<'w> {
    world: &'w World,
    /// For each key, whether it belongs to a cluster that is meant to go.
    going: &'w [bool],
    /// Links that calls have cut, which a survivor needs no less for that.
    cut: HashMap<Key, Vec<Key>>,
}

/// `present` tells what exists or was removed by a call, as opposed to by the test.
pub(super) fn of_survivors(world: &World, going: &[bool], present: &[bool]) -> Needs {
    let graph = Graph::new(world, going);
    let count = world.all.len();
    let mut survivors: Vec<Key> = (0..count).filter(|&key| present[key] && graph.stays_of_itself(key)).collect();
    survivors.extend(graph.untagged_beside_others(&survivors));
    let must_stay = reachable(count, survivors, |key| graph.needs(key));
    let held = (0..count).filter(|&key| must_stay[key] && going[key]).collect();
    let may_stay = reachable(count, held, |key| graph.touches(key));
    Needs { must_stay, may_stay }
}

impl<'w> Graph<'w> {
    fn new(world: &'w World, going: &'w [bool]) -> Self {
        let mut cut: HashMap<Key, Vec<Key>> = HashMap::new();
        for (key, change) in world.core.journal.changes() {
            if let Change::Unlinked(to) = change {
                cut.entry(*key).or_default().push(*to);
            }
        }
        Self { world, going, cut }
    }

    /// Whether it stays of its own right, and so keeps what it uses.
    fn stays_of_itself(&self, key: Key) -> bool {
        use Kind::*;
        let it = &self.world[key];
        if self.going[key] {
            return it.is.kept || (it.is_alive() && (it.is_protected() || it.kind == Other));
        }
        matches!(it.kind, Instance | Interface | Volume | Image | Vpc | VpnGateway | MountTarget | InstanceProfile)
            || matches!(it.kind, ClassicLoadBalancer | LoadBalancer | NatGateway)
            || matches!(it.kind, Database | DatabaseCluster | Distribution | Snapshot | FileSystem)
            || matches!(it.kind, Secret | Parameter | LogGroup)
    }

    /// The untagged network resources of each VPC in which somebody else's interface survives.
    fn untagged_beside_others(&self, survivors: &[Key]) -> Vec<Key> {
        let world = self.world;
        let interfaces = survivors.iter().filter(|&&key| !self.going[key] && world[key].kind == Kind::Interface);
        let linked = interfaces.flat_map(|&key| world[key].links.iter().copied());
        let vpcs: HashSet<Key> = linked.filter(|&to| world[to].kind == Kind::Vpc).collect();
        let is_in_such_a_vpc = |key: Key| world[key].links.iter().any(|to| vpcs.contains(to));
        (0..world.all.len()).filter(|&key| world[key].is.contained && is_in_such_a_vpc(key)).collect()
    }

    fn links(&self, key: Key) -> impl Iterator<Item = Key> {
        self.world[key].links.iter().chain(self.cut.get(&key).into_iter().flatten()).copied()
    }

    /// What stops working without it, or cannot be taken from it.
    fn needs(&self, key: Key) -> Vec<Key> {
        use Kind::*;
        // The type, and not the kind of that name.
        use crate::common::Key;
        let world = self.world;
        let is_needed =
            |&to: &Key| !matches!(world[to].kind, KeyPair | SpotRequest | AutoScalingGroup | LaunchTemplate | Queue);
        // A rule that refers to a group that goes, or a route to an endpoint that goes, has to go first.
        let is_in_the_way = |child: Key| {
            let is_gateway =
                |to: Key| matches!(world[to].kind, InternetGateway | NatGateway | EgressOnlyGateway | CarrierGateway);
            matches!(world[child].kind, Rule | Route)
                && world[child].links.iter().any(|&to| to != key && self.going[to] && !is_gateway(to))
        };
        let children = world[key].children.iter().copied().filter(|&child| !is_in_the_way(child));
        let is_its_bucket = |&other: &Key| world[other].kind == Bucket && world[other].owner == world[key].owner;
        let is_the_clusters_machine = world[key].kind == Instance && self.going[key];
        let buckets = is_the_clusters_machine.then(|| world.members(world[key].place, 0).filter(is_its_bucket));
        // RDS lets the instances of a protected cluster be deleted, which leaves it unable to serve.
        let is_protected_cluster = world[key].kind == DatabaseCluster && world[key].is_protected();
        let members = is_protected_cluster.then(|| world.members(world[key].place, 0));
        let members = members.into_iter().flatten().filter(|&member| world[member].links.contains(&key));
        self.links(key).filter(is_needed).chain(children).chain(buckets.into_iter().flatten()).chain(members).collect()
    }

    /// What a careful destroyer might keep along with it.
    fn touches(&self, key: Key) -> Vec<Key> {
        use Kind::*;
        let it = &self.world[key];
        if !self.going[key] {
            return Vec::new();
        }
        let is_group = matches!(it.kind, AutoScalingGroup | DatabaseCluster);
        let users = it.users.iter().filter(|user| matches!(user.0, Rule | Record | InternetGateway) || is_group);
        let zone = it.parent.filter(|_| it.kind == Record);
        self.links(key).chain(it.children.iter().copied()).chain(users.map(|user| user.1)).chain(zone).collect()
    }
}
