//! The engine's questions, each passed on to the module that answers it.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::{join_all, try_join_all};
use tagsweep_api::{
    Batch, Cause, EndpointCheck, Id, Listing, Operation, Outcome, PermissionCheck, Problem, Provider, Resource, Rights,
    Scope, Search, Tags,
};

use crate::api::{Category, Client, Fault, Result, unless_gone};
use crate::checks;
use crate::facts::{Facts, Specifics};
use crate::listing;
use crate::objects::tags::TagObject;
use crate::objects::{attributes, drs, folders, machines, policies, tags, volumes};
use crate::pending::Pending;
use crate::vcenter::VCenter;

/// The vCenters that a cluster may span, which the engine takes as one account.
pub struct VCenters {
    account: String,
    all: Vec<VCenter>,
    pending: Pending,
}

impl VCenters {
    pub fn new(account: String, clients: Vec<Arc<Client>>) -> VCenters {
        VCenters { account, all: clients.into_iter().map(VCenter::new).collect(), pending: Pending::default() }
    }

    fn vcenter_of(&self, resource: &Resource) -> &VCenter {
        let name = &Facts::of(resource).vcenter;
        self.all.iter().find(|vcenter| vcenter.name == *name).expect("it was listed in one of them")
    }

    async fn apply_to(&self, operation: &Operation, resource: &Resource) -> Outcome {
        let vcenter = self.vcenter_of(resource);
        let changed = match (operation, &Facts::of(resource).specifics) {
            (Operation::Delete { .. }, Specifics::Machine { object, listed }) => {
                match machines::begin_delete(&vcenter.client, object, listed).await {
                    Ok(task) => return self.pending.watch(resource, vcenter.client.clone(), task),
                    Err(fault) => unless_gone(Err(fault)),
                }
            }
            (Operation::Delete { .. }, _) => unless_gone(delete(vcenter, resource).await),
            (Operation::Separate, Specifics::Disk { file, holders }) => {
                let detach =
                    |machine| async move { unless_gone(machines::detach(&vcenter.client, machine, file).await) };
                try_join_all(holders.iter().map(detach)).await.map(|_| vcenter.note_detached(resource))
            }
            (Operation::Tag { key, value }, _) => set_mark(vcenter, resource, key, Some(value)).await,
            (Operation::Untag { key, .. }, _) => unless_gone(set_mark(vcenter, resource, key, None).await),
            (Operation::Separate | Operation::Empty, _) => unreachable!("no other kind is separated, and none emptied"),
        };
        changed.map_or_else(|fault| fault.outcome(), |()| Outcome::Done)
    }
}

/// Deletes what takes no more than one short task, and waits for that.
async fn delete(vcenter: &VCenter, resource: &Resource) -> Result {
    let client = &*vcenter.client;
    match &Facts::of(resource).specifics {
        Specifics::Folder { object } => folders::delete(client, object).await,
        Specifics::Volume { id } => {
            unless_gone(volumes::delete(client, id).await).inspect(|()| vcenter.note_deleted_volume(id))
        }
        Specifics::Policy { id } => policies::delete(client, id).await,
        Specifics::Group { compute_cluster, machines, .. } => {
            drs::delete_group(client, compute_cluster, &resource.name, machines).await
        }
        Specifics::Rule { compute_cluster, key, machines, .. } => {
            drs::delete_rule(client, compute_cluster, key, &resource.name, machines).await
        }
        Specifics::Tag { id } => tags::delete(client, TagObject::Tag, id).await,
        Specifics::Category { id, tags } => tags::delete_category(client, id, tags).await,
        Specifics::Machine { .. } | Specifics::Disk { .. } | Specifics::Other => {
            Err(Fault::new(Category::Refused, "", "it goes only with a virtual machine of the cluster's"))
        }
    }
}

/// Sets one of tagsweep's marks or, with no value, removes it.
async fn set_mark(vcenter: &VCenter, resource: &Resource, key: &str, value: Option<&str>) -> Result {
    match &Facts::of(resource).specifics {
        Specifics::Machine { object, .. } | Specifics::Folder { object } => {
            attributes::set(vcenter, object, key, value.unwrap_or_default()).await
        }
        Specifics::Volume { id } => volumes::set_label(&vcenter.client, id, key, value).await,
        Specifics::Tag { id } => tags::set_mark(vcenter, id, key, value).await,
        _ => Err(Fault::new(Category::Refused, "", "it cannot hold a mark")),
    }
}

#[async_trait]
impl Provider for VCenters {
    fn account(&self) -> &str {
        &self.account
    }

    async fn regions(&self) -> std::result::Result<Vec<Arc<str>>, Problem> {
        Ok(Vec::new())
    }

    async fn list(&self, _scope: &Scope, search: &Search) -> Listing {
        listing::list(&self.all, search).await
    }

    async fn records(&self, _zone: &Resource, _under: Option<&str>) -> std::result::Result<Vec<Resource>, Problem> {
        Ok(Vec::new())
    }

    /// Only the names of tags are remembered. What has them is read by every listing.
    fn forget(&self, _resource: &Resource) {}

    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome> {
        join_all(batch.iter().map(|resource| self.apply_to(operation, resource))).await
    }

    async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        self.pending.poll(batch).await
    }

    async fn current_tags(&self, batch: &Batch) -> std::result::Result<HashMap<Id, Tags>, Problem> {
        let mut current = HashMap::new();
        for vcenter in &self.all {
            let mut by_volume_id = HashMap::new();
            for resource in batch.iter().filter(|resource| Facts::of(resource).vcenter == vcenter.name) {
                if let Specifics::Volume { id } = &Facts::of(resource).specifics {
                    by_volume_id.insert(id.as_str(), &resource.id);
                }
            }
            let ids: Vec<_> = by_volume_id.keys().copied().collect();
            for volume in volumes::read(&vcenter.client, &ids).await.map_err(|fault| fault.problem())? {
                current.extend(by_volume_id.get(&*volume.id).map(|&id| (id.clone(), listing::tags_of_volume(&volume))));
            }
        }
        Ok(current)
    }

    async fn check_endpoints(&self, _region: &str) -> Vec<EndpointCheck> {
        join_all(self.all.iter().map(|vcenter| checks::endpoints::check(&vcenter.client))).await.concat()
    }

    async fn check_permissions(&self, rights: Rights, _region: &str) -> std::result::Result<PermissionCheck, Problem> {
        checks::permissions::check(&self.all, rights).await.map_err(|fault| fault.problem())
    }

    fn caller(&self) -> Option<&str> {
        self.all.first().map(|vcenter| vcenter.client.user())
    }

    async fn creator(&self, _resource: &Resource) -> std::result::Result<Option<String>, Problem> {
        Err(Problem::new(Cause::Unsupported, "--who works on AWS only"))
    }

    async fn daily_cost(&self, _resources: &[Arc<Resource>]) -> std::result::Result<f64, Problem> {
        Err(Problem::new(Cause::Unsupported, "--cost works on AWS only"))
    }
}
