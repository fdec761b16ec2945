//! The rules for one account, gathered from the config's top, its entry for the account, and the flags.

use std::collections::HashSet;
use std::hash::Hash;
use std::time::Duration;

use serde_json::{Value, json};
use wildmatch::WildMatch;

use crate::identity::TagPattern;
use crate::identity::infra_id;
use crate::identity::maker::Maker;
use crate::input::config::{Check, Checked, RulesEntry};
use crate::inventory::Cluster;
use crate::inventory::listing::EXPIRY_TAG;

/// What makes a cluster of one account due, and what keeps it.
#[derive(Clone, Debug)]
pub struct Rules {
    pub older_than: Option<Duration>,
    pub grace: Duration,
    pub expiry_tags: Vec<String>,
    pub keep_tags: Vec<TagPattern>,
    pub keep_names: Vec<String>,
    pub names: Vec<String>,
    pub made_by: Vec<Maker>,
    pub stale_tags: bool,
}

pub fn values<C: Check>(list: &[Checked<C>]) -> Vec<C::Value> {
    list.iter().map(|checked| checked.0.clone()).collect()
}

fn add<C: Check<Value: Eq + Hash>>(list: &mut Vec<C::Value>, more: &[Checked<C>]) {
    let mut seen: HashSet<_> = list.iter().cloned().collect();
    list.extend(values(more).into_iter().filter(|value| seen.insert(value.clone())));
}

impl Rules {
    /// A later layer wins, except that what keeps a cluster adds up: no override can drop a protection.
    pub fn from_layers<'a>(layers: impl IntoIterator<Item = &'a RulesEntry>) -> Rules {
        let mut rules = Rules {
            older_than: None,
            grace: Duration::ZERO,
            expiry_tags: vec![EXPIRY_TAG.into()],
            keep_tags: vec![TagPattern::built_in_keep()],
            keep_names: vec!["*preserve*".into()],
            names: Vec::new(),
            made_by: Vec::new(),
            stale_tags: false,
        };
        for layer in layers {
            rules.older_than = layer.older_than.as_ref().map(|checked| checked.0).or(rules.older_than);
            rules.grace = layer.grace.as_ref().map_or(rules.grace, |checked| checked.0);
            rules.stale_tags = layer.stale_tags.as_ref().map_or(rules.stale_tags, |checked| checked.0);
            rules.names = layer.names.as_deref().map_or(rules.names, values);
            rules.made_by = layer.made_by.as_deref().map_or(rules.made_by, values);
            add(&mut rules.expiry_tags, &layer.expiry_tags);
            add(&mut rules.keep_tags, &layer.keep_tags);
            add(&mut rules.keep_names, &layer.keep_names);
        }
        rules
    }

    /// In the form of a config's `rules`, in which a saved plan holds them.
    pub fn to_json(&self) -> Value {
        let seconds = |duration: Duration| format!("{}s", duration.as_secs());
        let mut rules = json!({
            "grace": seconds(self.grace),
            "expiry-tags": self.expiry_tags,
            "keep-tags": self.keep_tags.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "keep-names": self.keep_names,
            "made-by": self.made_by,
            "stale-tags": self.stale_tags.to_string(),
        });
        self.older_than.into_iter().for_each(|limit| rules["older-than"] = json!(seconds(limit)));
        if !self.names.is_empty() {
            rules["names"] = json!(self.names);
        }
        rules
    }

    /// The pattern that keeps it. Where a doubt keeps, a pattern without wildcards matches anywhere in the name.
    pub fn keeping_name(&self, cluster: &Cluster) -> Option<&str> {
        // Where the ID has cut the name short, only the domain is sure to hold all of it.
        let domain = cluster.domain.as_ref().filter(|_| infra_id::may_be_cut(&cluster.id));
        let keeps = |pattern: &&String| {
            let is_its_domain =
                cluster.domain.as_ref().is_some_and(|domain| WildMatch::new_case_insensitive(pattern).matches(domain))
                    && pattern.contains('.');
            let pattern = if pattern.contains(['*', '?']) { pattern.to_string() } else { format!("*{pattern}*") };
            is_its_domain
                || matches(&pattern, cluster)
                || domain.is_some_and(|domain| WildMatch::new_case_insensitive(&pattern).matches(domain))
        };
        self.keep_names.iter().find(keeps).map(String::as_str)
    }

    pub fn selects(&self, cluster: &Cluster) -> bool {
        self.names.iter().any(|pattern| matches(pattern, cluster))
    }
}

fn matches(pattern: &str, cluster: &Cluster) -> bool {
    let pattern = WildMatch::new_case_insensitive(pattern);
    pattern.matches(&cluster.id) || pattern.matches(cluster.name())
}
