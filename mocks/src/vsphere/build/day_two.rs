//! What a cluster makes after its install. Each method returns the ID of what it adds.

use std::time::Duration;

use crate::vsphere::{Cluster, World};

impl World {
    /// A volume that no VM holds.
    pub fn add_volume(&mut self, cluster: &Cluster) -> String {
        self.builder(cluster).volume(None)
    }

    pub fn add_worker(&mut self, cluster: &Cluster) -> String {
        self.builder(cluster).worker(0)
    }

    /// Adds a volume after `delay`, if one of the cluster's masters still runs.
    pub fn add_volume_later(&mut self, cluster: &Cluster, delay: Duration) {
        self.while_running(cluster, delay, World::add_volume);
    }

    /// Adds a worker after `delay`, if one of the cluster's masters still runs.
    pub fn add_worker_later(&mut self, cluster: &Cluster, delay: Duration) {
        self.while_running(cluster, delay, World::add_worker);
    }

    fn while_running(&mut self, cluster: &Cluster, delay: Duration, add: fn(&mut World, &Cluster) -> String) {
        let cluster = cluster.clone();
        self.core.clock.after(delay, move |world| {
            if cluster.masters.iter().any(|master| world.is_alive(master) && world.is_powered_on(master)) {
                add(world, &cluster);
            }
        });
    }
}
