//! The result of `explain`: whose one resource is, and what a destroy would do with it.

use serde::Serialize;
use tagsweep_api::conventions::OwnTag;
use tagsweep_api::{Id, Resource};

use super::destroy::Report;
use super::page::{Page, Tone};
use super::wording::Words;
use crate::failure::Failure;
use crate::model::{Action, Cluster, Decision, InfraId, ItemStatus, JSON_VERSION, Region, Verdict};

/// One resource, and each cluster that it has to do with.
#[derive(Serialize)]
pub struct Explanation {
    version: u32,
    account: String,
    id: Id,
    kind: &'static str,
    name: String,
    region: Option<Region>,
    clusters: Vec<Tie>,
    warnings: Vec<String>,
    #[serde(skip)]
    label: String,
    #[serde(skip)]
    is_taggable: bool,
    #[serde(skip)]
    words: Words,
}

/// What a resource is to one cluster.
#[derive(Serialize)]
pub struct Tie {
    infra_id: InfraId,
    verdict: Verdict,
    /// Why it has that verdict. `None` if it is foreign.
    proof: Option<String>,
    effect: Effect,
    /// What keeps it, or what it keeps, a sentence each.
    blockers: Vec<String>,
    warnings: Vec<String>,
}

/// What a destroy with no flag would do with the resource.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Effect {
    Deleted,
    Untagged,
    Kept,
    Blocked,
    /// The whole destroy would end before its first delete.
    Refused,
    Untouched,
}

impl Tie {
    /// `decision` is the cluster's about the resource, and `plan` the cluster's dry run.
    pub fn of(cluster: &Cluster, id: &Id, decision: Option<&Decision>, plan: &Result<Report, Failure>) -> Tie {
        let words = Words::new(cluster.conventions());
        let mut tie = Tie {
            infra_id: cluster.id.clone(),
            verdict: decision.map_or(Verdict::Foreign, |decision| decision.verdict),
            proof: decision.map(|decision| words.reason(&decision.reason)),
            effect: Effect::Untouched,
            blockers: Vec::new(),
            warnings: Vec::new(),
        };
        let report = match plan {
            Ok(report) => report,
            Err(failure) => return Tie { effect: Effect::Refused, blockers: vec![failure.sentence()], ..tie },
        };
        tie.warnings = report.other_warnings.clone();
        let item = report.resources.iter().find(|item| item.id == *id && item.action != Action::Wait);
        if let Some(item) = item {
            tie.verdict = item.verdict;
            tie.proof = Some(item.reason.clone());
            tie.effect = match (item.status, item.action) {
                (ItemStatus::Left, _) => Effect::Blocked,
                (ItemStatus::Kept, _) | (_, Action::Keep) => Effect::Kept,
                (_, Action::Untag) => Effect::Untagged,
                _ => Effect::Deleted,
            };
        }
        let its_blockers = report.blockers.with_ids().filter(|(number, blocker)| {
            blocker.id.as_ref() == Some(id) || item.is_some_and(|item| item.blocker == Some(*number))
        });
        tie.blockers = its_blockers.map(|(_, blocker)| blocker.sentence()).collect();
        tie
    }

    fn whose(&self) -> String {
        match self.verdict {
            Verdict::Foreign => format!("not part of {}", self.infra_id),
            Verdict::Shared => format!("only borrowed by {}", self.infra_id),
            _ => format!("part of {}", self.infra_id),
        }
    }

    fn effect(&self, words: Words) -> String {
        match self.effect {
            Effect::Deleted => "would delete it".into(),
            Effect::Untagged => format!("would leave it, and remove the cluster's {}", words.nouns.tag),
            Effect::Kept => "would keep it on purpose".into(),
            Effect::Blocked => "would have to leave it, and end with exit code 3".into(),
            Effect::Refused => "would stop before it deletes anything".into(),
            Effect::Untouched if self.blockers.is_empty() => "would leave it".into(),
            Effect::Untouched => "would leave it, and what it needs of the cluster's".into(),
        }
    }
}

impl Explanation {
    pub fn new(
        account: &str,
        resource: &Resource,
        clusters: Vec<Tie>,
        warnings: Vec<String>,
        words: Words,
    ) -> Explanation {
        Explanation {
            version: JSON_VERSION,
            account: account.to_owned(),
            id: resource.id.clone(),
            kind: resource.kind.name,
            name: resource.name.clone(),
            region: resource.region.clone(),
            clusters,
            warnings,
            label: words.resource(resource),
            is_taggable: resource.kind.taggable,
            words,
        }
    }

    pub fn page(&self) -> Page {
        let (mut page, words) = (Page::default(), self.words);
        fact(&mut page, "Resource", &self.label);
        fact(
            &mut page,
            "Where",
            &format!("{}, {}", words.account(&self.account), self.region.as_deref().unwrap_or("global")),
        );
        if self.clusters.is_empty() {
            fact(
                &mut page,
                "Whose",
                if words.conventions.has_regions() {
                    "it belongs to none of the clusters in the regions that were read"
                } else {
                    "it belongs to no cluster"
                },
            );
        }
        for tie in &self.clusters {
            fact(page.gap(), "Whose", &tie.whose());
            let proof_title = if tie.verdict == Verdict::Spared { "Why kept" } else { "Proof" };
            tie.proof.iter().for_each(|proof| fact(&mut page, proof_title, proof));
            fact(&mut page, "A destroy", &tie.effect(words));
            tie.blockers.iter().for_each(|blocker| fact(&mut page, "Because", blocker));
            if tie.effect == Effect::Deleted {
                let by_tag = format!(", or give it the {} {}", words.nouns.tag, words.own_key(OwnTag::Keep));
                fact(
                    &mut page,
                    "To keep it",
                    &format!("pass --keep {}{}", self.kind, if self.is_taggable { &by_tag } else { "" }),
                );
            }
            page.warnings(&tie.warnings);
        }
        page.warnings(&self.warnings);
        page
    }
}

fn fact(page: &mut Page, name: &str, value: &str) {
    page.spans([(Tone::Faint, format!("{name:<12}").as_str()), (Tone::Plain, value)]);
}
