//! The changes that calls make, each written to the journal, and what follows from a delete.

use std::time::Duration;

use super::{Change, Key, Protection, State, World};
use crate::aws::Kind;

/// What ended a resource. Only what a client's call has caused is written to the journal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EndedBy {
    Call,
    /// A test, or the builder of an account.
    Setup,
}

impl World {
    /// Accepts a delete. The caller has checked that nothing blocks it.
    pub(crate) fn delete(&mut self, key: Key) {
        if self[key].is_alive() {
            self.core.journal.record(key, Change::Deleted);
            self.end_after(key, self.delete_wait(key), EndedBy::Call);
            self.provoke_replacement(key);
        }
    }

    /// Schedules the delete of a key or a secret, which counts as gone from now on.
    pub(crate) fn schedule_delete(&mut self, key: Key, days: usize) {
        let date = self.now() + Duration::from_secs(days as u64 * 24 * 3600);
        self[key].set("DeletionDate", date.as_second()).is.recoverable = true;
        self.delete(key);
    }

    pub(crate) fn delete_wait(&self, key: Key) -> Duration {
        let waits = &self.config.waits;
        match self[key].kind {
            Kind::Instance | Kind::AutoScalingGroup => waits.instance,
            Kind::Volume => waits.volume,
            Kind::NatGateway => waits.nat_gateway,
            Kind::Endpoint if self[key].field("vpcEndpointType") != "Gateway" => waits.interface_endpoint,
            Kind::TransitAttachment => waits.transit_attachment,
            Kind::MountTarget => waits.mount_target,
            Kind::FileSystem => waits.file_system,
            Kind::Queue => waits.queue,
            Kind::Database | Kind::DatabaseCluster => waits.database,
            _ => Duration::ZERO,
        }
    }

    /// How long a dependant outlives the holder that it goes with.
    pub(crate) fn linger(&self, holder: Key, dependant: Key) -> Duration {
        match (self[holder].kind, self[dependant].kind) {
            (_, Kind::Listener) => self.config.waits.listeners,
            (Kind::LoadBalancer | Kind::ClassicLoadBalancer, _) => self.config.waits.balancer_interfaces,
            _ => Duration::ZERO,
        }
    }

    fn end_after(&mut self, key: Key, wait: Duration, ended_by: EndedBy) {
        if wait.is_zero() {
            self.end(key, ended_by);
        } else {
            self[key].is.state = State::Deleting;
            self.after(wait, move |world| world.end(key, ended_by));
        }
    }

    /// Ends a resource now, and starts the end of all that goes with it.
    pub(crate) fn end(&mut self, key: Key, ended_by: EndedBy) {
        if !self[key].exists() {
            return;
        }
        let kind = self[key].kind;
        self[key].is.state = State::Dead(self.core.clock.elapsed());
        if kind.is_listed_when_dead() {
            self.after(self.config.waits.dead_listed, move |world| world.unlist(key));
        } else if !self[key].is.recoverable {
            self.unlist(key);
        }
        if let (Kind::Record, Some(zone)) = (kind, self[key].parent) {
            self.records.remove(&(zone, self[key].record_order()));
        }
        let mut dependants = self[key].children.clone();
        dependants.extend(self.users(key, Kind::FlowLog));
        for to in self[key].links.clone() {
            self[to].users.remove(&(kind, key));
            dependants.extend(self[to].is.goes_with_holder.then_some(to));
        }
        for dependant in dependants {
            if self[dependant].is_alive() {
                if ended_by == EndedBy::Call {
                    self.core.journal.record(dependant, Change::Vanished);
                }
                self.end_after(dependant, self.linger(key, dependant), ended_by);
            }
        }
    }

    /// Detaches or disassociates, and tells whether there was such a link.
    pub(crate) fn unlink(&mut self, from: Key, to: Key) -> bool {
        let kind = self[from].kind;
        let linked = self[to].users.remove(&(kind, from));
        if linked {
            self[from].links.retain(|&link| link != to);
            self.core.journal.record(from, Change::Unlinked(to));
        }
        linked
    }

    /// Sets a tag, or removes it when there is no value.
    pub(crate) fn write_tag(&mut self, key: Key, tag: &str, value: Option<&str>) {
        if self[key].tags.get(tag).map(String::as_str) == value {
            return;
        }
        let (now, lag) = (self.core.clock.elapsed(), self.scaled(self.faults().index_lag));
        let resource = &mut self[key];
        if resource.stale_tags.as_ref().is_none_or(|stale| stale.0 <= now) {
            resource.stale_tags = Some((now + lag, resource.tags.clone()));
        }
        let before = match value {
            Some(value) => resource.tags.insert(tag.into(), value.into()),
            None => resource.tags.remove(tag),
        };
        self.core.journal.record(key, Change::Tagged { key: tag.into(), before });
    }

    pub(crate) fn write_protection(&mut self, key: Key, protection: Protection, on: bool) {
        let protections = &mut self[key].is.protections;
        if protections.contains(&protection) != on {
            protections.retain(|&other| other != protection);
            protections.extend(on.then_some(protection));
            self.core.journal.record(key, Change::Altered("its protection"));
        }
    }
}
