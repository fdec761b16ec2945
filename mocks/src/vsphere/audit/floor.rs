//! A lower bound on the time that a destroy takes, from the vCenter's own waits.

use std::time::Duration;

use crate::common::Key;
use crate::vsphere::gate::{LOGIN_TRIP, REST_TRIP, SOAP_TRIP};
use crate::vsphere::world::wait;
use crate::vsphere::{Cluster, Kind, World};

/// Works out, in unscaled time after the first listing, when each resource can be gone at the earliest.
struct Schedule<'w> {
    world: &'w World,
    /// For each key, whether it can go.
    going: Vec<bool>,
}

impl Schedule<'_> {
    fn gone_at(&self, key: Key) -> Duration {
        let (world, it) = (self.world, &self.world[key]);
        match it.kind {
            Kind::Machine | Kind::Template => {
                let must_detach = it.disks().any(|disk| !self.going[disk] && !world[disk].volume.outlives_vm);
                wait::POWER_OFF * u32::from(it.vm.is_on) + wait::RECONFIGURE * u32::from(must_detach) + wait::DESTROY_VM
            }
            Kind::Volume | Kind::Disk => match world.holder(key) {
                Some(vm) if !it.volume.outlives_vm => self.gone_at(vm),
                holder => self.last(holder) + wait::DELETE_VOLUME,
            },
            Kind::Folder => self.last(world.children(key)) + wait::DESTROY_FOLDER,
            Kind::Policy => self.last(world.select(|volume| volume.uses == Some(key))) + SOAP_TRIP,
            Kind::VmGroup | Kind::Rule => wait::RECONFIGURE,
            Kind::Category => {
                let earlier =
                    world.select(|other| other.owner == it.owner && !matches!(other.kind, Kind::Category | Kind::Tag));
                self.last(earlier) + REST_TRIP
            }
            _ => Duration::ZERO,
        }
    }

    /// When the last of those that can go is gone.
    fn last(&self, keys: impl IntoIterator<Item = Key>) -> Duration {
        keys.into_iter().filter(|&key| self.going[key]).map(|key| self.gone_at(key)).max().unwrap_or_default()
    }
}

impl World {
    /// A login and one read, and then the longest chain of waits.
    pub fn floor(&self, clusters: &[&Cluster]) -> Duration {
        let is_listed = |owner| clusters.iter().any(|cluster| cluster.owner == owner);
        let is_owned: Vec<bool> = self.all.iter().map(|it| it.owner.is_some_and(is_listed)).collect();
        let exists: Vec<bool> = self.all.iter().map(|it| it.exists()).collect();
        let must_stay = super::needs::of_survivors(self, &is_owned, &exists).must_stay;
        let going = (0..self.all.len()).map(|key| exists[key] && !must_stay[key]).collect();
        let longest = Schedule { world: self, going }.last(0..self.all.len());
        self.core.clock.scaled(LOGIN_TRIP + SOAP_TRIP + longest)
    }
}
