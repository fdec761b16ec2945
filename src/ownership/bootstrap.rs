//! The firewall rule for the bootstrap node goes with that node, although the group that holds it stays.

use tagsweep_api::{Detail, Relation};

use super::decider::Decider;
use crate::model::{Reason, Verdict};

pub fn add_firewall_rules(decider: &mut Decider<'_>) {
    let (listings, identity) = (decider.listings, &decider.target.identity);
    for rule in listings.resources().filter(|resource| resource.detail == Detail::BootstrapAccess) {
        if listings.linked(rule, Relation::Inside).any(|group| identity.owns(group)) {
            decider.add_with_parts(rule, Verdict::Part, Reason::BootstrapAccess);
        }
    }
}
