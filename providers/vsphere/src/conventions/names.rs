//! Who made a cluster, and the names that the installer and its operators give.

use std::sync::Arc;

use tagsweep_api::conventions::{Maker, MakerRules, NameConventions, ProofRules};
use tagsweep_api::{Resource, State};

use super::{VsphereConventions, keys};
use crate::kinds;

pub const POLICY: &str = "openshift-storage-policy-";
pub const IN_TREE_VOLUME: &str = "-dynamic-pvc-";
const UUID_LENGTH: usize = 36;

pub fn cluster_of_policy(name: &str) -> Option<&str> {
    name.strip_prefix(POLICY).filter(|id| !id.is_empty())
}

/// Kubernetes' in-tree driver named each volume's file `I-dynamic-pvc-UUID.vmdk`.
pub fn cluster_of_in_tree_volume(file_name: &str) -> Option<&str> {
    let (cluster, uuid) = file_name.strip_suffix(".vmdk")?.rsplit_once(IN_TREE_VOLUME)?;
    let is_a_uuid = uuid.len() == UUID_LENGTH && uuid.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    (is_a_uuid && !cluster.is_empty()).then_some(cluster)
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

    /// A failed install may leave a clone without its tag, but only a control plane that the user made runs without.
    fn is_named_as_node(&self, infra_id: &str, machine: &Resource) -> bool {
        let role = machine.name.strip_prefix(infra_id).unwrap_or_default();
        machine.state == State::Live && ["-master-", "-control-plane-"].iter().any(|start| role.starts_with(start))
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
        assert_eq!(cluster_of_policy("openshift-storage-policy-demo-569wj"), Some("demo-569wj"));
        assert_eq!(cluster_of_policy("Clone of openshift-storage-policy-demo-569wj"), None);
    }
}
