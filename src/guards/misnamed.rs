//! For a cluster of which nothing was found: checks that this is not merely because its ID is wrong.

use std::collections::BTreeSet;

use tagsweep_api::conventions::Stake;
use tagsweep_api::infra_id;

use crate::model::{Abort, InfraId, Listings, Target, Warning, marks};

/// IDs that differ in no more letters than this are similar.
const MOST_TYPOS: usize = 2;

/// An infra ID that is really a cluster's name is an error, and one that is similar to another is worth a warning.
pub fn check_not_misnamed(listings: &Listings, target: &Target) -> Result<Option<Warning>, Abort> {
    let Some(id) = target.identity.infra_id() else { return Ok(None) };
    let claims = listings.resources().flat_map(|resource| marks::claims(target.conventions(), resource));
    let owners = claims.filter(|claim| claim.stake == Stake::Owns && claim.cluster != id);
    let others: BTreeSet<_> = owners.map(|claim| claim.cluster).collect();

    let (lower_id, own_stem) = (id.to_lowercase(), infra_id::stem(id));
    let stem_if_a_name = infra_id::stem_of_name(&lower_id);
    let (with_that_name, others): (Vec<_>, Vec<_>) =
        others.into_iter().map(InfraId::from).partition(|other| infra_id::stem(other) == Some(&stem_if_a_name));
    // A long infra ID that is cut like a name gives its own stem, and so that of every cluster of the same name.
    if !with_that_name.is_empty() && own_stem != Some(&stem_if_a_name) {
        return Err(Abort::NameGivenAsId { given: id.into(), clusters: with_that_name });
    }
    let is_similar = |other: &InfraId| {
        let has_same_name = own_stem.is_some() && infra_id::stem(other) == own_stem;
        has_same_name || strsim::osa_distance(&other.to_lowercase(), &lower_id) <= MOST_TYPOS
    };
    let similar: Vec<_> = with_that_name.into_iter().chain(others.into_iter().filter(is_similar)).collect();
    Ok((!similar.is_empty()).then_some(Warning::SimilarIds(similar)))
}
