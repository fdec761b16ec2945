//! Works out, from what was drawn and from no listing, how a destroy and a reap must end.

use std::time::Duration;

use super::{Drawn, FAR_REGION, Gap, Random, Says};
use crate::aws::{Cluster, MadeBy, Stage};
use crate::common::{Ending, Reaped};

impl Drawn {
    /// Whether a service manages it, or it runs on machines that it does not own.
    fn is_run_by_others(&self) -> bool {
        match self.spec.made_by {
            MadeBy::Rosa => true,
            MadeBy::Eks | MadeBy::Upi | MadeBy::Gardener => self.spec.stage != Stage::Abandoned,
            _ => false,
        }
    }
}

impl Random {
    /// Every cluster, and what a reap must do with it.
    pub fn reaped(&self) -> Vec<(&Cluster, Reaped)> {
        self.clusters.iter().map(|drawn| (&drawn.cluster, self.reap(drawn))).collect()
    }

    pub fn reap_exit_code(&self) -> i32 {
        let is_amiss = |reaped| matches!(reaped, Reaped::Unread | Reaped::Refused | Reaped::Incomplete);
        match self.gap {
            Some(Gap::VolumesDenied) => 1,
            _ if self.hides_tags() || self.reaped().into_iter().any(|(_, reaped)| is_amiss(reaped)) => 3,
            _ => 0,
        }
    }

    pub(super) fn update_expectations(&mut self) {
        let loses_something = |drawn: &&Drawn| matches!(self.reap(drawn), Reaped::Destroyed | Reaped::Incomplete);
        let (due, kept): (Vec<_>, Vec<_>) = self.clusters.iter().partition(loses_something);
        let clusters = |group: Vec<&Drawn>| group.into_iter().map(|drawn| drawn.cluster.clone()).collect();
        (self.due, self.kept, self.ending) = (clusters(due), clusters(kept), self.destroy());
    }

    fn destroy(&self) -> Ending {
        let target = self.drawn(&self.target.infra_id);
        let may_hide_leftovers = matches!(self.gap, Some(Gap::KeyPairsFailing | Gap::TagIndexDenied));
        if self.gap == Some(Gap::VolumesDenied) {
            Ending::CouldNotLook
        } else if target.is_run_by_others() || target.tenant.is_some() {
            Ending::Refused
        } else if self.is_blocked(target) || self.has_denied_delete || target.has_late_data || may_hide_leftovers {
            Ending::Incomplete
        } else {
            Ending::Complete
        }
    }

    fn is_blocked(&self, drawn: &Drawn) -> bool {
        drawn.is_blocked || (drawn.has_key_pair && self.gap == Some(Gap::KeyPairsDenied))
    }

    /// Whether any cluster may have a keep tag that cannot be seen.
    fn hides_tags(&self) -> bool {
        matches!(self.gap, Some(Gap::KeyPairsFailing | Gap::GroupsDenied | Gap::TagIndexDenied | Gap::VolumesDenied))
    }

    fn reap(&self, drawn: &Drawn) -> Reaped {
        let spec = &drawn.spec;
        let is_far_forbidden = self.gap == Some(Gap::FarRegionForbidden);
        // Of such a cluster only IAM and DNS show.
        let is_hidden = is_far_forbidden && spec.region == FAR_REGION;
        let visible = || drawn.tags.iter().filter(|tag| tag.is_global || !is_hidden);
        let says = |what: Says| visible().any(|tag| tag.says == what);
        let has_expired = visible().any(|tag| tag.says == Says::Expired && (tag.speaks_for_the_cluster || is_hidden));
        let is_due = has_expired || spec.age > Duration::from_secs(24 * 3600);

        let is_selected = self.reaps_every_maker || matches!(spec.made_by, MadeBy::OpenShift | MadeBy::Upi);
        let is_spared = !is_selected || drawn.is_run_by_others() || spec.name.contains("preserve") || says(Says::Keep);
        let keeps_a_tenant = || drawn.tenant.as_ref().is_some_and(|id| self.reap(self.drawn(id)) != Reaped::Destroyed);
        let has_denied_delete = self.has_denied_delete && spec.infra_id == self.target.infra_id;
        if is_spared || (!says(Says::NoDate) && (says(Says::ExpiresLater) || !is_due)) {
            Reaped::Kept
        } else if self.hides_tags() || is_hidden || (is_far_forbidden && spec.stage == Stage::IamOnly) {
            Reaped::Unread
        } else if says(Says::NoDate) {
            Reaped::BadDate
        } else if drawn.is_late {
            Reaped::NotInPlan
        } else if self.is_blocked(drawn) || keeps_a_tenant() {
            Reaped::Refused
        } else if has_denied_delete || drawn.has_late_data {
            Reaped::Incomplete
        } else {
            Reaped::Destroyed
        }
    }
}
