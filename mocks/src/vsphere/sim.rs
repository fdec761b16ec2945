//! What the handle on the simulated vCenters adds to that of any platform.

use std::time::Duration;

use crate::vsphere::{Cluster, ClusterSpec, Sim, World};

impl Sim {
    /// Two vCenters with no cluster. `scale` multiplies every wait; at 0 all is instant.
    pub fn new(scale: f64) -> Self {
        Self::of(World::new(scale))
    }

    pub fn add_cluster(&self, spec: &ClusterSpec) -> Cluster {
        self.with(|world| world.add_cluster(spec))
    }

    pub fn is_alive(&self, id: &str) -> bool {
        self.with(|world| world.is_alive(id))
    }

    /// The least time in which any client could destroy these clusters. Ask before the run.
    pub fn floor(&self, going: &[&Cluster]) -> Duration {
        self.with(|world| world.floor(going))
    }
}
