//! The properties of every platform, in random vCenters.

use tagsweep_mocks::common::{Ending, Reaped};
use tagsweep_mocks::vsphere::accounts::Random;
use tagsweep_mocks::vsphere::{Cluster, Item, Sim, World};

use crate::properties::{self, Scenario};
use crate::support::WHERE;

impl Scenario for Random {
    type World = World;

    fn draw(seed: u64) -> Self {
        Random::draw(seed)
    }

    fn sim(&self) -> &Sim {
        Random::sim(self)
    }

    fn description(&self) -> &str {
        Random::description(self)
    }

    fn target(&self) -> &Cluster {
        Random::target(self)
    }

    fn ending(&self) -> Ending {
        Random::ending(self)
    }

    fn reap_flags(&self) -> String {
        WHERE.into()
    }

    fn reaped(&self) -> Vec<(&Cluster, Reaped)> {
        Random::reaped(self)
    }

    fn reap_exit_code(&self) -> i32 {
        Random::reap_exit_code(self)
    }

    fn change(&mut self) {
        Random::change(self);
    }

    fn may_be_made_meanwhile(&self, item: &Item) -> bool {
        Random::may_be_made_meanwhile(self, item)
    }

    fn hides_every_cluster(&self) -> bool {
        Random::hides_every_cluster(self)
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
