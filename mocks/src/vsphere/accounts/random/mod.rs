//! Small seeded vCenters full of look-alikes, each with exactly what a correct destroy and a correct reap come to.

mod draw;

use fastrand::Rng;

use crate::common::{Ending, Reaped};
use crate::vsphere::{Cluster, ClusterSpec, Faults, Folders, Item, Kind, Sim};

/// What keeps the target from simply being destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Complication {
    /// Somebody's VM is in its folder.
    StrangerInFolder,
    /// Somebody's VM holds one of its volumes.
    HeldVolume,
    /// One of its nodes holds somebody's disk.
    BorrowedDisk,
    KeptVolume,
    VolumesDenied,
    /// Every session ends after the first write.
    SessionsEnd,
}

/// A vCenter that has been drawn, with its faults already set.
#[derive(Clone, Debug)]
pub struct Random {
    sim: Sim,
    target: Cluster,
    others: Vec<Cluster>,
    /// A cluster that was made after the plan.
    late: Option<Cluster>,
    complication: Option<Complication>,
    description: String,
    rng: Rng,
}

pub fn random(seed: u64) -> Random {
    Random::draw(seed)
}

impl Random {
    pub fn draw(seed: u64) -> Random {
        let (sim, mut rng) = (Sim::new(1.0), Rng::with_seed(seed));
        let spec = draw::target(&mut rng);
        let complication = draw::complication(&mut rng).filter(|it| it.fits(&spec));
        let other = draw::relative(&mut rng, &spec);

        let target = sim.add_cluster(&spec);
        let others = Vec::from_iter(other.as_ref().map(|other| sim.add_cluster(other)));
        let extras = sim.with(|world| draw::extras(world, &mut rng, &target));
        if let Some(complication) = complication {
            complication.apply(&sim, &target);
        }
        let is_denied = complication == Some(Complication::VolumesDenied);
        let deny = move |privilege: &str, _: &str, _: &str| is_denied && privilege == "Cns.Searchable";
        sim.set_faults(Faults::transient(seed).denying(deny));

        let description = format!("seed {seed}: {complication:?}; {spec:?}; with {extras:?}; next to {other:?}");
        Random { sim, target, others, late: None, complication, description, rng }
    }

    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// What was drawn, for the message of a failing test.
    pub fn description(&self) -> &str {
        &self.description
    }

    pub fn target(&self) -> &Cluster {
        &self.target
    }

    pub fn complication(&self) -> Option<Complication> {
        self.complication
    }

    /// How a destroy of the target must end.
    pub fn ending(&self) -> Ending {
        match self.complication {
            Some(Complication::StrangerInFolder | Complication::HeldVolume) => Ending::Incomplete,
            Some(Complication::VolumesDenied) => Ending::CouldNotLook,
            _ => Ending::Complete,
        }
    }

    /// Every cluster, and what a reap with `--older-than 24h` must do with it.
    pub fn reaped(&self) -> Vec<(&Cluster, Reaped)> {
        let if_due = |cluster: &Cluster, reaped| match cluster.spec.hours_old {
            _ if self.hides_every_cluster() => Reaped::Unread,
            ..24 => Reaped::Kept,
            _ => reaped,
        };
        let of_target = match self.complication {
            Some(Complication::KeptVolume) => Reaped::Kept,
            _ if self.ending() == Ending::Incomplete => Reaped::Refused,
            _ => Reaped::Destroyed,
        };
        let mut reaped = vec![(&self.target, if_due(&self.target, of_target))];
        reaped.extend(self.others.iter().map(|other| (other, if_due(other, Reaped::Destroyed))));
        reaped.extend(self.late.iter().map(|late| (late, if_due(late, Reaped::NotInPlan))));
        reaped
    }

    pub fn reap_exit_code(&self) -> i32 {
        if self.hides_every_cluster() {
            1
        } else if self.reaped().iter().any(|(_, reaped)| *reaped == Reaped::Refused) {
            3
        } else {
            0
        }
    }

    /// Makes one change, as somebody might between a plan and its run, and brings the expectations up to date.
    pub fn change(&mut self) {
        let spec = &self.target.spec;
        let drawn = match self.rng.usize(..4) {
            0 => Some(Complication::StrangerInFolder),
            1 if spec.detached_volumes > 0 => Some(Complication::KeptVolume),
            _ => None,
        };
        let note = if let Some(complication) = drawn.filter(|it| self.complication.is_none() && it.fits(spec)) {
            complication.apply(&self.sim, &self.target);
            self.complication = Some(complication);
            format!("{complication:?}")
        } else if self.late.is_some() || (spec.has_storage && self.rng.bool()) {
            self.sim.with(|world| world.add_volume(&self.target));
            "a new volume".into()
        } else {
            self.late = Some(self.sim.add_cluster(&ClusterSpec { hours_old: 30, ..ClusterSpec::small("late-x2lrt") }));
            "a new cluster".into()
        };
        self.description += &format!("; after the plan, {note}");
    }

    /// No delete is ever denied.
    pub fn has_denied_delete(&self) -> bool {
        false
    }

    /// An incomplete destroy may leave only what the audit calls held.
    pub fn may_be_left(&self, _item: &Item) -> bool {
        false
    }

    /// Whether a running cluster makes resources of this one's kind.
    pub fn may_be_made_meanwhile(&self, item: &Item) -> bool {
        matches!(item.kind, Kind::Machine | Kind::Volume)
    }

    pub fn hides_every_cluster(&self) -> bool {
        self.complication == Some(Complication::VolumesDenied)
    }
}

impl Complication {
    fn fits(self, spec: &ClusterSpec) -> bool {
        match self {
            Complication::StrangerInFolder => spec.folders == Folders::Own,
            Complication::HeldVolume | Complication::KeptVolume => spec.volumes + spec.detached_volumes > 0,
            _ => true,
        }
    }

    /// Makes the complications that are not a denial. They take a detached volume if there is one.
    fn apply(self, sim: &Sim, target: &Cluster) {
        let node = target.workers.first().unwrap_or(&target.masters[0]);
        let volume = || target.detached_volumes.first().unwrap_or_else(|| &target.volumes[0]);
        match self {
            Complication::StrangerInFolder => drop(sim.with(|world| world.add_stranger(target))),
            Complication::HeldVolume => drop(sim.with(|world| world.add_holder(volume()))),
            Complication::BorrowedDisk => drop(sim.with(|world| world.add_borrowed_disk(node))),
            Complication::KeptVolume => sim.with(|world| world.keep(volume())),
            Complication::SessionsEnd => end_sessions_after_first_write(sim),
            Complication::VolumesDenied => {}
        }
    }
}

fn end_sessions_after_first_write(sim: &Sim) {
    let mut have_ended = false;
    sim.on_call(move |world, call| {
        if call.write && !have_ended {
            world.end_sessions();
            have_ended = true;
        }
    });
}
