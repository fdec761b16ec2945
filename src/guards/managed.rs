//! Refuses a cluster that a service manages, since the service would go on as if the cluster still existed.

use crate::model::{Abort, Ownership, Target, Verdict};

/// Of several services whose tags are found, the refusal names the first in the platform's list of makers.
pub fn check_unmanaged(target: &Target, ownership: &Ownership) -> Result<(), Abort> {
    let (identity, conventions) = (&target.identity, target.conventions());
    let own =
        ownership.decisions.values().filter(|decision| matches!(decision.verdict, Verdict::Owned | Verdict::Spared));
    // A backup's tags are those of its source, which may be long gone.
    let originals = own.map(|decision| &decision.resource).filter(|resource| resource.custodian.is_none());
    let managed =
        originals.filter_map(|resource| Some((conventions.manager_of(identity.infra_id(), resource)?, resource)));
    match managed.min_by_key(|(manager, _)| conventions.makers().iter().position(|maker| maker == manager)) {
        Some((manager, resource)) => {
            Err(Abort::Managed { cluster: Box::new(identity.clone()), manager, evidence: resource.clone() })
        }
        None => Ok(()),
    }
}
