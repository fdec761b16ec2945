//! Finds out which members of a batch made a call fail, and lets the others through.

use tagsweep_api::{Batch, Outcome};

use crate::fault::{Fault, Result};

/// Sends a batch, and again in smaller pieces while one bad member can explain a failure.
/// `send` gives the failures that a successful reply lists, by id. The result is in the batch's order.
pub async fn isolate<F>(batch: &Batch, send: impl Fn(Batch) -> F) -> Vec<Result>
where
    F: Future<Output = Result<Vec<(String, Fault)>>>,
{
    let mut faults = std::collections::HashMap::new();
    let mut pieces = vec![batch.clone()];
    while let Some(piece) = pieces.pop() {
        match send(piece.clone()).await {
            Ok(failed) => faults.extend(failed),
            Err(fault) if piece.len() > 1 && fault.concerns_an_item() => {
                let (named, rest): (Vec<_>, Vec<_>) =
                    piece.iter().cloned().partition(|r| fault.message.contains(&*r.id));
                if named.is_empty() {
                    pieces.extend(piece.split(piece.len().div_ceil(2)));
                } else {
                    pieces.extend(named.into_iter().map(Batch::of).chain(Batch::new(rest)));
                }
            }
            Err(fault) => faults.extend(piece.ids().into_iter().map(|id| (id, fault.clone()))),
        }
    }
    batch.iter().map(|resource| faults.remove(&*resource.id).map_or(Ok(()), Err)).collect()
}

/// The same outcome for every member.
pub fn all(batch: &Batch, outcome: Outcome) -> Vec<Outcome> {
    vec![outcome; batch.len()]
}
