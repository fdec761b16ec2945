//! The engine's questions, each passed on to the service that answers it.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use tagsweep_api::{
    Batch, Cause, EndpointCheck, Id, Listing, Operation, Outcome, PermissionCheck, Problem, Provider, Resource, Rights,
    Scope, Search, Tags,
};
use tagsweep_kit::batch::each;

use crate::api::{Category, Fault};
use crate::facts::{Details, Facts};
use crate::kinds::Family;
use crate::labels::{self, LabelChange};
use crate::project::Project;
use crate::{checks, compute, dns, filestore, iam, listing, storage};

const PROTECTION: &str = "deletion protection";

#[async_trait]
impl Provider for Project {
    fn account(&self) -> &str {
        &self.id
    }

    async fn regions(&self) -> Result<Vec<Arc<str>>, Problem> {
        compute::regions(self).await.map_err(|fault| fault.problem())
    }

    /// Compute Engine lists all regions in one call, so any scope but the zones gives the whole project.
    async fn list(&self, scope: &Scope, search: &Search) -> Listing {
        match scope {
            Scope::Zones => dns::zones::list(self).await,
            _ => listing::whole_project(self, search).await,
        }
    }

    async fn records(&self, zone: &Resource, under: Option<&str>) -> Result<Vec<Resource>, Problem> {
        dns::records::list(self, zone, under).await.map_err(|fault| fault.problem())
    }

    /// Every listing has the labels, so none are remembered.
    fn forget(&self, _resource: &Resource) {}

    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome> {
        match (operation, Family::of(batch.head().kind)) {
            (Operation::Delete { .. }, Family::Record) => dns::records::delete(self, batch).await,
            (Operation::Delete { .. }, Family::RoleBinding) => {
                let removed = iam::bindings::remove(self, batch).await;
                vec![removed.map_or_else(|fault| fault.outcome(), |()| Outcome::Done); batch.len()]
            }
            _ => join_all(batch.iter().map(|resource| self.apply_to(operation, resource))).await,
        }
    }

    async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        self.pending.poll(self, batch).await
    }

    async fn current_tags(&self, batch: &Batch) -> Result<HashMap<Id, Tags>, Problem> {
        let read = |resource: Arc<Resource>| async move {
            match self.current_labels(&resource).await {
                Ok(found) => Ok(Some((resource.id.clone(), labels::as_tags(found)))),
                Err(Fault { category: Category::NotFound, .. }) => Ok(None),
                Err(fault) => Err(fault),
            }
        };
        match each(batch.to_vec(), read).await {
            Ok(found) => Ok(found.into_iter().flatten().collect()),
            // The installer's permissions to delete let it list, but not get.
            Err(Fault { category: Category::Denied, .. }) => {
                self.labels_by_listing(batch).await.map_err(|fault| fault.problem())
            }
            Err(fault) => Err(fault.problem()),
        }
    }

    async fn protection(&self, resource: &Resource) -> Result<Option<&'static str>, Problem> {
        Ok(Facts::of(resource).is_protected.then_some(PROTECTION))
    }

    async fn check_endpoints(&self, _region: &str) -> Vec<EndpointCheck> {
        checks::endpoints::check(self).await
    }

    async fn check_permissions(&self, rights: Rights, _region: &str) -> Result<PermissionCheck, Problem> {
        checks::permissions::check(self, rights).await.map_err(|fault| fault.problem())
    }

    fn caller(&self) -> Option<&str> {
        self.client.credentials.caller()
    }

    async fn creator(&self, _resource: &Resource) -> Result<Option<String>, Problem> {
        Err(Problem::new(Cause::Unsupported, "--who works on AWS only"))
    }

    async fn daily_cost(&self, _resources: &[Arc<Resource>]) -> Result<f64, Problem> {
        Err(Problem::new(Cause::Unsupported, "--cost works on AWS only"))
    }

    async fn zones_bound_to(&self, network: &Resource) -> Result<Vec<Id>, Problem> {
        let is_bound = |zone: &&Resource| match &Facts::of(zone).details {
            Details::Zone { networks, .. } => networks.contains(&network.id),
            _ => false,
        };
        Ok(self.zones.lock().expect("no holder panics").iter().filter(is_bound).map(|zone| zone.id.clone()).collect())
    }
}

impl Project {
    async fn apply_to(&self, operation: &Operation, resource: &Resource) -> Outcome {
        let changed = match operation {
            Operation::Delete { lift_protection } => return self.delete(resource, *lift_protection).await,
            Operation::Empty => storage::empty(self, resource).await,
            Operation::Separate => compute::changes::keep_disk_from_instances(self, resource).await,
            Operation::Untag { key, value } => self.relabel(resource, LabelChange::Remove { key, value }).await,
            Operation::Tag { key, value } => {
                let labelled = self.relabel(resource, LabelChange::Set { key, value }).await;
                return labelled.map_or_else(|fault| fault.outcome(), |()| Outcome::Done);
            }
        };
        changed.map_or_else(|fault| fault.outcome_unless_gone(), |()| Outcome::Done)
    }

    async fn delete(&self, resource: &Resource, lift_protection: bool) -> Outcome {
        let (family, is_protected) = (Family::of(resource.kind), Facts::of(resource).is_protected);
        if is_protected && !lift_protection {
            return Outcome::Final(Problem::new(Cause::Protected, format!("it has {PROTECTION}")));
        }
        let deleted = match family {
            Family::Compute => return self.pending.note(resource, compute::changes::delete(self, resource).await),
            Family::Filestore => return self.pending.note(resource, filestore::delete(self, resource).await),
            Family::Bucket => storage::delete(self, resource).await,
            Family::Zone => dns::zones::delete(self, resource).await,
            Family::ServiceAccount => iam::accounts::delete(self, resource).await,
            Family::Record | Family::RoleBinding => unreachable!("they are deleted in batches"),
        };
        deleted.map_or_else(|fault| fault.outcome_unless_gone(), |()| Outcome::Done)
    }
}
