//! What somebody does to a random account between a plan and the run that carries it out.

use super::{Drawn, Random, draw};
use crate::aws::{ClusterSpec, Kind, MadeBy, Protection, Stage};

impl Random {
    /// Makes one change, and brings the expectations up to date.
    pub fn change(&mut self) {
        let (sim, target, rng) = (self.sim.clone(), self.target.clone(), &mut self.rng);
        let at = self.clusters.iter().position(|it| it.cluster.infra_id == target.infra_id).expect("it was drawn");
        let has_machines = self.clusters[at].spec.made_by == MadeBy::OpenShift && !target.masters.is_empty();
        let note = sim.with(|world| match rng.u32(..6) {
            0 if has_machines => draw::keep_a_part(world, rng, &mut self.clusters[at]),
            1 if has_machines => {
                world.protect(&target.masters[1], Protection::Deletion);
                self.clusters[at].is_blocked = true;
                "a protected master".into()
            }
            2 if has_machines => {
                let kind = [Kind::Snapshot, Kind::Bucket, Kind::FileSystem][rng.usize(..3)];
                let data = world.add_owned(&target, kind, "made-after-the-plan", &[]);
                // Nobody has agreed to lose it.
                world.set_owner(&data, None);
                self.clusters[at].has_late_data = true;
                format!("a new {kind:?}")
            }
            3 if has_machines => {
                world.add_owned(&target, Kind::Volume, "made-after-the-plan", &[]);
                world.add_owned(&target, Kind::LaunchTemplate, "made-after-the-plan", &[]);
                "a new volume and a new template".into()
            }
            _ => {
                let spec = ClusterSpec::new("late-x2lrt").hours_old(30);
                let spec = ClusterSpec { region: target.region.clone(), zones: 1, stage: Stage::Failed, ..spec };
                self.clusters.push(Drawn { is_late: true, ..Drawn::build(world, spec) });
                "a new cluster".into()
            }
        });
        self.description += &format!("; after the plan, {note}");
        self.update_expectations();
    }
}
