//! A cluster's age and expiry. A date that keeps it counts from any resource, but one that dooms it does not.

use std::sync::Arc;

use jiff::Timestamp;
use tagsweep_api::{Class, Resource};

use super::Cluster;
use crate::input::time::moment;

/// When a cluster was made.
pub struct Birth {
    pub at: Timestamp,
    /// The kind of its oldest resource, or `None` if an earlier reap recorded the time.
    pub oldest: Option<&'static str>,
}

/// The latest expiry date on any of a cluster's resources.
pub struct Expiry {
    pub at: Timestamp,
    /// Whether the cluster as such has a date, and not only a snapshot or a volume.
    pub is_the_clusters: bool,
}

/// A tag that should hold a date, and does not.
pub struct NotADate<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

impl Cluster {
    fn has(&self, class: Class) -> bool {
        self.members().any(|resource| resource.class == class)
    }

    /// Its resources of these classes or, when it has neither machines nor a network, all but the copies.
    fn date_sources(&self, classes: &'static [Class]) -> impl Iterator<Item = &Arc<Resource>> {
        let is_anchored = self.is_anchored();
        self.members().filter(move |r| if is_anchored { classes.contains(&r.class) } else { r.custodian.is_none() })
    }

    /// From its oldest machine or else, since a VPC has no date, from the oldest gateway or load balancer.
    pub fn birth(&self) -> Option<Birth> {
        let date_sources =
            self.date_sources(if self.has(Class::Machine) { &[Class::Machine] } else { &[Class::Plumbing] });
        let listed = date_sources.filter_map(|r| Some(Birth { at: r.created?, oldest: Some(r.kind.name) }));
        let recorded = self.reaping.as_ref().and_then(|reaping| reaping.created).map(|at| Birth { at, oldest: None });
        listed.chain(recorded).min_by_key(|birth| birth.at.as_second())
    }

    pub fn expiry<S: AsRef<str>>(&self, keys: &[S]) -> Result<Option<Expiry>, NotADate<'_>> {
        let recorded = self.reaping.as_ref().and_then(|reaping| reaping.expired);
        let sources = || self.date_sources(&[Class::Machine, Class::Network]);
        // Data often has a date of its own, so in a remnant it counts only if all else has one too.
        let are_all_dated = sources().all(|source| matches!(latest([source].into_iter(), keys), Ok(Some(_))));
        let own = latest(sources().filter(|source| are_all_dated || source.class != Class::Data), keys)?.or(recorded);
        let any = latest(self.members(), keys)?.max(recorded);
        Ok(any.map(|at| Expiry { at, is_the_clusters: own.is_some() }))
    }

    /// The latest date under any of these keys, on any resource.
    pub fn latest_date<S: AsRef<str>>(&self, keys: &[S]) -> Result<Option<Timestamp>, NotADate<'_>> {
        latest(self.members(), keys)
    }
}

fn latest<'a, S: AsRef<str>>(
    resources: impl Iterator<Item = &'a Arc<Resource>>,
    keys: &[S],
) -> Result<Option<Timestamp>, NotADate<'a>> {
    let tags = resources.flat_map(|resource| resource.tag_pairs());
    let tags = tags.filter(|(key, _)| keys.iter().any(|wanted| wanted.as_ref().eq_ignore_ascii_case(key)));
    let dates: Result<Vec<_>, _> = tags.map(|(key, value)| moment(value).ok_or(NotADate { key, value })).collect();
    Ok(dates?.into_iter().max())
}
