//! Records the verdicts that the rules propose, and passes each on to the resource's parts.

use std::sync::Arc;

use tagsweep_api::Relation::{self, BuiltInto, GoesWith, Inside, PartOf};
use tagsweep_api::Resource;
use tagsweep_api::conventions::OwnTag;

use crate::model::{Decision, Listings, Ownership, Reason, RunFacts, Target, Verdict};

/// The links by which a resource shares the verdict of another.
const PART_LINKS: [Relation; 3] = [PartOf, GoesWith, BuiltInto];

/// The decisions so far, and what they are made from. Nothing whose tags are unread ever gets one.
pub struct Decider<'a> {
    pub listings: &'a Listings,
    pub target: &'a Target,
    pub facts: &'a RunFacts,
    pub found: Ownership,
    keep_key: String,
}

impl<'a> Decider<'a> {
    pub fn new(listings: &'a Listings, target: &'a Target, facts: &'a RunFacts) -> Decider<'a> {
        let keep_key = target.conventions().own_key(OwnTag::Keep);
        Decider { listings, target, facts, found: Ownership::default(), keep_key }
    }

    /// Proposes a verdict and, if it is taken, passes it on to the resource's parts.
    pub fn add_with_parts(&mut self, resource: &Arc<Resource>, verdict: Verdict, reason: Reason) {
        if self.add(resource, verdict, reason) {
            self.add_parts_of(resource);
        }
    }

    /// Proposes a verdict. The first one stands, except that keeping wins over deleting. Returns whether it was taken.
    pub fn add(&mut self, resource: &Arc<Resource>, verdict: Verdict, reason: Reason) -> bool {
        let earlier = self.found.verdict(&resource.id);
        let is_open = earlier == Verdict::Foreign || (earlier.deletes() && verdict == Verdict::Spared);
        if resource.tags.is_none() || !is_open {
            return false;
        }
        let mut decision = Decision { resource: resource.clone(), verdict, reason, untag: Vec::new() };
        if self.target.identity.unowned_machine_tag(resource).is_some() {
            decision.verdict = Verdict::Spared;
        } else if let Some(tag) = self.target.identity.shared_tag(resource) {
            decision.verdict = Verdict::Shared;
            decision.reason = Reason::SharedTag(Arc::new(tag));
        } else if let Some(reason) = self.reason_to_keep(resource) {
            decision.verdict = Verdict::Spared;
            decision.reason = reason;
        }
        self.found.decisions.insert(resource.id.clone(), decision);
        true
    }

    fn reason_to_keep(&self, resource: &Resource) -> Option<Reason> {
        if resource.tag(&self.keep_key).is_some() {
            Some(Reason::KeepTag)
        } else if let Some(tag) = self.target.conventions().maker_rules().keep_tag_on(resource) {
            Some(Reason::MakersKeepTag(Arc::new(tag)))
        } else if let Some(backup_tool) = resource.custodian {
            Some(Reason::Backup(backup_tool))
        } else if let Some(why) = self.target.identity.why_it_serves_others(resource) {
            Some(Reason::ServesOthers(why))
        } else if let Some(named) = self.target.keep_value_for(resource.kind.name) {
            Some(Reason::KeptKind(named))
        } else {
            let tag = self.target.keep_tags.iter().find(|tag| tag.matches(resource))?;
            Some(Reason::KeptByTag(Arc::new(tag.clone())))
        }
    }

    /// The parts of what is kept are kept. Those of what goes go too, unless they also belong to something that stays.
    pub fn add_parts_of(&mut self, whole: &Arc<Resource>) {
        let listings = self.listings;
        for (relation, part) in listings.referrers(&whole.id).filter(|(relation, _)| PART_LINKS.contains(relation)) {
            // Such as a firewall rule in another group, which only refers to this one.
            let is_written_elsewhere = part.linked(Inside).any(|id| *id != whole.id);
            let verdict = self.found.verdict(&whole.id);
            if verdict == Verdict::Spared && is_written_elsewhere {
                self.found.decisions.remove(&part.id);
            } else if verdict == Verdict::Spared {
                self.add_with_parts(part, Verdict::Spared, Reason::PartOfKept(whole.clone()));
            } else if verdict.deletes() && part.linked(relation).all(|id| self.found.deletes(id)) {
                let reason = match relation {
                    PartOf if is_written_elsewhere => Reason::RefersTo(whole.clone()),
                    PartOf => Reason::PartOf(whole.clone()),
                    _ => Reason::GoesWith(whole.clone()),
                };
                self.add_with_parts(part, Verdict::Part, reason);
            }
        }
    }
}
