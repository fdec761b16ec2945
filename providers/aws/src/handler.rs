//! What each kind implements, and the few helpers that they share.

use async_trait::async_trait;
use aws_smithy_types::DateTime;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use tagsweep_api::{Batch, Kind, Outcome, Resource, Search, State, Tags};

use crate::fault::{Fault, Result, Sort};
use crate::session::Cx;

/// What every kind's file needs.
pub mod prelude {
    pub use async_trait::async_trait;
    pub use tagsweep_api::Relation::*;
    pub use tagsweep_api::{Batch, Cause, Class, Kind, Outcome, Resource, Search, Tags};

    pub use super::{Ask, Deleter, Handler, Spec, each, text, time};
    pub use crate::fault::{Fault, Result, or_missing};
    pub use crate::session::Cx;
}

pub struct Spec {
    pub kind: Kind,
    /// `service:type` as in its ARN, by which the tag index points to it.
    pub arn_type: &'static str,
    /// Few clusters have one, and `openshift-install`'s permissions may not cover listing it.
    pub rare: bool,
    /// The codes with which its delete says "still in use".
    pub in_use: &'static [&'static str],
}

impl Spec {
    pub const fn common(kind: Kind, arn_type: &'static str) -> Spec {
        Spec { kind, arn_type, rare: false, in_use: &["DependencyViolation"] }
    }

    pub const fn rare(kind: Kind, arn_type: &'static str) -> Spec {
        Spec { rare: true, ..Spec::common(kind, arn_type) }
    }

    pub const fn in_use(self, in_use: &'static [&'static str]) -> Spec {
        Spec { in_use, ..self }
    }
}

/// What a listing is for. A kind may always return more than was asked.
#[derive(Clone, Copy)]
pub enum Ask<'a> {
    All(&'a Search),
    /// Only what carries a key of the search.
    Marked(&'a Search),
    These(&'a Batch),
}

/// A region's clients, and what the user allows a delete to do.
pub struct Deleter<'a> {
    pub cx: &'a Cx,
    pub lift_protection: bool,
}

impl std::ops::Deref for Deleter<'_> {
    type Target = Cx;

    fn deref(&self) -> &Cx {
        self.cx
    }
}

#[async_trait]
pub trait Handler: Sync {
    fn spec(&self) -> &'static Spec;

    /// Lists what exists. Kinds that come with another's listing return nothing.
    async fn list(&self, _cx: &Cx, _ask: Ask<'_>) -> Result<Vec<Resource>> {
        Ok(Vec::new())
    }

    /// Adds the links that only the other listings of the scope can tell.
    fn relate(&self, _scope: &mut Listed) {}

    /// Deletes one. A kind implements either this or `delete_batch`.
    async fn delete(&self, _cx: &Deleter<'_>, resource: &Resource) -> Result<Outcome> {
        Err(Fault::without_reply(Sort::Refused, "", format!("tagsweep cannot delete a {}", resource.kind.name)))
    }

    async fn delete_batch(&self, cx: &Deleter<'_>, batch: &Batch) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for resource in batch.iter() {
            outcomes.push(self.delete(cx, resource).await.unwrap_or_else(|fault| fault.outcome(self.spec().in_use)));
        }
        outcomes
    }

    /// What a poll should say of one that is still listed.
    fn progress(&self, listed: &Resource) -> Outcome {
        if listed.state == State::Going { Outcome::Pending } else { Outcome::Present }
    }
}

/// The listings of one scope, before they are handed to the engine.
pub struct Listed {
    pub resources: Vec<Resource>,
    /// The kinds whose listing failed: that one of them is absent proves nothing.
    pub failed: Vec<&'static Kind>,
}

impl Listed {
    pub fn of<'a>(&'a self, spec: &'static Spec) -> impl Iterator<Item = &'a Resource> {
        self.resources.iter().filter(|resource| *resource.kind == spec.kind)
    }

    pub fn of_mut<'a>(&'a mut self, spec: &'static Spec) -> impl Iterator<Item = &'a mut Resource> {
        self.resources.iter_mut().filter(|resource| *resource.kind == spec.kind)
    }
}

/// Runs a call for each item, some at a time, and stops at the first failure.
pub async fn each<I, T, F>(items: Vec<I>, call: impl FnMut(I) -> F) -> Result<Vec<T>>
where
    F: Future<Output = Result<T>>,
{
    stream::iter(items).map(call).buffer_unordered(32).try_collect().await
}

/// A field that the SDK makes optional though AWS always sends it.
pub fn text(field: Option<String>) -> String {
    field.unwrap_or_default()
}

pub fn time(time: impl Into<Option<DateTime>>) -> Option<Timestamp> {
    // The SDK fills a required time that the reply lacks with the epoch, which would make anything look old.
    time.into().filter(|time| time.secs() > 0).and_then(|time| Timestamp::from_second(time.secs()).ok())
}

/// Each service has its own tag type, whose fields may or may not be optional.
pub fn tag_map<K, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Tags
where
    K: Into<Option<String>>,
    V: Into<Option<String>>,
{
    pairs.into_iter().map(|(key, value)| (text(key.into()), text(value.into()))).collect()
}

/// A tag to write or to remove.
#[derive(Clone, Copy)]
pub struct Retag<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub add: bool,
}

/// For the SDK's builders, which fail only when a required field is not set.
pub fn built<T, E: std::fmt::Debug>(result: std::result::Result<T, E>) -> T {
    result.expect("every required field is set")
}
