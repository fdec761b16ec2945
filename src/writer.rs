//! The only way in which the engine changes the cloud, so that no change can miss the audit trail.

use std::sync::Arc;

use tagsweep_api::{Batch, Operation, Outcome, Problem, Provider, Resource};

use crate::model::{Audit, Change, Identity, Moment, Purpose};

/// Makes the changes for one cluster.
#[derive(Clone)]
pub struct Writer {
    provider: Arc<dyn Provider>,
    audit: Option<Arc<dyn Audit>>,
    cluster: Arc<Identity>,
}

impl Writer {
    pub fn new(provider: &Arc<dyn Provider>, audit: Option<&Arc<dyn Audit>>, cluster: &Identity) -> Writer {
        Writer { provider: provider.clone(), audit: audit.cloned(), cluster: Arc::new(cluster.clone()) }
    }

    /// `purposes` and the outcomes are in the batch's order. Unless the trail has taken its lines, no call is made.
    pub async fn apply(&self, operation: &Operation, batch: &Batch, purposes: &[Purpose]) -> Vec<Outcome> {
        for (resource, purpose) in batch.iter().zip(purposes) {
            if let Err(problem) = self.record(operation, resource, purpose, Moment::Sending) {
                return vec![Outcome::Fatal(problem); batch.len()];
            }
        }
        let outcomes = self.provider.apply(operation, batch).await;
        for ((resource, purpose), outcome) in batch.iter().zip(purposes).zip(&outcomes) {
            // The call has been made, so its outcome stands. The failure stops the next one.
            let _ = self.record(operation, resource, purpose, Moment::Answered(outcome));
        }
        outcomes
    }

    pub async fn apply_to(&self, operation: &Operation, resource: &Arc<Resource>, purpose: Purpose) -> Outcome {
        self.apply(operation, &Batch::of(resource.clone()), &[purpose]).await.remove(0)
    }

    /// Records the end of a resource that no call's answer has told. A failure stops the next call.
    pub fn note_gone(&self, resource: &Resource, purpose: &Purpose) {
        let _ = self.record(&Operation::Delete { lift_protection: false }, resource, purpose, Moment::Gone);
    }

    fn record(
        &self,
        operation: &Operation,
        resource: &Resource,
        purpose: &Purpose,
        moment: Moment<'_>,
    ) -> Result<(), Problem> {
        let Some(audit) = &self.audit else { return Ok(()) };
        let (account, caller) = (self.provider.account(), self.provider.caller());
        audit.record(&Change { account, caller, cluster: &self.cluster, resource, operation, purpose }, moment)
    }
}
