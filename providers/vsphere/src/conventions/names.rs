//! Who made a cluster, and the names that the installer and its operators give.

use std::sync::Arc;

use tagsweep_api::conventions::{Maker, MakerRules, NameConventions, ProofRules};
use tagsweep_api::{Resource, infra_id};

use super::{VsphereConventions, keys};
use crate::kinds;

pub const POLICY: &str = "openshift-storage-policy-";
const DYNAMIC: &str = "-dynamic";
/// Since Kubernetes 1.21, what stands before `-pvc-` in an in-tree volume's name is cut to this length.
const CUT_LENGTH: usize = 22;
const UUID_LENGTH: usize = 36;

pub fn cluster_of_policy(name: &str) -> Option<&str> {
    name.strip_prefix(POLICY).filter(|id| !id.is_empty())
}

/// Kubernetes' in-tree driver named each volume's file `I-dynamic-pvc-UUID.vmdk`, and may have cut `I-dynamic` short.
pub fn cluster_of_in_tree_volume(file_name: &str) -> Option<&str> {
    let (start, uuid) = file_name.strip_suffix(".vmdk")?.rsplit_once("-pvc-")?;
    let is_a_uuid = uuid.len() == UUID_LENGTH && uuid.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let before_cut = || {
        let mut possible = (0..DYNAMIC.len()).filter_map(|kept| start.strip_suffix(&DYNAMIC[..kept]));
        possible.rfind(|id| start.len() == CUT_LENGTH && infra_id::is_unique(id))
    };
    start.strip_suffix(DYNAMIC).or_else(before_cut).filter(|cluster| is_a_uuid && !cluster.is_empty())
}

/// The installer names them `I-master-N`, and its guide for the user's own machines `I-control-plane-N`.
pub fn cluster_of_master(name: &str) -> Option<&str> {
    let (cluster, _) = name.rsplit_once("-master-").or(name.rsplit_once("-control-plane-"))?;
    Some(cluster)
}

impl NameConventions for VsphereConventions {
    fn makers(&self) -> &'static [Maker] {
        &[Maker::OPENSHIFT, Maker::UNKNOWN]
    }

    /// Any Kubernetes may have volumes. Only OpenShift makes the tag and the policy.
    fn maker_of(&self, infra_id: &str, own: &[Arc<Resource>], _global: &mut dyn Iterator<Item = &Resource>) -> Maker {
        let key = keys::tag_mark(infra_id).key;
        let is_openshifts = own.iter().any(|resource| *resource.kind == kinds::POLICY || resource.tag(&key).is_some());
        if is_openshifts { Maker::OPENSHIFT } else { Maker::UNKNOWN }
    }

    fn maker_rules(&self) -> &dyn MakerRules {
        self
    }

    fn proof_rules(&self) -> &dyn ProofRules {
        self
    }
}

impl MakerRules for VsphereConventions {
    fn why_it_serves_others(&self, infra_id: &str, resource: &Resource) -> Option<&'static str> {
        let mut clusters = resource.tag_pairs().filter_map(|(key, _)| keys::cluster_of_key(key));
        let is_shared = *resource.kind == kinds::VOLUME && clusters.any(|cluster| cluster != infra_id);
        is_shared.then_some("another cluster has registered this volume too")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_name_gives_a_cluster() {
        let name = "demo-569wj-dynamic-pvc-0b5c1e4b-7a9d-4206-93a8-e41c7b900001";
        assert_eq!(cluster_of_in_tree_volume(&format!("{name}.vmdk")), Some("demo-569wj"));
        assert_eq!(cluster_of_in_tree_volume(&format!("{name}-copy.vmdk")), None);
        let with_start = |start: &str| format!("{start}-pvc-{}.vmdk", &name[name.len() - UUID_LENGTH..]);
        assert_eq!(cluster_of_in_tree_volume(&with_start("demo-test-569wj-dynami")), Some("demo-test-569wj"));
        assert_eq!(cluster_of_in_tree_volume(&with_start("a-rather-long-nm-569wj")), Some("a-rather-long-nm-569wj"));
        assert_eq!(cluster_of_in_tree_volume(&with_start("a-rather-long-name-569")), None);
        assert_eq!(cluster_of_policy("openshift-storage-policy-demo-569wj"), Some("demo-569wj"));
        assert_eq!(cluster_of_policy("Clone of openshift-storage-policy-demo-569wj"), None);
    }
}
