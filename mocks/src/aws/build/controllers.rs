//! What fights back: a cluster's controllers, Auto Scaling groups and persistent spot requests.

use super::Builder;
use crate::aws::world::Key;
use crate::aws::{Kind, World};

/// Without a limit, a cluster whose master is protected would be remade for ever.
const REPLACEMENTS_OF_EACH_KIND: usize = 3;

/// A running cluster's controllers, which replace what is deleted while a master exists.
pub(crate) struct Controllers {
    masters: Vec<Key>,
    remade: Vec<Kind>,
}

impl Controllers {
    pub(super) fn new(masters: Vec<Key>) -> Self {
        Self { masters, remade: Vec::new() }
    }
}

impl World {
    /// Called when a delete is accepted. Whether anything is left to react is decided after the delay.
    pub(crate) fn provoke_replacement(&mut self, key: Key) {
        if matches!(self[key].kind, Kind::Instance | Kind::Volume | Kind::ClassicLoadBalancer | Kind::Bucket) {
            self.after(self.config.waits.replacement, move |world| world.replace(key));
        }
    }

    fn replace(&mut self, old: Key) {
        let is_kept_up = |to: &Key| matches!(self[*to].kind, Kind::AutoScalingGroup | Kind::SpotRequest);
        let links = self[old].links.iter().copied();
        let links: Vec<Key> = links.filter(|&to| !matches!(self[to].kind, Kind::Volume | Kind::Interface)).collect();
        let has_launcher = links.iter().any(is_kept_up);
        if !links.iter().all(|&to| self[to].is_alive()) || !(has_launcher || self.controller_acts(old)) {
            return;
        }
        let (kind, name) = (self[old].kind, self[old].name.clone());
        let (owner, tags) = (self[old].owner, self[old].tags.clone());
        let mut builder = Builder { owner, tags, ..self.builder_beside(old) };
        match kind {
            Kind::Instance => builder.instance(&name, &links),
            Kind::ClassicLoadBalancer => builder.classic_balancer(&links),
            Kind::Bucket => builder.untagged().bucket(&name, ["docker/registry/v2/probe".into()]),
            _ => builder.add(kind, &name, &[]),
        };
    }

    /// Controllers work until the last master has finished shutting down.
    fn controller_acts(&mut self, old: Key) -> bool {
        let resource = &self.all[old];
        let Some(Some(controllers)) = resource.owner.map(|owner| &mut self.controllers[owner]) else {
            return false;
        };
        let acts = controllers.masters.iter().any(|&master| self.all[master].exists())
            && !controllers.masters.contains(&old)
            && !resource.is.contained
            && controllers.remade.iter().filter(|&&kind| kind == resource.kind).count() < REPLACEMENTS_OF_EACH_KIND;
        controllers.remade.extend(acts.then_some(resource.kind));
        acts
    }
}
