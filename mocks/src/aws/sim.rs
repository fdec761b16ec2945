//! What the handle on a simulated AWS adds to that of any platform.

use std::time::Duration;

use crate::aws::{Cluster, ClusterSpec, Config, Sim, World};

impl Default for Sim {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl Sim {
    /// An AWS with nothing in it.
    pub fn new(config: Config) -> Self {
        Self::of(World::new(config))
    }

    pub fn add_cluster(&self, spec: &ClusterSpec) -> Cluster {
        self.with(|world| world.add_cluster(spec))
    }

    pub fn is_alive(&self, id: &str) -> bool {
        self.with(|world| world.is_alive(id))
    }

    /// The least time in which any client could destroy these clusters. Ask before the run.
    pub fn floor(&self, going: &[&Cluster]) -> Duration {
        self.floor_at(going, 1.0)
    }

    /// The same for a client that keeps to this part of each rate limit.
    pub fn floor_at(&self, going: &[&Cluster], rate_share: f64) -> Duration {
        self.with(|world| world.floor(going, rate_share))
    }
}
