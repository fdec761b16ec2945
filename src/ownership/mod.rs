//! Gives each resource a verdict and a reason. Pure code: it makes no call.
//!
//! Each rule is one file, and [`decide`] applies them in order. A rule only proposes a verdict: `decider` has the last
//! word, so that a `shared` or keep tag outweighs every rule.

mod add_ons;
mod bootstrap;
mod containers;
mod decider;
mod dns;
mod domain;
mod extent;
mod hosting;
mod kept;
pub mod look_alikes;
mod machine_records;
mod names;
mod ownership_records;
mod record;
mod references;
mod stacks;
mod tagged;
#[cfg(test)]
mod tests;
mod untagging;

pub use extent::{is_in_extent, is_stale_tag_holder};
pub use hosting::rival_claims;
pub use look_alikes::unreadable_and_named_like;
pub use machine_records::machine_addresses;

use crate::model::{Extent, Listings, Ownership, Reason, RunFacts, Target, Verdict};
use decider::Decider;

/// Decides about all that is listed. What no rule reaches is foreign.
pub fn decide(listings: &Listings, target: &Target, facts: &RunFacts) -> Ownership {
    let mut decider = Decider::new(listings, target, facts);
    tagged::add(&mut decider);
    for orphan in facts.orphans.iter().filter_map(|id| listings.get(id)) {
        decider.add_with_parts(orphan, Verdict::Part, Reason::HolderDeleted);
    }
    names::add(&mut decider);
    add_ons::add(&mut decider);
    references::add(&mut decider);
    containers::add(&mut decider);
    match target.extent {
        Extent::Whole => dns::add(&mut decider),
        Extent::Bootstrap => bootstrap::add_firewall_rules(&mut decider),
        Extent::StaleTags => {}
    }
    containers::keep_for_members(&mut decider);
    kept::keep_for_users(&mut decider);
    kept::keep_evidence(&mut decider);
    if target.extent != Extent::Bootstrap {
        untagging::choose_tags(&mut decider);
    }
    decider.found
}
