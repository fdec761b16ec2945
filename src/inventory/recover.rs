//! Rebuilds a `metadata.json`, and says where each field came from.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tagsweep_api::Detail;

use super::{Cluster, Inventory};
use crate::identity::infra_id::{may_be_cut, stem};
use crate::identity::maker::Maker;
use crate::identity::marks::{self, OWNED};
use crate::words::{count, some_of};

/// `fallback_region` serves when only global resources are left, since the file must name one.
pub fn metadata(cluster: &Cluster, fallback_region: &str) -> (Value, Vec<(&'static str, String)>) {
    let id = &cluster.id;
    let uuids: BTreeSet<_> = cluster.own.iter().filter_map(|resource| resource.tag(marks::CLUSTER_UUID)).collect();
    let uuid = uuids.first().filter(|uuid| uuids.len() == 1 && !uuid.trim().is_empty());
    let mut identifier = vec![json!({format!("{}{id}", marks::KUBERNETES): OWNED})];
    identifier.extend(uuid.map(|uuid| json!({marks::CLUSTER_UUID: uuid})));
    identifier.push(json!({format!("{}{id}", marks::CLUSTER_API): OWNED}));

    let region = cluster.regions.first().map_or(fallback_region, |region| region);
    let mut aws = json!({"region": region, "identifier": identifier});
    if let Some(domain) = &cluster.domain {
        aws["clusterDomain"] = json!(domain);
    }
    let fields = [
        ("clusterName", Some(json!(cluster.name()))),
        ("clusterID", uuid.map(|uuid| json!(uuid))),
        ("infraID", Some(json!(id))),
        ("aws", Some(aws)),
        ("featureSet", Some(json!(""))),
        ("customFeatureSet", Some(Value::Null)),
    ];
    let file: Map<_, _> = fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    (file.into(), sources(cluster, uuid.is_some()))
}

/// `openshift-install` deletes DNS records by their names alone, so this file would let it take other clusters' too.
pub fn warning(cluster: &Cluster, inventory: &Inventory) -> Option<String> {
    let shares_a_zone = |other: &Cluster| {
        let mut zones = cluster.shared.iter().filter(|resource| matches!(resource.detail, Detail::Zone { .. }));
        zones.any(|zone| other.shared.iter().any(|theirs| theirs.id == zone.id))
    };
    let is_at_risk = |other: &&Cluster| {
        let is_namesake = match (&cluster.domain, &other.domain) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => cluster.name() == other.name(),
        };
        // In a shared zone it takes every name that ends with the domain, also in the middle of a label.
        let is_caught_by_suffix = shares_a_zone(other) && other.name().ends_with(cluster.name());
        let is_living = other.maker != Maker::Ccoctl && other.members().next().is_some();
        other.id != cluster.id && is_living && (is_namesake || is_caught_by_suffix)
    };
    let others = inventory.clusters.iter().chain(&inventory.outside).filter(is_at_risk);
    let ids: BTreeSet<_> = others.map(|other| other.id.as_str()).collect();
    (!ids.is_empty()).then(|| {
        format!(
            "given this file, openshift-install would also delete the DNS records of {}, since it goes by their names. \
             `tagsweep destroy` leaves them",
            some_of(&Vec::from_iter(ids), 5)
        )
    })
}

fn sources(cluster: &Cluster, has_uuid: bool) -> Vec<(&'static str, String)> {
    let name = match (cluster.exact_name(), stem(&cluster.id)) {
        (_, None) => "the cluster's tag",
        (Some(_), _) => "the leading labels of the domain",
        (None, _) if may_be_cut(&cluster.id) => "the infra ID, which may have cut it short",
        (None, _) => "the infra ID, in which a dash may stand for a dot",
    };
    let region = match &cluster.regions[..] {
        [] => "not recovered: only global resources are left, so the configured region stands in".into(),
        [_] => "where its resources are".into(),
        [_, others @ ..] => {
            format!("where its machines are; `destroy --cluster` also reaches what it has in {}", some_of(others, 5))
        }
    };
    let zone = cluster
        .own
        .iter()
        .find(|r| matches!(r.detail, Detail::Zone { .. }) && Some(&r.name) == cluster.domain.as_ref());
    let domain = match (zone, &cluster.domain) {
        (Some(zone), _) => format!("the name of its zone {}", zone.id),
        (None, Some(_)) => "the DNS records that were made for it".into(),
        (None, None) => "not recovered: no zone or record in this account tells it".into(),
    };
    let uuid = if has_uuid {
        "the tag openshiftClusterID"
    } else {
        "not recovered: no tag holds it, and a destroy does not need it"
    };
    vec![
        ("infraID", format!("the tags of {}", count(cluster.members().count() + cluster.shared.len(), "resource"))),
        ("clusterName", name.into()),
        ("clusterID", uuid.into()),
        ("aws.region", region),
        ("aws.identifier", "the tags that the installer derives from the infra ID".into()),
        ("aws.clusterDomain", domain),
        ("aws.hostedZoneRole", "not recovered: add it if the private zone is in another account".into()),
        ("aws.serviceEndpoints", "not recovered: add them if the install used any".into()),
    ]
}
