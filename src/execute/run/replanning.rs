//! Takes in a new listing, and plans again from it.

use tagsweep_api::{Cause, Scope};

use super::Run;
use crate::execute::cluster_state::ClusterState;
use crate::execute::reconcile::{self, Finding};
use crate::execute::status::Status;
use crate::execute::step_table::Entry;
use crate::execute::tries::Next;
use crate::guards;
use crate::model::{EntryId, FailedListing, Phase, ScopeListing, StepFailure, Stop};

impl Run<'_> {
    pub(super) fn listed(&mut self, listing: ScopeListing) {
        let now = self.workers.tick();
        let is_fatal =
            |failure: &&FailedListing| failure.gap.essential && failure.problem().cause == Cause::Credentials;
        if let Some(failure) = listing.failures().find(is_fatal) {
            self.stop.get_or_insert(Stop::Fatal(failure.problem().clone().into()));
        }
        if let Scope::Presence(region) = &listing.scope {
            if reconcile::shows_nothing_new(&listing, &self.state.target.identity, &self.state.listings) {
                self.relisting.succeeded(&listing.scope, listing.started());
            } else {
                self.relisting.presence_is_unclear(region, now);
            }
        } else if let Some(failure) = reconcile::new_failure(&listing, &self.state.listings) {
            self.relisting.failed(failure.clone(), now);
        } else {
            self.relisting.succeeded(&listing.scope, listing.started());
            self.state.listings.set(listing);
            self.replan();
        }
    }

    /// A full listing may have come first. If a common kind has failed, one is asked for, and counts its own failures.
    pub(super) fn listing_completed(&mut self, listing: ScopeListing) {
        if !self.state.listings.of_scope(&listing.scope).is_some_and(ScopeListing::is_preliminary) {
            return;
        }
        if listing.was_read() {
            self.state.listings.set(listing);
            self.replan();
        } else {
            self.relisting.want(&listing.scope, self.workers.tick());
        }
    }

    pub(super) fn replan(&mut self) {
        self.pass_on_changes();
        let known: Vec<_> = self.state.table.entries().ids().collect();
        let are_new_ones_expected = self.new_resources.are_expected(&self.state.table);
        self.state.replan();
        known.iter().for_each(|entry| self.reconcile(*entry));

        let new: Vec<_> = self.state.table.entries().ids().skip(known.len()).collect();
        if self.checks_late_resources {
            new.iter().for_each(|entry| self.check_late_resource(*entry));
        }
        if !new.is_empty() {
            if !are_new_ones_expected {
                self.new_resources.count_unexpected();
            }
            if self.new_resources.are_too_many() {
                let failed = Status::Failed(StepFailure::KeepsBeingMade);
                new.into_iter().for_each(|entry| self.state.table.set(entry, failed.clone()));
            } else {
                self.retry_what_was_in_use();
            }
        }
        self.state.table.resume();
        self.check_other_clusters();
    }

    /// A misspelt keep tag keeps its resource. A reprieve is the whole cluster's, so it keeps all that is left.
    fn check_late_resource(&mut self, entry: EntryId) {
        let ClusterState { target, facts, table, .. } = &mut self.state;
        let Entry { resource, phase, verdict, .. } = &table[entry];
        if *phase != Phase::Remove || !verdict.deletes() {
            return;
        }
        let reprieve = guards::reprieve_tag(target, facts, resource);
        if reprieve.is_some() {
            self.stop.get_or_insert(Stop::Reprieved);
        }
        if let Some(key) = reprieve.or_else(|| guards::misspelt_keep_tag(target, resource)) {
            table.set(entry, Status::Failed(StepFailure::MayBeMeantToStay(key)));
        }
    }

    fn reconcile(&mut self, entry: EntryId) {
        match reconcile::finding(&self.state.table[entry], &self.state.listings) {
            Finding::Unchanged => {}
            Finding::Gone => self.state.table.set(entry, Status::Done),
            Finding::Dropped => self.state.table.set(entry, Status::Unplanned),
            Finding::Reappeared => match self.state.table.history_mut(entry).tries.after_reappearing() {
                // Resuming the table makes it a blocker.
                Next::GiveUp(failure) => self.state.table.set(entry, Status::Failed(failure)),
                next => self.go_on(entry, next),
            },
        }
    }

    /// What has just turned up may be what used something that was given up as "in use".
    fn retry_what_was_in_use(&mut self) {
        let table = &mut self.state.table;
        for entry in table.entries().ids() {
            let was_in_use = matches!(&table[entry].status, Status::Failed(failure) if failure.cause() == Cause::InUse);
            if was_in_use && table[entry].history.tries.was_refused() {
                table.history_mut(entry).tries.forget_refusals();
                table.set(entry, Status::Waiting);
            }
        }
    }

    /// What another cluster has tagged is blocked until that cluster is known to be gone.
    fn check_other_clusters(&mut self) {
        let ClusterState { listings, target, ownership, facts, .. } = &self.state;
        if listings.are_partial() {
            return;
        }
        for (cluster, conflicts) in guards::conflicts(listings, target, ownership) {
            if !facts.other_clusters.contains_key(&cluster) {
                self.workers.check_liveness(cluster, conflicts, listings);
            }
        }
    }
}
