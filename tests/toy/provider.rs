//! The half of the toy platform that makes calls: its `Platform`, `Cloud` and `Provider`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use serde_json::{Value, json};
use tagsweep_api::{
    Access, Batch, Cause, Class, Cloud, Conventions, Detail, Gap, Host, Id, Kind, Listing, Operation, Outcome,
    Platform, Problem, Provider, Relation, Resource, Rights, Scope, Search, Settings, Tags, is_under,
};
use tagsweep_mocks::common::Failure;

use crate::conventions::ToyConventions;
use crate::world::{self, Action, PROJECTS, REGIONS, Request, Sim, State, Thing};

pub static FOLDER: Kind = Kind::new("folder", "folders", Class::Other);
static SERVER: Kind = Kind::new("server", "compute", Class::Machine).taking_seconds(30);
static DISK: Kind = Kind::new("disk", "compute", Class::Data);
static ADDRESS: Kind = Kind::new("address", "networking", Class::Other);
pub static NETWORK: Kind = Kind::new("network", "networking", Class::Network).untaggable();
static FIREWALL: Kind = Kind::new("firewall", "networking", Class::Plumbing).untaggable();
static ZONE: Kind = Kind::new("dns-zone", "dns", Class::Dns);
static RECORD: Kind = Kind::new("dns-record", "dns", Class::Dns).untaggable();
pub static KINDS: [&Kind; 8] = [&FOLDER, &SERVER, &DISK, &ADDRESS, &NETWORK, &FIREWALL, &ZONE, &RECORD];

/// How often a call is sent while it is throttled or the service fails.
const ATTEMPTS: u32 = 8;

/// The IP address of an address, as its resource's handle.
#[derive(PartialEq)]
pub struct Ip(pub String);

/// The toy platform.
pub struct Toy(pub Sim);

/// The user's credentials, which reach every project.
struct Login {
    sim: Sim,
    project_of_file: Option<String>,
}

/// One project of the toy cloud.
struct Project {
    sim: Sim,
    name: String,
}

#[async_trait]
impl Platform for Toy {
    fn conventions(&self) -> &'static dyn Conventions {
        &ToyConventions
    }

    async fn open(&self, settings: &Settings) -> Result<Arc<dyn Cloud>, Problem> {
        let project_of_file = settings.section.as_ref().and_then(|section| section.text("project").ok()?);
        Ok(Arc::new(Login { sim: self.0.clone(), project_of_file }))
    }

    fn policy(&self, rights: Rights) -> Value {
        json!({"role": if rights == Rights::ReadOnly { "viewer" } else { "editor" }})
    }
}

#[async_trait]
impl Cloud for Login {
    fn default_region(&self) -> String {
        REGIONS[0].into()
    }

    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.connect_to(PROJECTS[0], access).await
    }

    /// The file's project comes first, so that a flag which names another one is a guard.
    async fn connect_to(&self, account: &str, _access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        let name = self.project_of_file.as_deref().unwrap_or(account).to_owned();
        let project = Project { sim: self.sim.clone(), name };
        project.call(Action::LogIn).await.map_err(problem)?;
        Ok(Arc::new(project))
    }
}

#[async_trait]
impl Provider for Project {
    fn account(&self) -> &str {
        &self.name
    }

    async fn regions(&self) -> Result<Vec<Arc<str>>, Problem> {
        Ok(REGIONS.map(Arc::from).into())
    }

    async fn list(&self, scope: &Scope, search: &Search) -> Listing {
        use world::Kind::*;
        let (kinds, region): (&[world::Kind], _) = match scope {
            Scope::Region(region) => (&[Server, Address], Some(region.to_string())),
            Scope::Presence(region) => (&[Server], Some(region.to_string())),
            Scope::Zones => (&[Zone], None),
            Scope::Identity => (&[Folder, Disk, Network, Firewall], None),
        };
        let mut listing = Listing::default();
        for &kind in kinds {
            match self.call(Action::List(kind, region.clone())).await {
                Ok(things) => listing.resources.extend(things.into_iter().map(resource)),
                Err(failure) => listing.gaps.push(Gap::of(kind_of(kind), true, problem(failure))),
            }
        }
        if matches!(scope, Scope::Presence(_)) {
            listing.resources.retain(|server| server.tags.as_ref().is_some_and(|labels| search.wants(labels)));
        }
        listing
    }

    async fn records(&self, zone: &Resource, under: Option<&str>) -> Result<Vec<Resource>, Problem> {
        let mut records = self.call(Action::List(world::Kind::Record, None)).await.map_err(problem)?;
        records.retain(|record| record.within.as_deref() == Some(&zone.id));
        records.retain(|record| under.is_none_or(|domain| is_under(&record.name, domain)));
        Ok(records.into_iter().map(resource).collect())
    }

    fn forget(&self, _resource: &Resource) {}

    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome> {
        join_all(batch.iter().map(|resource| self.apply_to(operation, resource))).await
    }

    async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        let poll = async |resource: &Arc<Resource>| match self.get(resource).await {
            Ok(None) => Outcome::Done,
            Ok(Some(thing)) if thing.state == State::Deleting => Outcome::Pending,
            Ok(Some(_)) => Outcome::Present,
            Err(problem) => Outcome::Again(problem),
        };
        let mut outcomes = Vec::new();
        for resource in batch.iter() {
            outcomes.push(poll(resource).await);
        }
        outcomes
    }

    async fn current_tags(&self, batch: &Batch) -> Result<HashMap<Id, Tags>, Problem> {
        let mut labels = HashMap::new();
        for resource in batch.iter() {
            if let Some(thing) = self.get(resource).await? {
                labels.insert(resource.id.clone(), thing.labels.into_iter().collect());
            }
        }
        Ok(labels)
    }
}

impl Project {
    async fn call(&self, action: Action) -> Result<Vec<Thing>, Failure> {
        let mut request = Request { project: self.name.clone(), action };
        for attempt in 1..ATTEMPTS {
            match self.sim.request(&mut request).await.outcome {
                Err(failure) if may_pass(&failure) => tokio::time::sleep(attempt * Duration::from_millis(300)).await,
                outcome => return outcome,
            }
        }
        self.sim.request(&mut request).await.outcome
    }

    /// The thing as it is now, unless it is gone.
    async fn get(&self, resource: &Resource) -> Result<Option<Thing>, Problem> {
        match self.call(Action::Get(resource.id.to_string())).await {
            Ok(mut things) => Ok(things.pop()),
            Err(failure) if failure.code == "not-found" => Ok(None),
            Err(failure) => Err(problem(failure)),
        }
    }

    async fn apply_to(&self, operation: &Operation, resource: &Resource) -> Outcome {
        let id = resource.id.to_string();
        let action = match operation.clone() {
            Operation::Delete { .. } => Action::Delete(id),
            Operation::Tag { key, value } => Action::Label { id, key, value: Some(value) },
            Operation::Untag { key, .. } => Action::Label { id, key, value: None },
            Operation::Empty | Operation::Separate => unreachable!("no kind of the toy's is remade or separable"),
        };
        let takes_time = matches!(action, Action::Delete(_)) && *resource.kind == SERVER;
        match self.call(action).await {
            Ok(_) if takes_time => Outcome::Pending,
            Ok(_) => Outcome::Done,
            Err(failure) if failure.code == "not-found" => Outcome::Done,
            Err(failure) if failure.code == "in-use" => Outcome::InUse(problem(failure)),
            Err(failure) if may_pass(&failure) => Outcome::Again(problem(failure)),
            Err(failure) => Outcome::Final(problem(failure)),
        }
    }
}

fn may_pass(failure: &Failure) -> bool {
    failure.status == 429 || failure.status >= 500
}

fn problem(failure: Failure) -> Problem {
    let cause = match failure.code {
        "denied" => Cause::Denied,
        "in-use" => Cause::InUse,
        _ if may_pass(&failure) => Cause::Unavailable,
        _ => Cause::Other,
    };
    Problem::new(cause, failure.message)
}

fn kind_of(kind: world::Kind) -> &'static Kind {
    match kind {
        world::Kind::Folder => &FOLDER,
        world::Kind::Server => &SERVER,
        world::Kind::Disk => &DISK,
        world::Kind::Address => &ADDRESS,
        world::Kind::Network => &NETWORK,
        world::Kind::Firewall => &FIREWALL,
        world::Kind::Zone => &ZONE,
        world::Kind::Record => &RECORD,
    }
}

/// Puts a thing into the engine's terms.
fn resource(thing: Thing) -> Resource {
    let mut resource = Resource::new(kind_of(thing.kind), thing.id)
        .named(thing.name)
        .tagged(thing.labels.into_iter().collect())
        .created(thing.created)
        .going_if(thing.state == State::Deleting)
        .link(Relation::Uses, thing.uses);
    resource.region = thing.region.map(Arc::from);
    match thing.kind {
        world::Kind::Zone => {
            Resource { detail: Detail::Zone { private: thing.is_private, reference: String::new() }, ..resource }
        }
        world::Kind::Record => {
            let targets = Vec::from_iter(thing.ip.map(|name| Host { name, balancer: None }));
            resource.detail = Detail::Record { record_type: "A".into(), targets };
            resource.link(Relation::PartOf, &thing.within).link(Relation::Uses, &thing.within)
        }
        world::Kind::Address => resource.with_handle(Ip(thing.ip.unwrap_or_default())).link(Relation::In, thing.within),
        _ => resource.link(Relation::In, thing.within),
    }
}
