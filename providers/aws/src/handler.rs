//! What each kind of resource implements, and the few helpers that they share.

use std::any::Any;
use std::collections::HashMap;

use async_trait::async_trait;
use aws_smithy_types::DateTime;
use jiff::Timestamp;
use tagsweep_api::{Batch, Cause, Gap, Id, Kind, Outcome, Relation, Resource, Search, State, Tags};

use crate::fault::{Category, Fault, Result};
use crate::session::RegionClient;

/// What every kind's file needs.
pub mod prelude {
    pub use async_trait::async_trait;
    pub use tagsweep_api::Relation::*;
    pub use tagsweep_api::{Batch, Cause, Class, Kind, Outcome, Resource, Search, Tags};
    pub use tagsweep_kit::batch::BatchError;

    pub use super::{
        DeleteClient, Handler, Query, ResourceType, ScopeListing, TagAction, TagChange, done, each, pending, text, time,
    };
    pub use crate::fault::{Fault, Result, or_missing};
    pub use crate::session::RegionClient;
}

/// What the provider knows of a kind beyond what the engine does. Each kind has one, as a static named `TYPE`.
#[derive(PartialEq)]
pub struct ResourceType {
    pub kind: Kind,
    /// `service:type` as in its ARN, by which the tag index points to it.
    pub arn_type: &'static str,
    /// Few clusters have one, and `openshift-install`'s permissions may not cover listing it.
    pub rare: bool,
    /// The codes with which its delete says "still in use".
    pub in_use_codes: &'static [&'static str],
    /// The codes that say that this very resource does not exist, in any letter case.
    pub gone_codes: &'static [&'static str],
    /// The tag index lists it.
    pub indexed: bool,
}

impl ResourceType {
    /// A kind that most clusters have, so that no listing is complete without it.
    pub const fn common(kind: Kind, arn_type: &'static str) -> ResourceType {
        ResourceType {
            kind,
            arn_type,
            rare: false,
            in_use_codes: &["DependencyViolation"],
            gone_codes: &[],
            indexed: true,
        }
    }

    /// A kind that few clusters have.
    pub const fn rare(kind: Kind, arn_type: &'static str) -> ResourceType {
        ResourceType { rare: true, ..ResourceType::common(kind, arn_type) }
    }

    pub const fn in_use_codes(self, in_use_codes: &'static [&'static str]) -> ResourceType {
        ResourceType { in_use_codes, ..self }
    }

    pub const fn gone_codes(self, gone_codes: &'static [&'static str]) -> ResourceType {
        ResourceType { gone_codes, ..self }
    }

    pub const fn not_indexed(self) -> ResourceType {
        ResourceType { indexed: false, ..self }
    }

    /// The failure of its listing.
    pub fn gap(&self, fault: &Fault) -> Gap {
        Gap::of(&self.kind, !self.rare, fault.listing_problem())
    }

    /// The failure of its listing, if that is among these.
    pub fn gap_in<'a>(&self, gaps: &'a [Gap]) -> Option<&'a Gap> {
        gaps.iter().find(|gap| gap.what == self.kind.name)
    }
}

/// What a listing is for. A kind may always return more than was asked.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// Everything of the kind. The search says which resources are worth further calls.
    All(&'a Search),
    /// Only what carries a key of the search.
    Tagged(&'a Search),
    /// Only these resources, to learn whether they still exist or which tags they have now.
    Only(&'a Batch),
}

impl<'a> Query<'a> {
    pub fn search(self) -> Option<&'a Search> {
        match self {
            Query::All(search) | Query::Tagged(search) => Some(search),
            Query::Only(_) => None,
        }
    }

    /// Whether a listed resource is worth the further calls that find its parts.
    pub fn wants(self, resource: &Resource) -> bool {
        self.search().zip(resource.tags.as_ref()).is_some_and(|(search, tags)| search.wants(tags))
    }
}

/// A region's clients, and what the user allows a delete to do.
pub struct DeleteClient<'a> {
    pub client: &'a RegionClient,
    pub lift_protection: bool,
}

impl DeleteClient<'_> {
    /// Deletes a resource of a kind whose refusal has no code of its own, but speaks of protection.
    /// `unprotect` is run only if the user allows it.
    pub async fn delete_unless_protected<F: Future<Output = Result<Outcome>>>(
        &self,
        delete: impl Fn() -> F,
        unprotect: impl Future<Output = Result>,
    ) -> Result<Outcome> {
        let is_protection = |fault: &Fault| {
            // A message may quote the resource's name, so only the whole word counts.
            let mut words = fault.message.split_whitespace().map(|word| word.trim_end_matches(['.', ',']));
            fault.category == Category::Refused && words.any(|word| word.eq_ignore_ascii_case("protection"))
        };
        let mut result = delete().await;
        if self.lift_protection && result.as_ref().is_err_and(is_protection) {
            unprotect.await?;
            result = delete().await;
        }
        match result {
            Err(fault) if is_protection(&fault) => Ok(Outcome::Final(fault.problem_of(Cause::Protected))),
            result => result,
        }
    }
}

/// Whether a listing shows a resource as protected against deletion.
#[derive(Clone, Copy, PartialEq)]
pub struct DeletionProtection(bool);

impl DeletionProtection {
    pub fn of(is_enabled: Option<bool>) -> DeletionProtection {
        DeletionProtection(is_enabled == Some(true))
    }

    /// What [`Handler::protection`] says of it.
    pub fn name(self) -> Option<&'static str> {
        self.0.then_some("deletion protection")
    }
}

impl std::ops::Deref for DeleteClient<'_> {
    type Target = RegionClient;

    fn deref(&self) -> &RegionClient {
        self.client
    }
}

/// Lists and deletes one kind of resource. A handler has no state and decides nothing: it reports what AWS says.
///
/// The exception is a KMS key. AWS would delete one that is in use, so its handler refuses in AWS's place.
#[async_trait]
pub trait Handler: Sync {
    fn resource_type(&self) -> &'static ResourceType;

    /// Lists what exists. A `Lookup`, and a kind that comes with another's listing, returns nothing.
    async fn list(&self, _client: &RegionClient, _query: Query<'_>) -> Result<Vec<Resource>> {
        Ok(Vec::new())
    }

    /// Adds the links that only the other listings of the scope can tell.
    fn relate(&self, _scope: &mut ScopeListing) {}

    /// Deletes one. A kind implements either this or `delete_batch`.
    async fn delete(&self, _client: &DeleteClient<'_>, resource: &Resource) -> Result<Outcome> {
        Err(Fault::without_reply(Category::Refused, "", format!("tagsweep cannot delete a {}", resource.kind.name)))
    }

    /// One outcome for each resource of the batch, in its order.
    async fn delete_batch(&self, client: &DeleteClient<'_>, batch: &Batch) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for resource in batch.iter() {
            let reply = self.delete(client, resource).await;
            outcomes.push(reply.unwrap_or_else(|fault| fault.outcome(self.resource_type())));
        }
        outcomes
    }

    /// The protection that would make its delete fail.
    async fn protection(&self, _client: &RegionClient, _resource: &Resource) -> Result<Option<&'static str>> {
        Ok(None)
    }

    /// What a poll should say of one that is still listed.
    fn progress(&self, listed: &Resource) -> Outcome {
        if listed.state == State::Going { Outcome::Pending } else { Outcome::Present }
    }
}

/// The listings of one scope, before they are handed to the engine.
pub struct ScopeListing {
    pub resources: Vec<Resource>,
    /// The kinds whose listing failed: that one of them is absent proves nothing.
    pub gaps: Vec<Gap>,
}

impl ScopeListing {
    /// The resources of one kind.
    pub fn of<'a>(&'a self, resource_type: &'static ResourceType) -> impl Iterator<Item = &'a Resource> {
        self.resources.iter().filter(|resource| *resource.kind == resource_type.kind)
    }

    pub fn of_mut<'a>(&'a mut self, resource_type: &'static ResourceType) -> impl Iterator<Item = &'a mut Resource> {
        self.resources.iter_mut().filter(|resource| *resource.kind == resource_type.kind)
    }

    /// For each id, the resources of these kinds that link to it in this way.
    pub fn users(&self, resource_types: &[&'static ResourceType], relation: Relation) -> HashMap<Id, Vec<Id>> {
        let mut users: HashMap<Id, Vec<Id>> = HashMap::new();
        for resource in resource_types.iter().flat_map(|resource_type| self.of(resource_type)) {
            resource.linked(relation).for_each(|id| users.entry(id.clone()).or_default().push(resource.id.clone()));
        }
        users
    }

    /// Adds a link from the first of each pair to the second.
    pub fn add_links(&mut self, relation: Relation, pairs: Vec<(String, Id)>) {
        let mut targets: HashMap<String, Vec<Id>> = HashMap::new();
        pairs.into_iter().for_each(|(from, to)| targets.entry(from).or_default().push(to));
        for resource in &mut self.resources {
            targets.get(&*resource.id).into_iter().flatten().for_each(|to| resource.add_link(relation, to));
        }
    }

    /// Links to each resource of a kind from those that its handle names: AWS often tells a use only at the used end.
    pub fn link_back<H: Any>(
        &mut self,
        resource_type: &'static ResourceType,
        relation: Relation,
        users: impl Fn(&H) -> Vec<String>,
    ) {
        let mut pairs = Vec::new();
        for used in self.of(resource_type) {
            let named = used.handle().map(&users).unwrap_or_default();
            pairs.extend(named.into_iter().map(|user| (user, used.id.clone())));
        }
        self.add_links(relation, pairs);
    }
}

/// The outcome of a delete that is complete when the call returns.
pub fn done<T>(_reply: T) -> Outcome {
    Outcome::Done
}

/// The outcome of a delete that AWS has accepted, and that must be polled.
pub fn pending<T>(_reply: T) -> Outcome {
    Outcome::Pending
}

/// Makes a call for each item, some at a time, and stops at the first failure. This is the kit's `each` with the
/// error's type filled in, so that `?` works inside `call`.
pub fn each<I, T, F>(items: Vec<I>, call: impl FnMut(I) -> F) -> impl Future<Output = Result<Vec<T>>>
where
    F: Future<Output = Result<T>>,
{
    tagsweep_kit::batch::each(items, call)
}

/// A field that the SDK makes optional though AWS always sends it.
pub fn text(field: Option<String>) -> String {
    field.unwrap_or_default()
}

/// A time from a reply, if it really had one.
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
pub struct TagChange<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub action: TagAction,
}

/// What to do with a tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagAction {
    Add,
    Remove,
}

/// For the SDK's builders, which fail only when a required field is not set.
pub fn built<T, E: std::fmt::Debug>(result: std::result::Result<T, E>) -> T {
    result.expect("every required field is set")
}
