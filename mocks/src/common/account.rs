//! A ready-made account of any platform.

use super::{Sim, Simulated};

/// A filled simulator `S`, with the clusters `C` that are meant to go and those that are not.
#[derive(Clone, Debug)]
pub struct Account<S, C> {
    pub sim: S,
    pub targets: Vec<C>,
    pub others: Vec<C>,
}

impl<W: Simulated, C> Account<Sim<W>, C> {
    /// Adds something to the first target, or next to it.
    pub(crate) fn with(self, add: impl FnOnce(&mut W, &C)) -> Self {
        self.sim.with(|world| add(world, self.target()));
        self
    }

    /// The first cluster that is meant to go.
    pub fn target(&self) -> &C {
        &self.targets[0]
    }

    /// The targets, in the form that an audit and a floor take.
    pub fn going(&self) -> Vec<&C> {
        self.targets.iter().collect()
    }
}
