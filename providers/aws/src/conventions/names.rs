//! The names that the OpenShift installer and its operators give to AWS resources.

use std::sync::Arc;

use tagsweep_api::conventions::{DnsRules, ExactName, Maker, MakerRules, NameConventions};
use tagsweep_api::{Class, Detail, Host, Resource, infra_id};

use super::tags::NAME;
use super::{AwsConventions, makers};

/// How much of the infra ID the credential operator puts in the name of an IAM user or role.
const ID_LENGTH_IN_IAM: usize = 20;

impl NameConventions for AwsConventions {
    fn makers(&self) -> &'static [Maker] {
        makers::ALL
    }

    fn maker_of(&self, infra_id: &str, own: &[Arc<Resource>], global: &mut dyn Iterator<Item = &Resource>) -> Maker {
        makers::of_cluster(infra_id, own, global)
    }

    fn manager_of(&self, infra_id: Option<&str>, resource: &Resource) -> Option<Maker> {
        makers::marked_on(resource, infra_id).filter(|maker| maker.is_managed())
    }

    fn maker_rules(&self) -> &dyn MakerRules {
        self
    }

    fn dns_rules(&self) -> &dyn DnsRules {
        self
    }

    /// Older installers did not tag their instance profiles.
    fn proving_names(&self, infra_id: &str) -> Vec<ExactName> {
        let kind = &crate::iam::profile::TYPE.kind;
        ["bootstrap", "master", "worker"]
            .map(|role| ExactName { kind, name: format!("{infra_id}-{role}-profile") })
            .into()
    }

    fn is_named_like(&self, infra_id: &str, resource: &Resource) -> bool {
        match resource.class {
            Class::Data => resource.name.contains(infra_id),
            _ => resource.name.starts_with(as_in_iam(infra_id)),
        }
    }

    fn is_named_as_node(&self, infra_id: &str, machine: &Resource) -> bool {
        is_named_as_node(infra_id, machine)
    }

    fn infra_id_in_name<'a>(&self, container: &'a Resource) -> Option<&'a str> {
        container.name.strip_suffix("-vpc").filter(|id| infra_id::is_unique(id))
    }

    fn serves_bootstrap(&self, infra_id: &str, resource: &Resource, is_the_node: &dyn Fn(&str) -> bool) -> bool {
        let is_its_address = after_id(infra_id, &resource.name).and_then(|rest| rest.strip_prefix("eip-ec2-"));
        let name_tag = resource.tag(NAME).unwrap_or_default();
        // Terraform named these, and gave its bucket a random name.
        let is_terraforms = (resource.kind.remade && has_name(infra_id, name_tag, &["bootstrap"]))
            || has_name(infra_id, &resource.name, &["bootstrap-sg", "bootstrap-role", "bootstrap-profile"]);
        is_ignition_bucket(infra_id, resource) || is_its_address.is_some_and(is_the_node) || is_terraforms
    }

    /// The installer passes the infra ID and five random characters as the zone's caller reference.
    fn zone_was_made_for(&self, infra_id: &str, zone: &Resource) -> bool {
        let Detail::Zone { reference, .. } = &zone.detail else { return false };
        after_id(infra_id, reference).is_some_and(infra_id::is_suffix)
    }

    fn is_internal_zone(&self, zone: &Resource) -> bool {
        makers::hypershift::is_local_zone(zone)
    }

    /// The API's two load balancers are named after the infra ID, and a host name holds its balancer's name.
    fn target_is_named_for(&self, infra_id: &str, target: &Host) -> bool {
        let Some((name, _region)) = &target.balancer else { return false };
        ["int", "ext"].iter().any(|side| name.eq_ignore_ascii_case(&format!("{infra_id}-{side}")))
    }

    fn region_of_target<'a>(&self, target: &'a Host) -> Option<&'a str> {
        target.balancer.as_ref().map(|(_name, region)| region.as_str())
    }
}

/// What follows `ID-` in a name.
pub fn after_id<'a>(infra_id: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(infra_id)?.strip_prefix('-')
}

/// Whether the name is the infra ID, a dash and one of these endings.
pub fn has_name(infra_id: &str, name: &str, endings: &[&str]) -> bool {
    after_id(infra_id, name).is_some_and(|ending| endings.contains(&ending))
}

/// The infra ID as it begins the name of an operator's IAM user or role.
pub fn as_in_iam(infra_id: &str) -> &str {
    infra_id.char_indices().nth(ID_LENGTH_IN_IAM).map_or(infra_id, |(at, _)| &infra_id[..at])
}

/// Whether it is named as the installer names a master, or as its machine API names a worker.
pub fn is_named_as_node(infra_id: &str, resource: &Resource) -> bool {
    let Some(ending) = after_id(infra_id, &resource.name) else { return false };
    let is_numbered_master = ending.strip_prefix("master-").is_some_and(|number| number.parse::<u8>().is_ok());
    let zone_and_region = ending.strip_prefix("worker-").zip(resource.region.as_deref());
    is_numbered_master || zone_and_region.is_some_and(|(zone, region)| zone.starts_with(region))
}

pub fn is_ignition_bucket(infra_id: &str, resource: &Resource) -> bool {
    resource.name.strip_prefix("openshift-bootstrap-data-") == Some(infra_id)
}
