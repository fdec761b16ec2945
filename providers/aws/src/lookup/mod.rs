//! Finds the kinds whose listings have no tags, without reading the tags of all that an account has of them.
//!
//! The tag index says where to look, and the service itself has the last word. Since the index misses what is new, each
//! service is also asked for what is named or tagged like a cluster. With no index, all is listed and read.

mod cache;
mod candidates;
mod search;

pub use cache::LookupCache;
pub use candidates::{Candidates, add_all};
pub use search::{ArnPage, EMPTY_PAGE, QUICK_PAGE, SearchTerms, search_all};

use crate::fault::Category;
use crate::handler::prelude::*;

/// A kind that is read one resource at a time. A resource's id is its ARN.
#[async_trait]
pub trait Lookup: Handler {
    /// One call for what is named or tagged like a cluster. A kind with no such call finds nothing.
    async fn search(&self, _client: &RegionClient, _terms: SearchTerms<'_>, _token: Option<String>) -> Result<ArnPage> {
        Ok(EMPTY_PAGE)
    }

    /// Whether a search for every cluster gives only what has a cluster's tag.
    fn searches_by_tag(&self) -> bool {
        false
    }

    /// The ARNs of all that may have one of the search's tags.
    async fn list_all(&self, client: &RegionClient, search: &Search) -> Result<Vec<String>>;

    /// The resource with its tags. `None`, or one of the kind's `gone_codes`, if it is gone or scheduled for deletion.
    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>>;

    async fn change_tag(&self, client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result;
}

/// The kinds that are looked up together.
pub type Lookups = &'static [&'static dyn Lookup];

/// The resource as it is now, whatever is remembered.
pub async fn read(client: &RegionClient, lookup: &dyn Lookup, arn: &str) -> Result<Option<Resource>> {
    match lookup.read(client, arn).await {
        Err(fault) if fault.has_code(lookup.resource_type().gone_codes) => Ok(None),
        read => read,
    }
}

/// The outcome of a call that schedules a deletion. AWS refuses to do so twice, as when the first reply was lost.
pub async fn scheduled<T>(client: &RegionClient, lookup: &dyn Lookup, arn: &str, reply: Result<T>) -> Result<Outcome> {
    match reply.map(done) {
        Err(fault) if fault.category == Category::Refused && read(client, lookup, arn).await?.is_none() => {
            Ok(Outcome::Done)
        }
        outcome => outcome,
    }
}
