//! Tells who made a cluster, from its tags and from whole names that hold its ID. The ID's shape alone proves nothing.
//!
//! Each maker is one file. A new one also goes into `ALL`, and into `marked_on` or `of_cluster`. `rules`
//! gathers what else the makers tell the engine, such as a maker that shows only in the value of the cluster's key.

pub mod cluster_api;
pub mod eks;
mod gardener;
pub mod hypershift;
pub mod kops;
mod openshift;
mod rancher;
mod red_hat;
mod rules;

use std::sync::Arc;

use tagsweep_api::conventions::Maker;
use tagsweep_api::{Class, Resource, State};

/// Where several have their own tags on a cluster, the earlier one wins. A managed cluster also has the marks of the
/// installer that the service runs.
pub const ALL: &[Maker] = &[
    red_hat::OSD,
    red_hat::ROSA,
    eks::MAKER,
    hypershift::MAKER,
    kops::MAKER,
    cluster_api::MAKER,
    Maker::OPENSHIFT,
    rancher::MAKER,
    gardener::MAKER,
    Maker::CCOCTL,
    Maker::UNKNOWN,
];

/// What is known of one cluster, for each maker to recognise its own work by.
struct Evidence<'a> {
    infra_id: &'a str,
    /// What has the cluster's marks, without backups: a copy's tags and name are those of its source.
    originals: Vec<&'a Resource>,
    has_machines: bool,
}

/// `own` is what has the cluster's marks, and `global` all of the account's IAM and DNS resources.
pub fn of_cluster(infra_id: &str, own: &[Arc<Resource>], global: &mut dyn Iterator<Item = &Resource>) -> Maker {
    let evidence = Evidence {
        infra_id,
        originals: own.iter().filter(|resource| resource.custodian.is_none()).map(Arc::as_ref).collect(),
        has_machines: own.iter().any(|resource| resource.class == Class::Machine && resource.state != State::Going),
    };
    let marked = evidence.originals.iter().filter_map(|resource| marked_on(resource, Some(infra_id)));
    if let Some(maker) = marked.min_by_key(rank) {
        maker
    } else if hypershift::has_its_names(&evidence, global) {
        hypershift::MAKER
    } else if cluster_api::made_the_network_alone(&evidence) {
        cluster_api::MAKER
    } else if openshift::has_control_plane_names(&evidence) || openshift::left_remains(&evidence) {
        Maker::OPENSHIFT
    } else if cluster_api::made_anything(&evidence) {
        cluster_api::MAKER
    } else if rancher::made_it(&evidence) {
        rancher::MAKER
    } else {
        Maker::UNKNOWN
    }
}

/// The maker whose own tag is on one of the cluster's resources.
pub fn marked_on(resource: &Resource, infra_id: Option<&str>) -> Option<Maker> {
    let by_tag = resource.tag_pairs().filter_map(|(key, value)| {
        red_hat::of_tag(key, value)
            .or_else(|| eks::is_its_tag(key, value, infra_id).then_some(eks::MAKER))
            .or_else(|| kops::is_its_key(key).then_some(kops::MAKER))
    });
    let by_hypershift = hypershift::made(resource, infra_id).then_some(hypershift::MAKER);
    by_tag.chain(by_hypershift).min_by_key(rank)
}

/// How makers spell a cluster's name in the names of queues, which may hold no dot.
pub fn name_in_queues(infra_id: &str) -> String {
    infra_id.replace('.', "-")
}

/// How the names of a cluster's rules begin. kops cuts a long name short, but never shorter than this.
pub fn name_in_rules(infra_id: &str) -> String {
    infra_id.chars().take(24).collect()
}

fn rank(maker: &Maker) -> Option<usize> {
    ALL.iter().position(|known| known == maker)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "demo-569wj";
    const OWNED: &str = "kubernetes.io/cluster/demo-569wj=owned";
    const CLUSTER_API: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/demo-569wj=owned";

    fn resource(kind: &str, name: &str, tags: &[&str]) -> Arc<Resource> {
        let kind = crate::kinds().into_iter().find(|known| known.name == kind).unwrap();
        let tags = tags.iter().map(|tag| tag.split_once('=').unwrap()).map(|(key, value)| (key.into(), value.into()));
        Arc::new(Resource::new(kind, name).named(name).tagged(tags.collect()))
    }

    #[test]
    fn only_a_tag_or_a_whole_name_tells_the_maker() {
        let master = |tags: &[&str]| resource("instance", "demo-569wj-master-0", tags);
        let node = || resource("instance", "node-1", &[OWNED]);
        let worker_role = || resource("role", "demo-569wj-worker-role", &[OWNED]);
        for (own, expected) in [
            (vec![master(&[OWNED])], "openshift"),
            (vec![node()], "unknown"),
            (vec![worker_role()], "openshift"),
            (vec![worker_role(), node()], "unknown"),
            (vec![master(&[OWNED, "red-hat-managed=true"])], "rosa"),
            (vec![master(&[OWNED, "red-hat-managed=true", "red-hat-clustertype=osd"])], "osd"),
            (vec![master(&[OWNED, "eks:cluster-name=demo-569wj"])], "eks"),
            (vec![master(&[OWNED, "eks:cluster-name=another"])], "openshift"),
            (vec![master(&[OWNED, "k8s.io/role/master=1"])], "kops"),
            (vec![master(&[OWNED, "hypershift.openshift.io/infra-id=demo-569wj"])], "hypershift"),
            (vec![master(&[OWNED, "hypershift.openshift.io/infra-id=hosted-q5r6s"])], "openshift"),
            (vec![resource("security-group", "rancher-nodes", &[OWNED])], "unknown"),
            (vec![resource("security-group", "demo-569wj-default-sg", &[OWNED])], "hypershift"),
            (vec![resource("vpc", "demo-569wj-vpc", &[CLUSTER_API])], "cluster-api"),
            (vec![resource("vpc", "demo-569wj-vpc", &[CLUSTER_API, OWNED])], "openshift"),
        ] {
            assert_eq!(of_cluster(ID, &own, &mut std::iter::empty()).name(), expected, "{own:?}");
        }
    }
}
