//! The engine's questions, each passed on to the module that answers it.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use tagsweep_api::conventions::Tag;
use tagsweep_api::{
    Batch, Cause, EndpointCheck, Gap, Id, Listing, Operation, Outcome, PermissionCheck, Problem, Provider, Resource,
    Rights, Scope, Search, Tags,
};

use crate::subscription::Subscription;
use crate::{changes, checks, dns, kinds, listing, separation, tags, tenant};

#[async_trait]
impl Provider for Subscription {
    fn account(&self) -> &str {
        &self.id
    }

    async fn regions(&self) -> Result<Vec<Arc<str>>, Problem> {
        Subscription::regions(self).await.map_err(|fault| fault.problem())
    }

    /// Each listing covers all regions, so any scope but the zones gives the whole subscription.
    async fn list(&self, scope: &Scope, search: &Search) -> Listing {
        match scope {
            Scope::Zones => dns::zones::list(self).await,
            _ => listing::whole_subscription(self, search).await,
        }
    }

    async fn records(&self, zone: &Resource, under: Option<&str>) -> Result<Vec<Resource>, Problem> {
        dns::records::list(self, zone, under).await.map_err(|fault| fault.problem())
    }

    /// Every listing has the tags, so none are remembered.
    fn forget(&self, _resource: &Resource) {}

    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome> {
        join_all(batch.iter().map(|resource| self.apply_to(operation, resource))).await
    }

    async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        let outcomes = self.pending.poll(self, batch).await;
        batch.iter().zip(outcomes).map(|(resource, outcome)| self.remembering(resource, outcome)).collect()
    }

    async fn current_tags(&self, batch: &Batch) -> Result<HashMap<Id, Tags>, Problem> {
        let items = self.read_again(batch).await.map_err(|fault| fault.problem())?;
        Ok(items.into_iter().map(|(id, item)| (id, item.tags())).collect())
    }

    /// Most credentials may not read Graph, and nobody keeps a cluster through its applications.
    fn index_covers(&self, gap: &Gap) -> bool {
        gap.what == kinds::APPLICATION.name
    }

    async fn other_account_with(&self, marks: &[Tag]) -> Result<Option<String>, Problem> {
        tenant::other_with_group(self, marks).await.map_err(|fault| fault.problem())
    }

    async fn check_endpoints(&self, _region: &str) -> Vec<EndpointCheck> {
        checks::endpoints::check(self).await
    }

    async fn check_permissions(&self, rights: Rights, _region: &str) -> Result<PermissionCheck, Problem> {
        checks::permissions::check(self, rights).await.map_err(|fault| fault.problem())
    }

    fn caller(&self) -> Option<&str> {
        self.client.credentials.client()
    }

    async fn creator(&self, _resource: &Resource) -> Result<Option<String>, Problem> {
        Err(Problem::new(Cause::Unsupported, "--who works on AWS only"))
    }

    async fn daily_cost(&self, _resources: &[Arc<Resource>]) -> Result<f64, Problem> {
        Err(Problem::new(Cause::Unsupported, "--cost works on AWS only"))
    }
}

impl Subscription {
    async fn apply_to(&self, operation: &Operation, resource: &Resource) -> Outcome {
        let changed = match operation {
            Operation::Delete { .. } => {
                return self.remembering(resource, self.pending.note(resource, changes::delete(self, resource).await));
            }
            Operation::Tag { key, value } => {
                return tags::set(self, resource, key, value).await.map_or_else(|it| it.outcome(), |()| Outcome::Done);
            }
            Operation::Untag { key, value } => tags::remove(self, resource, key, value).await,
            Operation::Separate => {
                let separated = separation::keep_disk_from_machines(self, resource).await;
                return separated.map_or_else(|fault| fault.outcome(), |()| Outcome::Done);
            }
            Operation::Empty => unreachable!("a storage account goes with its contents"),
        };
        changed.map_or_else(|fault| fault.outcome_unless_gone(), |()| Outcome::Done)
    }

    /// Takes note of a delete that has ended.
    fn remembering(&self, resource: &Resource, outcome: Outcome) -> Outcome {
        if outcome == Outcome::Done {
            self.note_gone(&resource.id);
        }
        outcome
    }
}
