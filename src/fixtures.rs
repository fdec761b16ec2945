//! A made-up platform for unit tests, and a notation in which a resource takes a few words.
//!
//! An account is a list of resources, parted by `;`, as in `network owned; machine2 in:network team=qe`. The first word
//! is the id, which is a kind's name and perhaps a number. The others are:
//!
//! | Word | Means |
//! |---|---|
//! | `KEY=VALUE` | a tag, in which `,` stands for a space |
//! | `owned`, `shared`, `keep` | the key of the cluster [`ID`] with that value; tagsweep's keep tag |
//! | `in:ID`, `uses:ID`, `part-of:ID` and so on | a link |
//! | `name:NAME`, `region:south`, `age:48h` | its name; its region, if not `north`; its age at [`now`] |
//! | `going`, `backup`, `unreadable` | it is being deleted; its tags are copies; they could not be read |
//! | `ip:10.0.0.1`, `served-by:ID` | a machine's address; the one cause of an obstacle |
//! | `private`, `made-for:INFRA_ID` | of a zone |
//! | `to:HOST` | a record's target: a balancer's id, or `NAME@REGION` for one that is in no listing |
//!
//! With `denied` or `failing` before it, it is the listing that would have shown such a resource, and has failed.

mod conventions;

use std::fmt::Debug;
use std::net::IpAddr;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use tagsweep_api::conventions::{GlobalScope, Maker};
use tagsweep_api::{
    Batch, Cause, Class, Conventions, Detail, Gap, Host, Id, Kind, Listing, Operation, Outcome, Problem, Provider,
    Relation, Resource, Scope, Search, State,
};

use self::conventions::TestConventions;
use crate::discover::{Lister, Sharing};
use crate::model::{FailedListing, Identity, Index, Listings, Region, ScopeListing, Target, Tick, scope_of};

/// The cluster that the tests are about. Its name is `demo`.
pub const ID: &str = "demo-569wj";
pub const CONVENTIONS: &dyn Conventions = &TestConventions(GlobalScope::Essential);
/// The same, where nothing global decides about what is regional.
pub const PERIPHERAL_CONVENTIONS: &dyn Conventions = &TestConventions(GlobalScope::Peripheral);
pub const TOOL: Maker = Maker::tool("tool", "a tool");
const SERVICE: Maker = Maker::service("service", "a service");
/// A service that can be asked. It has the cluster in each region where the account has a `plane`.
pub const ASKABLE: Maker = Maker::service("askable", "a service that can be asked");

static KINDS: &[Kind] = &[
    kind("machine", Class::Machine).in_batches_of(2).taking_seconds(60),
    kind("group", Class::Other),
    kind("address", Class::Other),
    kind("database", Class::Workload),
    kind("network", Class::Network),
    kind("subnet", Class::Plumbing),
    kind("firewall", Class::Plumbing),
    kind("rule", Class::Other).untaggable(),
    kind("balancer", Class::Plumbing),
    Kind { detached_first: true, ..kind("gateway", Class::Plumbing) },
    Kind { lingers: true, ..kind("interface", Class::Plumbing) },
    Kind { separable: true, ..kind("disk", Class::Data) },
    Kind { remade: true, ..kind("store", Class::Data) },
    kind("image", Class::Data),
    kind("snapshot", Class::Data),
    kind("vault", Class::Data),
    kind("log", Class::Data),
    kind("tunnel", Class::Other),
    kind("plane", Class::Other),
    kind("principal", Class::Identity),
    kind("profile", Class::Profile),
    kind("zone", Class::Dns),
    kind("record", Class::Dns).untaggable(),
    // Its failed listing stands for that of the tag index.
    kind("index", Class::Other),
];

const fn kind(name: &'static str, class: Class) -> Kind {
    Kind::new(name, "test", class)
}

fn kind_of(id: &str) -> &'static Kind {
    let name = id.trim_end_matches(char::is_numeric);
    KINDS.iter().find(|kind| kind.name == name).unwrap_or_else(|| panic!("no kind is called {name}"))
}

pub fn now() -> Timestamp {
    "2026-08-21T12:00:00Z".parse().unwrap()
}

pub fn problem(cause: Cause) -> Problem {
    Problem::new(cause, "the call failed")
}

/// The whole cluster [`ID`], in the region `north`.
pub fn target() -> Target {
    Target::new(Identity::of_cluster(CONVENTIONS, ID), vec!["north".into()])
}

/// Runs a table of `(rule, account, expected)`. What is expected is a list in any order, parted by `;`.
#[track_caller]
pub fn check(outcome: impl Fn(&str) -> Vec<String>, cases: &[(&str, &str, &str)]) {
    for (rule, account, expected) in cases {
        let (mut found, mut expected) = (outcome(account), Vec::from_iter(items(expected)));
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{rule}");
    }
}

/// The name of an enum's variant, without its fields.
pub fn variant(value: &impl Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(work)
}

pub fn resource(line: &str) -> Resource {
    let mut words = line.split_whitespace();
    let id = words.next().expect("a resource has an id");
    let mut resource = Resource::new(kind_of(id), id);
    if !matches!(resource.class, Class::Identity | Class::Profile | Class::Dns) {
        resource.region = Some("north".into());
    }
    match resource.kind.name {
        "zone" => resource.detail = Detail::Zone { private: false, reference: String::new() },
        "record" => resource.detail = Detail::Record { record_type: "A".into(), targets: Vec::new() },
        _ => {}
    }
    words.fold(resource, with_word)
}

fn with_word(mut resource: Resource, word: &str) -> Resource {
    if let Some((key, value)) = word.split_once('=') {
        let tags = resource.tag_pairs().chain([(key, value)]).map(|(key, value)| (key.into(), value.replace(',', " ")));
        return Resource { tags: Some(tags.collect()), ..resource };
    }
    let (word, value) = word.split_once(':').unwrap_or((word, ""));
    match (word, &mut resource.detail) {
        ("owned" | "shared", _) => return with_word(resource, &format!("cluster/{ID}={word}")),
        ("keep", _) => return with_word(resource, "tagsweep.keep=true"),
        ("unreadable", _) => return resource.unreadable(problem(Cause::Denied)),
        ("ip", _) => return resource.with_handle(value.parse::<IpAddr>().unwrap()),
        ("served-by", _) => return resource.obstructed(problem(Cause::InUse)).with_handle(Id::from(value)),
        ("name", _) => resource.name = value.into(),
        ("region", _) => resource.region = Some(value.into()),
        ("age", _) => resource.created = Some(now() - value.parse::<SignedDuration>().unwrap()),
        ("going", _) => resource.state = State::Going,
        ("backup", _) => resource.custodian = Some("a backup tool"),
        ("private", Detail::Zone { private, .. }) => *private = true,
        ("made-for", Detail::Zone { reference, .. }) => *reference = value.into(),
        ("to", Detail::Record { targets, .. }) => targets.push(Host { name: value.into(), balancer: None }),
        _ => resource.add_link(relation(word), value),
    }
    resource
}

fn relation(word: &str) -> Relation {
    match word {
        "in" => Relation::In,
        "uses" => Relation::Uses,
        "needs" => Relation::Needs,
        "controls" => Relation::Controls,
        "part-of" => Relation::PartOf,
        "goes-with" => Relation::GoesWith,
        "built-into" => Relation::BuiltInto,
        "inside" => Relation::Inside,
        _ => panic!("{word} means nothing here"),
    }
}

/// Machines, networks and zones are the essential kinds.
pub fn failure(line: &str) -> Option<FailedListing> {
    let (cause, hidden) = match line.split_once(' ')? {
        ("denied", hidden) => (Cause::Denied, resource(hidden)),
        ("failing", hidden) => (Cause::Unavailable, resource(hidden)),
        _ => return None,
    };
    let what = if hidden.kind.name == "index" { Gap::TAG_INDEX } else { hidden.kind.name };
    let gap = Gap { what, essential: ["machine", "network", "zone"].contains(&what), problem: problem(cause) };
    Some(FailedListing { scope: scope_of(&hidden), gap, zone: hidden.linked(Relation::PartOf).next().cloned() })
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').map(str::trim).filter(|item| !item.is_empty())
}

/// What a destroy in `north` lists of an account, with all DNS records. Each listing began at tick 1.
pub fn listings(account: &str) -> Listings {
    let account = Account::new(account);
    let list = |scope: Scope| {
        let index = Index::new(CONVENTIONS, account.resources_in(&scope), account.failures_in(&scope), Tick(1), None);
        ScopeListing { scope, indexes: vec![Arc::new(index)] }
    };
    [Scope::Region("north".into()), Scope::Zones, Scope::Identity].into_iter().map(list).collect()
}

pub fn lister(account: &str) -> Arc<Lister> {
    Lister::new(Arc::new(Account::new(account)), CONVENTIONS, Search::default(), Sharing::OneCluster)
}

/// An account with the regions `north` and `south`. It can only be read.
struct Account {
    resources: Vec<Resource>,
    failures: Vec<FailedListing>,
}

impl Account {
    fn new(text: &str) -> Account {
        let resources = items(text).filter(|line| failure(line).is_none()).map(resource).collect();
        Account { resources, failures: items(text).filter_map(failure).collect() }
    }

    fn resources_in(&self, scope: &Scope) -> Vec<Resource> {
        self.resources.iter().filter(|resource| scope_of(resource) == *scope).cloned().collect()
    }

    fn failures_in(&self, scope: &Scope) -> Vec<FailedListing> {
        self.failures.iter().filter(|failure| failure.scope == *scope && failure.gap.what != "plane").cloned().collect()
    }
}

#[async_trait]
impl Provider for Account {
    fn account(&self) -> &str {
        "sandbox"
    }

    async fn regions(&self) -> Result<Vec<Region>, Problem> {
        Ok(vec!["north".into(), "south".into()])
    }

    async fn list(&self, scope: &Scope, _search: &Search) -> Listing {
        let scope = if let Scope::Presence(region) = scope { Scope::Region(region.clone()) } else { scope.clone() };
        let mut resources = self.resources_in(&scope);
        resources.retain(|resource| resource.kind.name != "record");
        Listing { resources, gaps: self.failures_in(&scope).into_iter().map(|failure| failure.gap).collect() }
    }

    async fn records(&self, zone: &Resource, _under: Option<&str>) -> Result<Vec<Resource>, Problem> {
        let is_in_zone = |record: &&Resource| record.linked(Relation::PartOf).any(|id| *id == zone.id);
        Ok(self.resources.iter().filter(is_in_zone).cloned().collect())
    }

    fn forget(&self, _resource: &Resource) {}

    async fn apply(&self, _operation: &Operation, _batch: &Batch) -> Vec<Outcome> {
        unreachable!("no unit test writes")
    }

    async fn poll(&self, _batch: &Batch) -> Vec<Outcome> {
        unreachable!("no unit test writes")
    }

    fn index_covers(&self, gap: &Gap) -> bool {
        gap.what == "address"
    }

    async fn has_control_plane(&self, _cluster: &str, region: &str) -> Result<bool, Problem> {
        let scope = Scope::Region(region.into());
        match self.failures.iter().find(|failure| failure.scope == scope && failure.gap.what == "plane") {
            Some(failure) => Err(failure.problem().clone()),
            None => Ok(self.resources_in(&scope).iter().any(|resource| resource.kind.name == "plane")),
        }
    }
}
