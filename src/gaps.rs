//! What a listing that failed means for a cluster. It may hide a keep tag, a machine or a leftover.

use std::collections::BTreeMap;

use tagsweep_api::{Cause, Detail, Gap, Problem, Provider, Resource, Scope};

use crate::discover::{Look, Unlisted, World, place};
use crate::identity::infra_id;
use crate::ownership::{Extent, Judgement, Target, owns_zone};
use crate::words::some_of;

/// What `--accept-gap` calls the tag index.
pub const TAG_INDEX: &str = "tag-index";

/// How much a failed listing matters to a destroy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Warning,
    /// The rest can go, but the cluster cannot be called gone.
    Incomplete,
    /// No plan can be made without it.
    Essential,
}

/// Whether a read is denied or out of reach, and so will be missing every time, as opposed to failing now.
pub fn is_permanent(problem: &Problem) -> bool {
    matches!(problem.cause, Cause::Denied | Cause::Unsupported)
}

impl Unlisted<'_> {
    pub fn is_permanent(&self) -> bool {
        is_permanent(&self.gap.problem)
    }

    pub fn is_tag_index(&self) -> bool {
        self.gap.what == Gap::TAG_INDEX
    }

    /// Its name for `--accept-gap`.
    pub fn name(&self) -> &'static str {
        if self.is_tag_index() { TAG_INDEX } else { self.gap.what }
    }

    fn is_accepted(&self, accepted: &[String]) -> bool {
        self.is_permanent() && accepted.iter().any(|name| name == self.name())
    }

    pub fn sentence(&self) -> String {
        match self.zone {
            Some(zone) => format!("could not list the records of the hosted zone {zone}: {}", self.gap.problem),
            None => format!("could not list {} in {}: {}", self.gap.noun(), place(self.scope), self.gap.problem),
        }
    }
}

/// How much this failed listing matters to the destroy of this cluster.
pub fn weigh(unlisted: Unlisted<'_>, world: &World, target: &Target, judgement: &Judgement) -> Weight {
    let gap = unlisted.gap;
    let zone = unlisted.zone.and_then(|id| world.get(id));
    let is_its_zone =
        |zone: &Resource| owns_zone(&target.identity, zone) || !target.identity.shared_tags(zone).is_empty();
    let is_essential = gap.essential || zone.is_some_and(|zone| is_its_zone(zone));
    let kind = if unlisted.is_tag_index() { "other" } else { gap.what };
    // A kind that is kept need not be seen, unless the network's resources depend on it.
    let holds_others = is_essential && matches!(unlisted.scope, Scope::Region(_)) && kind != "bucket";
    if target.keep_kinds.contains(&kind) && !holds_others {
        return Weight::Warning;
    }
    if is_essential {
        return Weight::Essential;
    }
    let may_hide_leftovers = match zone {
        Some(zone) => holds_public_records(zone, target, judgement),
        None if unlisted.is_tag_index() => gap.problem.cause != Cause::Unsupported,
        None => !unlisted.is_permanent(),
    };
    if may_hide_leftovers && target.extent == Extent::Whole && !unlisted.is_accepted(&target.accepted_gaps) {
        Weight::Incomplete
    } else {
        Weight::Warning
    }
}

/// Whether this is where the installer writes public records: the zone of the cluster's domain or its base domain.
fn holds_public_records(zone: &Resource, target: &Target, judgement: &Judgement) -> bool {
    let is_its_base = |domain: &String| {
        let name = target.identity.infra_id().and_then(|id| infra_id::name_in_domain(id, domain));
        // A cluster's name may have dots in it. Where it is not known, it is taken to be one label.
        let base = match name {
            Some(name) if name != domain => domain[name.len()..].strip_prefix('.'),
            _ => domain.split_once('.').map(|(_, parent)| parent),
        };
        *domain == zone.name || base == Some(&zone.name)
    };
    matches!(zone.detail, Detail::Zone { private: false, .. }) && judgement.domains.iter().any(is_its_base)
}

/// A listing of this look that may hide a keep tag from the reaper. Those of essential kinds fail the whole look.
pub fn hiding_tags<'a>(look: &'a Look, provider: &dyn Provider, accepted: &[String]) -> Option<Unlisted<'a>> {
    let has_index = !look.unlisted().any(|unlisted| unlisted.is_tag_index());
    let may_hide = |unlisted: &Unlisted<'_>| {
        let is_covered = unlisted.is_permanent() && has_index && provider.index_covers(unlisted.gap);
        // Records have no tags.
        unlisted.zone.is_none() && !is_covered && !unlisted.is_accepted(accepted)
    };
    look.unlisted().filter(may_hide).min_by_key(|unlisted| (unlisted.is_permanent(), !unlisted.is_tag_index()))
}

/// Few warnings for many gaps: one for all the rare kinds that are denied, and else one for each kind.
pub fn warnings<'a>(gaps: impl Iterator<Item = Unlisted<'a>>) -> Vec<String> {
    let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
    gaps.for_each(|unlisted| by_kind.entry((unlisted.zone, unlisted.gap.what)).or_default().push(unlisted));
    let is_denied_kind = |same: &Vec<Unlisted<'_>>| {
        same.iter().all(|u| u.gap.problem.cause == Cause::Denied && !u.is_tag_index() && u.zone.is_none())
    };
    let (mut denied, mut others): (Vec<_>, Vec<_>) = by_kind.into_values().partition(is_denied_kind);
    if denied.len() <= 2 {
        others.append(&mut denied);
    }
    let one_kind = |same: &Vec<Unlisted<'_>>| match &same[..] {
        [only] => only.sentence(),
        _ => {
            let places: Vec<_> = same.iter().map(|unlisted| place(unlisted.scope)).collect();
            format!("could not list {} in {}: {}", same[0].gap.noun(), some_of(&places, 3), same[0].gap.problem)
        }
    };
    let denied: Vec<_> = denied.iter().map(|same| same[0].gap.what).collect();
    let together = format!(
        "could not list these, for lack of permission: {}. `tagsweep iam-policy` shows the actions to allow",
        denied.join(", ")
    );
    others.iter().map(one_kind).chain((!denied.is_empty()).then_some(together)).collect()
}
