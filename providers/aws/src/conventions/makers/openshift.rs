//! The OpenShift installer. It has no tag of its own on AWS, so it is known by the names that it gives.
//!
//! A cluster on user-provisioned infrastructure (UPI) is its too. There, stacks hold the machines and the network.

use std::collections::BTreeSet;

use tagsweep_api::{Class, Resource, infra_id};

use super::{Evidence, cluster_api};
use crate::conventions::names::{after_id, as_in_iam, has_name, is_ignition_bucket, is_named_as_node};
use crate::conventions::tags::NAME;
use crate::s3::bucket;

/// What follows the infra ID in names that only the installer gives, because they serve a control plane.
const CONTROL_PLANE_NAMES: &[&str] = &[
    "master",
    "master-role",
    "master-profile",
    "master-sg",
    "bootstrap",
    "bootstrap-role",
    "bootstrap-sg",
    "int",
    "ext",
    "aint",
    "aext",
    "sint",
];

const LONGEST_BUCKET_NAME: usize = 63;

/// Whether the cluster has something with a name that no other maker gives.
pub(super) fn has_control_plane_names(evidence: &Evidence<'_>) -> bool {
    let id = evidence.infra_id;
    infra_id::is_unique(id) && evidence.originals.iter().any(|resource| serves_control_plane(id, resource))
}

/// Whether a cluster that no longer runs has left what the installer's clusters leave. A hosted cluster has some of
/// these too, so they tell nothing while machines run.
pub(super) fn left_remains(evidence: &Evidence<'_>) -> bool {
    let id = evidence.infra_id;
    let has_remains =
        cluster_api::made_a_network(evidence) || evidence.originals.iter().any(|resource| serves_workers(id, resource));
    infra_id::is_unique(id) && !evidence.has_machines && has_remains
}

/// OpenShift Data Foundation makes an untagged bucket named `nb.MILLISECONDS.` and as much of `apps.DOMAIN` as fits.
pub(super) fn likeness(domains: &BTreeSet<String>, resource: &Resource) -> Option<&'static str> {
    if *resource.kind != bucket::TYPE.kind {
        return None;
    }
    let (time, ending) = resource.name.strip_prefix("nb.")?.split_once('.')?;
    let is_in = |domain: &String| is_cut_to_fit(&resource.name, ending, &format!("apps.{domain}"));
    let is_its = time.parse::<u64>().is_ok() && domains.iter().any(is_in);
    is_its.then_some("it has the name that OpenShift Data Foundation gives its bucket in this domain")
}

/// Whether a bucket's name ends in as many labels of the domain as fit. `b.c` is all that fits of `a.b.c` only if `a.`
/// would have made the name too long.
fn is_cut_to_fit(name: &str, ending: &str, domain: &str) -> bool {
    let Some(cut_off) = domain.strip_suffix(&format!(".{ending}")) else { return domain == ending };
    let next_label = cut_off.rsplit('.').next().unwrap_or(cut_off);
    name.len() + next_label.len() + ".".len() > LONGEST_BUCKET_NAME
}

fn serves_control_plane(id: &str, resource: &Resource) -> bool {
    let name_tag = resource.tag(NAME).unwrap_or_default();
    is_named_as_node(id, resource)
        || has_name(id, &resource.name, CONTROL_PLANE_NAMES)
        || has_name(id, name_tag, CONTROL_PLANE_NAMES)
        || is_ignition_bucket(id, resource)
        || operator_of(id, resource).is_some_and(|operator| operator.starts_with("openshift-machine-api-"))
}

fn serves_workers(id: &str, resource: &Resource) -> bool {
    let is_known =
        |operator: &str| operator.starts_with("openshift-") || operator.starts_with("aws-ebs-csi-driver-operator");
    (resource.class == Class::Identity && operator_of(id, resource).is_some_and(is_known))
        || has_name(id, &resource.name, &["worker-role", "worker-profile"])
        || after_id(id, &resource.name).is_some_and(|ending| ending.starts_with("image-registry"))
}

/// What follows the infra ID, whole or cut short, in the name of an operator's IAM user or role.
fn operator_of<'a>(id: &str, resource: &'a Resource) -> Option<&'a str> {
    after_id(as_in_iam(id), &resource.name).or(after_id(id, &resource.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odfs_bucket_has_as_much_of_the_domain_as_fits() {
        const LONG: &str = "a-cluster-with-a-long-name.testing.example.com";
        for (domain, ending, is_alike) in [
            ("demo.example.com", "apps.demo.example.com", true),
            ("demo.example.com", "apps.my-demo.example.com", false),
            ("demo.example.com", "example.com", false),
            (LONG, LONG, true),
            (LONG, "testing.example.com", false),
        ] {
            let found = Resource::new(&bucket::TYPE.kind, "id").named(format!("nb.1780000000000.{ending}"));
            assert_eq!(likeness(&BTreeSet::from([domain.to_owned()]), &found).is_some(), is_alike, "{ending}");
        }
    }
}
