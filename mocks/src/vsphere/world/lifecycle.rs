//! How a resource goes, and what goes with it.

use super::State;
use crate::common::{Change, Key};
use crate::vsphere::{Kind, World};

impl World {
    /// Records that a call's delete has been accepted.
    pub(in crate::vsphere) fn begin_delete(&mut self, key: Key) {
        self[key].state = State::Dying;
        self.core.journal.record(key, Change::Deleted);
    }

    /// Ends a call's delete, and records all that goes along.
    pub(in crate::vsphere) fn finish_delete(&mut self, key: Key) {
        for companion in self.take_away(key) {
            self.core.journal.record(companion, Change::Vanished);
        }
    }

    pub(in crate::vsphere) fn delete_at_once(&mut self, key: Key) {
        self.begin_delete(key);
        self.finish_delete(key);
    }

    /// Removes a resource with what is in it and the disks that it holds, and returns those others.
    pub(in crate::vsphere) fn take_away(&mut self, key: Key) -> Vec<Key> {
        self[key].state = State::Gone;
        let doomed_disks = self[key].disks().filter(|&disk| self[disk].exists() && !self[disk].volume.outlives_vm);
        let companions: Vec<Key> = doomed_disks.chain(self.children(key)).collect();
        let mut gone = companions.clone();
        for companion in companions {
            if self[companion].kind == Kind::Volume {
                let clock = &self.core.clock;
                self[companion].volume.listed_until = clock.elapsed() + clock.scaled(self.volume_lag);
            }
            gone.extend(self.take_away(companion));
        }
        gone
    }
}
