//! A *reprieve*: somebody's request, through `tagsweep keep`, that a whole cluster stay until some time.

use std::sync::Arc;

use jiff::Timestamp;
use tagsweep_api::conventions::{OwnTag, Tag};
use tagsweep_api::{Conventions, Resource};

use super::cluster::Cluster;
use super::dates::NotADate;

/// What a cluster's tags say of its reprieve, which may have ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reprieve {
    pub until: Timestamp,
    pub by: Option<String>,
    pub reason: Option<String>,
}

/// A reprieve, or a tag that should hold the end of one and does not.
pub type FoundReprieve = Result<Reprieve, NotADate>;

impl Reprieve {
    /// The latest on any of these. A backup does not count: it has only a copy of the tag, which nobody can remove.
    pub fn among<'a>(
        conventions: &dyn Conventions,
        resources: impl Iterator<Item = &'a Arc<Resource>>,
    ) -> Result<Option<Reprieve>, NotADate> {
        let (key, mut found) = (conventions.own_key(OwnTag::KeepUntil), Vec::new());
        for resource in resources.filter(|resource| resource.custodian.is_none()) {
            let Some(value) = resource.tag(&key) else { continue };
            let text_of = |tag| resource.tag(&conventions.own_key(tag)).map(str::to_owned);
            found.push(Reprieve {
                until: conventions.read_time(value).ok_or_else(|| NotADate(Tag::new(&key, value)))?,
                by: text_of(OwnTag::KeptBy),
                reason: text_of(OwnTag::KeepReason),
            });
        }
        Ok(found.into_iter().max_by_key(|found| (found.until, found.reason.is_some(), found.by.is_some())))
    }

    pub fn holds_at(&self, time: Timestamp) -> bool {
        time < self.until
    }
}

impl Cluster {
    pub fn reprieve(&self) -> Result<Option<Reprieve>, NotADate> {
        Reprieve::among(self.conventions(), self.members())
    }
}
