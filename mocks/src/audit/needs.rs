//! Which of the doomed resources must stay, or may, because something that survives uses them.

use std::collections::HashMap;

use crate::world::{Change, Key};
use crate::{Kind, World};

pub(super) struct Needs {
    /// Deleting any of these is harm.
    pub must_stay: Vec<bool>,
    /// Leaving any of these is no leak. It includes what must stay.
    pub may_stay: Vec<bool>,
}

struct Graph<'w> {
    world: &'w World,
    doomed: &'w [bool],
    /// Links that calls have cut, which a survivor needs no less for that.
    cut: HashMap<Key, Vec<Key>>,
}

impl Needs {
    /// `present` tells what exists or was removed by a call, as opposed to by the test.
    pub fn of(world: &World, doomed: &[bool], present: &[bool]) -> Self {
        let mut graph = Graph { world, doomed, cut: HashMap::new() };
        for (key, change) in &world.journal {
            if let Change::Unlinked(to) = change {
                graph.cut.entry(*key).or_default().push(*to);
            }
        }
        let keys = || 0..world.all.len();
        let anchors: Vec<Key> = keys().filter(|&key| present[key] && graph.is_anchor(key)).collect();
        let mut has_stranger = vec![false; world.all.len()];
        for &key in anchors.iter().filter(|&&key| !doomed[key] && world[key].kind == Kind::Interface) {
            world[key].links.iter().for_each(|&to| has_stranger[to] = world[to].kind == Kind::Vpc);
        }
        let sheltered =
            keys().filter(|&key| world[key].is.contained && world[key].links.iter().any(|&to| has_stranger[to]));
        let must_stay = graph.closure(anchors.into_iter().chain(sheltered).collect(), |key| graph.needs(key));
        let held = keys().filter(|&key| must_stay[key] && doomed[key]).collect();
        Self { may_stay: graph.closure(held, |key| graph.touches(key)), must_stay }
    }
}

impl Graph<'_> {
    /// Whether it stays of its own right, and so keeps what it uses.
    fn is_anchor(&self, key: Key) -> bool {
        use Kind::*;
        let it = &self.world[key];
        if self.doomed[key] {
            return it.is.kept || (it.is_alive() && (it.is_protected() || it.kind == Other));
        }
        matches!(it.kind, Instance | Interface | Volume | Image | Vpc | VpnGateway | MountTarget | InstanceProfile)
            || matches!(it.kind, ClassicLoadBalancer | LoadBalancer | NatGateway)
    }

    fn closure(&self, mut pending: Vec<Key>, next: impl Fn(Key) -> Vec<Key>) -> Vec<bool> {
        let mut reached = vec![false; self.world.all.len()];
        while let Some(key) = pending.pop() {
            if !std::mem::replace(&mut reached[key], true) {
                pending.extend(next(key));
            }
        }
        reached
    }

    fn links(&self, key: Key) -> impl Iterator<Item = Key> {
        self.world[key].links.iter().chain(self.cut.get(&key).into_iter().flatten()).copied()
    }

    /// What stops working without it, or cannot be taken from it.
    fn needs(&self, key: Key) -> Vec<Key> {
        use Kind::*;
        let world = self.world;
        let is_needed =
            |&to: &Key| !matches!(world[to].kind, KeyPair | SpotRequest | AutoScalingGroup | LaunchTemplate);
        // A rule that cites a doomed group, or a route to a doomed endpoint, has to go before its target can.
        let is_in_the_way = |child: Key| {
            let is_gateway =
                |to: Key| matches!(world[to].kind, InternetGateway | NatGateway | EgressOnlyGateway | CarrierGateway);
            matches!(world[child].kind, Rule | Route)
                && world[child].links.iter().any(|&to| to != key && self.doomed[to] && !is_gateway(to))
        };
        let children = world[key].children.iter().copied().filter(|&child| !is_in_the_way(child));
        let is_its_bucket = |&other: &Key| world[other].kind == Bucket && world[other].owner == world[key].owner;
        let is_the_clusters_machine = world[key].kind == Instance && self.doomed[key];
        let buckets = is_the_clusters_machine.then(|| world.members(world[key].place, 0).filter(is_its_bucket));
        self.links(key).filter(is_needed).chain(children).chain(buckets.into_iter().flatten()).collect()
    }

    /// What a careful destroyer might keep along with it.
    fn touches(&self, key: Key) -> Vec<Key> {
        use Kind::*;
        let it = &self.world[key];
        if !self.doomed[key] {
            return Vec::new();
        }
        let users = it
            .users
            .iter()
            .filter(|user| matches!(user.0, Rule | Record | InternetGateway) || it.kind == AutoScalingGroup);
        let zone = it.parent.filter(|_| it.kind == Record);
        self.links(key).chain(it.children.iter().copied()).chain(users.map(|user| user.1)).chain(zone).collect()
    }
}
