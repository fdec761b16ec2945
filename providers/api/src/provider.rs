//! The seam between the engine and a cloud.

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{EndpointCheck, Id, Kind, Outcome, PermissionCheck, Problem, Resource, Rights, Tags};

/// A part of an account that is listed, and then judged, as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// A region's network, machines and storage.
    Region(Arc<str>),
    /// A cheap presence check of a region: only the machines and networks that carry a key of the search.
    Presence(Arc<str>),
    /// The DNS zones, without their records.
    Zones,
    /// All that is global but for DNS: principals and policies, and on some platforms much more.
    Identity,
}

/// What the engine is after. It only narrows a search: a provider may return more, and the engine compares tags itself.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The exact tags of one cluster. Empty when every cluster is wanted.
    pub marks: Vec<(String, String)>,
    /// How the keys of clusters' tags begin.
    pub key_prefixes: Vec<String>,
    /// Words in the names of resources that may be about to be tagged.
    pub names: Vec<String>,
}

impl Search {
    /// Whether something with these tags may matter, and is worth further calls.
    pub fn wants(&self, tags: &Tags) -> bool {
        if self.marks.is_empty() {
            tags.keys().any(|key| self.key_prefixes.iter().any(|prefix| key.starts_with(prefix)))
        } else {
            self.marks.iter().any(|(key, _)| tags.get(key).is_some())
        }
    }
}

/// A listing that failed. It is never the same as an empty one.
#[derive(Clone, Debug)]
pub struct Gap {
    /// A kind's name, or a few words.
    pub what: &'static str,
    /// Whether most clusters have it, so that no listing of the scope is complete without it.
    pub essential: bool,
    pub problem: Problem,
}

/// What a scope holds, and which parts of it could not be listed.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub resources: Vec<Resource>,
    pub gaps: Vec<Gap>,
}

/// Resources of one kind, region and batch key. It cannot be empty, so no call can name nothing and mean everything.
#[derive(Clone, Debug)]
pub struct Batch(Vec<Arc<Resource>>);

impl Batch {
    pub fn new(resources: Vec<Arc<Resource>>) -> Option<Batch> {
        (!resources.is_empty()).then_some(Batch(resources))
    }

    pub fn of(resource: Arc<Resource>) -> Batch {
        Batch(vec![resource])
    }

    pub fn head(&self) -> &Arc<Resource> {
        &self.0[0]
    }

    pub fn ids(&self) -> Vec<String> {
        self.0.iter().map(|resource| resource.id.to_string()).collect()
    }

    pub fn split(&self, size: usize) -> Vec<Batch> {
        self.0.chunks(size.max(1)).map(|chunk| Batch(chunk.to_vec())).collect()
    }
}

impl Deref for Batch {
    type Target = [Arc<Resource>];

    fn deref(&self) -> &[Arc<Resource>] {
        &self.0
    }
}

/// A change to make to each resource of a batch.
#[derive(Clone, Debug)]
pub enum Operation {
    Delete {
        lift_protection: bool,
    },
    /// Remove the contents of a kind that is `remade`.
    Empty,
    /// Let a `separable` resource survive the one that it would go with.
    Separate,
    Tag {
        key: String,
        value: String,
    },
    Untag {
        key: String,
        value: String,
    },
}

/// One account of one cloud.
#[async_trait]
pub trait Provider: Send + Sync {
    fn account(&self) -> &str;

    /// The regions that are enabled for the account.
    async fn regions(&self) -> Result<Vec<Arc<str>>, Problem>;

    /// Lists a scope afresh. Tags that cost a call each may be remembered from an earlier listing.
    async fn list(&self, scope: &Scope, search: &Search) -> Listing;

    /// A region's listing without the slow reads that only look for what nothing yet points to. A destroy may start
    /// from it. `None` if the provider has no such reads.
    async fn list_preliminary(&self, _region: &str, _search: &Search) -> Option<Listing> {
        None
    }

    /// What `list_preliminary` has left out. It may repeat some of what that gave. A resource that had an obstacle
    /// there is replaced by its new reading, so a check that must come before a delete can be put off behind one.
    async fn list_rest(&self, region: &str, search: &Search) -> Listing {
        self.list(&Scope::Region(region.into()), search).await
    }

    /// Says that the cluster's last machine has ended. The region's next listing must look everywhere for what that
    /// machine may have made, also where earlier listings have stopped looking.
    fn note_machines_ended(&self, _region: &str) {}

    /// Follows that, if the region's last listing still waits for other deletes. A provider may make now those reads
    /// of that listing which only look for new resources, but none that confirms a delete.
    async fn prepare_listing(&self, _region: &str, _search: &Search) {}

    /// A zone's records at and under a name, or all that can be deleted. A zone that is gone has none.
    async fn records(&self, zone: &Resource, under: Option<&str>) -> Result<Vec<Resource>, Problem>;

    /// Makes the next listing read this resource's tags again.
    fn forget(&self, resource: &Resource);

    /// One outcome for each resource of the batch, in its order.
    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome>;

    /// Asks after pending deletes. One outcome for each resource of the batch, in its order.
    async fn poll(&self, batch: &Batch) -> Vec<Outcome>;

    /// The tags that these resources hold now, whatever is remembered. One that is gone is left out.
    async fn current_tags(&self, batch: &Batch) -> Result<HashMap<Id, Tags>, Problem> {
        Ok(batch.iter().filter_map(|resource| Some((resource.id.clone(), resource.tags.clone()?))).collect())
    }

    /// The protection that would make this resource's delete fail, in words such as "termination protection".
    async fn protection(&self, _resource: &Resource) -> Result<Option<&'static str>, Problem> {
        Ok(None)
    }

    /// Whether the tag index lists what this gap would have, so that a tag on it shows all the same.
    fn index_covers(&self, _gap: &Gap) -> bool {
        false
    }

    /// Whether the platform's Kubernetes service has a cluster of this name in the region, in any state.
    ///
    /// A platform that cannot ask says yes, so that the cluster is left alone.
    async fn has_control_plane(&self, _cluster: &str, _region: &str) -> Result<bool, Problem> {
        Ok(true)
    }

    /// Another account that the credentials reach, in which a cluster with one of these marks lives.
    async fn other_account_with(&self, _marks: &[crate::conventions::Tag]) -> Result<Option<String>, Problem> {
        Ok(None)
    }

    /// Whom the credentials stand for, for the audit trail and for a reprieve.
    fn caller(&self) -> Option<&str> {
        None
    }

    /// Who created this machine or container, if the platform's log of calls still tells.
    async fn creator(&self, _resource: &Resource) -> Result<Option<String>, Problem> {
        Err(Problem::new(crate::Cause::Unsupported, "this platform has no log to ask"))
    }

    /// What these resources cost in a day at list prices, in US dollars. Those without a [`Size`](crate::Size) are free.
    async fn daily_cost(&self, _resources: &[Arc<Resource>]) -> Result<f64, Problem> {
        Err(Problem::new(crate::Cause::Unsupported, "this platform has no price list to ask"))
    }

    /// Makes a read at each endpoint that a destroy in this region calls.
    async fn check_endpoints(&self, _region: &str) -> Vec<EndpointCheck> {
        Vec::new()
    }

    /// Asks, without a write, which permissions of [`Platform::policy`](crate::Platform::policy) the caller lacks.
    async fn check_permissions(&self, _rights: Rights, _region: &str) -> Result<PermissionCheck, Problem> {
        Err(Problem::new(crate::Cause::Unsupported, "this platform cannot be asked about permissions"))
    }

    /// The private zones that are bound to this network.
    async fn zones_bound_to(&self, _network: &Resource) -> Result<Vec<Id>, Problem> {
        Ok(Vec::new())
    }
}

/// Where one service's requests go instead of the usual place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub service: String,
    pub url: String,
}

/// How to reach an account. `Debug` does not show the external ID.
#[derive(Clone)]
pub struct Access {
    /// Where to make the first call. It also decides the partition.
    pub region: String,
    /// A role to assume first.
    pub role: Option<String>,
    pub external_id: Option<String>,
    /// A role in another account that holds a zone of the cluster's.
    pub zone_role: Option<String>,
    pub endpoints: Vec<Endpoint>,
    /// The fraction of the cloud's rate limits to use.
    pub rate_share: f64,
}

impl Access {
    pub fn in_region(region: impl Into<String>) -> Access {
        let region = region.into();
        Access { region, role: None, external_id: None, zone_role: None, endpoints: Vec::new(), rate_share: 1.0 }
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access")
            .field("region", &self.region)
            .field("role", &self.role)
            .field("zone_role", &self.zone_role)
            .field("endpoints", &self.endpoints)
            .field("rate_share", &self.rate_share)
            .finish_non_exhaustive()
    }
}

/// A cloud, with the credentials of whoever runs the program.
#[async_trait]
pub trait Cloud: Send + Sync {
    /// The region of the user's configuration, or the cloud's usual one.
    fn default_region(&self) -> String;

    /// Proves the credentials and learns the account.
    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem>;

    /// Like `connect`, for an account that a flag or a config names. Where credentials reach several, it selects one.
    async fn connect_to(&self, _account: &str, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.connect(access).await
    }

    /// Loads the credentials ahead of `connect`, while their source can still ask a question at the terminal.
    async fn load_credentials(&self, _access: &Access) -> Result<(), Problem> {
        Ok(())
    }

    /// Ends the sessions that `connect` has opened. The command calls it last, however it ends.
    async fn close(&self) {}
}

impl Gap {
    /// The `what` of the cloud's index of tags, which alone shows resources of kinds that the provider does not know.
    pub const TAG_INDEX: &'static str = "the tag index";

    pub fn of(kind: &Kind, essential: bool, problem: Problem) -> Gap {
        Gap { what: kind.name, essential, problem }
    }

    /// What could not be listed, as it stands in a sentence.
    pub fn noun(&self) -> String {
        if self.what.contains(' ') { self.what.to_owned() } else { format!("the kind {}", self.what) }
    }
}
