//! Asks the platform's Kubernetes service for a cluster's control plane.

use futures::future::join_all;

use super::lister::Lister;
use crate::model::{ControlPlane, Region, is_permanent};

/// Of several failures, one that may pass is told first.
pub async fn find_control_plane(lister: &Lister, cluster: &str, regions: &[Region]) -> ControlPlane {
    let answers = join_all(regions.iter().map(|region| lister.provider.has_control_plane(cluster, region))).await;
    if let Some((region, _)) = regions.iter().zip(&answers).find(|(_, answer)| **answer == Ok(true)) {
        return ControlPlane::In(region.clone());
    }
    let failure = answers.into_iter().filter_map(Result::err).min_by_key(is_permanent);
    failure.map_or(ControlPlane::Gone, |problem| ControlPlane::Unknown(Box::new(problem)))
}
