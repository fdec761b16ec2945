//! Finds out which members of a batch made a call fail, and lets the others through.

use std::collections::HashMap;

use futures::future::join_all;
use tagsweep_api::{Batch, Outcome};

use crate::fault::{Fault, Result};

/// Sends a batch, and again in smaller pieces, all at once, while one bad member can explain a failure.
/// `send` gives the failures that a successful reply lists, by id. The result is in the batch's order.
pub async fn isolate<F>(batch: &Batch, send: impl Fn(Batch) -> F) -> Vec<Result>
where
    F: Future<Output = Result<Vec<(String, Fault)>>>,
{
    let mut faults = HashMap::new();
    let mut pieces = vec![batch.clone()];
    while !pieces.is_empty() {
        let sent = std::mem::take(&mut pieces);
        for (piece, result) in sent.iter().zip(join_all(sent.iter().cloned().map(&send)).await) {
            match result {
                Ok(failed) => faults.extend(failed),
                Err(fault) if piece.len() > 1 && fault.concerns_an_item() => {
                    // A member that the refusal names alone need not be sent again to be refused again.
                    let mut suspects = piece.to_vec();
                    if let [culprit] = piece.iter().filter(|r| fault.message.contains(&*r.id)).collect::<Vec<_>>()[..] {
                        suspects.retain(|resource| resource.id != culprit.id);
                        faults.insert(culprit.id.to_string(), fault);
                    }
                    pieces.extend(Batch::new(suspects).iter().flat_map(|rest| rest.split(rest.len().div_ceil(2))));
                }
                Err(fault) => faults.extend(piece.ids().into_iter().map(|id| (id, fault.clone()))),
            }
        }
    }
    batch.iter().map(|resource| faults.remove(&*resource.id).map_or(Ok(()), Err)).collect()
}

/// The same outcome for every member.
pub fn all(batch: &Batch, outcome: Outcome) -> Vec<Outcome> {
    vec![outcome; batch.len()]
}
