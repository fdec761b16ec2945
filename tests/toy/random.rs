//! The shared properties on random toy projects under seeded faults.

use fastrand::Rng;
use tagsweep_mocks::common::{Ending, Faults, Reaped};

use crate::build::{Cluster, Spec};
use crate::properties::{self, Scenario};
use crate::world::{REGIONS, Sim, World};

/// The target, and neighbours whose names hold its name or its infra ID.
const INFRA_IDS: [&str; 3] = ["demo-569wj", "my-demo-87ndj", "demo-569wj-b-x7k2p"];

/// A project that has been drawn. Its first cluster is the target.
struct Random {
    sim: Sim,
    clusters: Vec<Drawn>,
    /// Whether disks cannot be listed.
    has_gap: bool,
    description: String,
    rng: Rng,
}

/// One cluster, and the facts that decide what must become of it.
#[derive(Debug)]
struct Drawn {
    cluster: Cluster,
    has_foreign_server: bool,
    has_kept_disk: bool,
    /// It was made after the plan.
    is_late: bool,
}

impl Drawn {
    fn plain(cluster: Cluster) -> Drawn {
        Drawn { cluster, has_foreign_server: false, has_kept_disk: false, is_late: false }
    }

    fn draw(world: &mut World, rng: &mut Rng, infra_id: &'static str) -> Drawn {
        let spec = Spec {
            region: REGIONS[rng.usize(..2)],
            hours_old: [1, 48, 48][rng.usize(..3)],
            maker: ["toyctl", "openshift", "somebody"][rng.usize(..3)],
            servers: rng.usize(1..5),
            borrows_folder: rng.u8(..4) == 0,
            ..Spec::new(infra_id)
        };
        let mut drawn = Drawn::plain(world.add_cluster(spec));
        match rng.u8(..6) {
            0 => drawn.add_foreign_server(world),
            1 => drawn.keep_a_disk(world),
            _ => world.add_look_alikes(&spec),
        }
        drawn
    }

    fn add_foreign_server(&mut self, world: &mut World) {
        world.add_foreign_server(&self.cluster);
        self.has_foreign_server = true;
    }

    fn keep_a_disk(&mut self, world: &mut World) {
        world.keep(&self.cluster.disks[0]);
        self.has_kept_disk = true;
    }

    fn reaped(&self) -> Reaped {
        let spec = &self.cluster.spec;
        if self.has_kept_disk || spec.maker == "somebody" || spec.hours_old < 24 {
            Reaped::Kept
        } else if self.is_late {
            Reaped::NotInPlan
        } else if self.has_foreign_server {
            Reaped::Refused
        } else {
            Reaped::Destroyed
        }
    }
}

impl Scenario for Random {
    type World = World;

    fn draw(seed: u64) -> Random {
        let (sim, mut rng) = (Sim::of(World::new()), Rng::with_seed(seed));
        let clusters = sim.with(|world| Vec::from(INFRA_IDS.map(|id| Drawn::draw(world, &mut rng, id))));
        let has_gap = rng.u8(..12) == 0;
        sim.set_faults(Faults::transient(seed).denying(move |action, _, _| has_gap && action == "list-disk"));
        let description = format!("seed {seed}: {clusters:?}; a gap: {has_gap}");
        Random { sim, clusters, has_gap, description, rng }
    }

    fn sim(&self) -> &Sim {
        &self.sim
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn target(&self) -> &Cluster {
        &self.clusters[0].cluster
    }

    fn ending(&self) -> Ending {
        let target = &self.clusters[0];
        let keeps_its_folder = target.has_kept_disk && !target.cluster.spec.borrows_folder;
        if self.has_gap {
            Ending::CouldNotLook
        } else if target.has_foreign_server || keeps_its_folder {
            Ending::Incomplete
        } else {
            Ending::Complete
        }
    }

    fn reap_flags(&self) -> String {
        "--account sandbox --made-by toyctl".into()
    }

    fn reaped(&self) -> Vec<(&Cluster, Reaped)> {
        let reaped = |drawn: &Drawn| if self.has_gap { Reaped::Unread } else { drawn.reaped() };
        self.clusters.iter().map(|drawn| (&drawn.cluster, reaped(drawn))).collect()
    }

    fn reap_exit_code(&self) -> i32 {
        if self.has_gap {
            1
        } else if self.clusters.iter().any(|drawn| drawn.reaped() == Reaped::Refused) {
            3
        } else {
            0
        }
    }

    fn change(&mut self) {
        let note = self.sim.with(|world| match self.rng.u8(..3) {
            0 => {
                self.clusters[0].add_foreign_server(world);
                "a foreign server"
            }
            1 => {
                self.clusters[0].keep_a_disk(world);
                "a kept disk"
            }
            _ => {
                self.clusters.push(Drawn { is_late: true, ..Drawn::plain(world.add_cluster(Spec::new("late-x2lrt"))) });
                "a new cluster"
            }
        });
        self.description += &format!("; after the plan, {note}");
    }

    fn hides_every_cluster(&self) -> bool {
        self.has_gap
    }
}

#[test]
fn a_destroy_harms_nothing_ends_honestly_and_keeps_to_its_plan() {
    properties::destroy::harms_nothing_ends_honestly_and_keeps_to_its_plan::<Random>();
}

#[test]
fn a_yes_covers_the_plan_whatever_changes_while_the_question_waits() {
    properties::destroy::a_yes_covers_the_plan::<Random>();
}

#[test]
fn a_reap_takes_exactly_what_is_due_as_its_preview_says_and_a_second_reap_agrees() {
    properties::reap::takes_exactly_what_is_due::<Random>();
}
