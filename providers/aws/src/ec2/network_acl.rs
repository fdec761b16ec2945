//! Network ACLs.

use aws_sdk_ec2::types;

use super::{NETWORK, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `network-acl`.
pub struct NetworkAcl;

static TYPE: ResourceType = ResourceType::rare(Kind::new("network-acl", NETWORK, Class::Plumbing), "ec2:network-acl")
    .gone_codes(&["InvalidNetworkAclID.NotFound"]);

/// The subnets that an ACL is associated with.
#[derive(PartialEq)]
struct Subnets(Vec<String>);

#[async_trait]
impl Handler for NetworkAcl {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_network_acls().max_results(1000), network_acls, to_resource)
    }

    fn relate(&self, scope: &mut ScopeListing) {
        scope.link_back(&TYPE, Uses, |Subnets(ids)| ids.clone());
    }

    async fn delete(&self, client: &DeleteClient<'_>, acl: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_network_acl().network_acl_id(&*acl.id)).map(done)
    }
}

fn to_resource(acl: types::NetworkAcl) -> Option<Resource> {
    let subnets = acl.associations.into_iter().flatten().filter_map(|association| association.subnet_id);
    let resource = new_resource(&TYPE, acl.network_acl_id, acl.tags).link(In, acl.vpc_id.as_ref());
    Some(
        resource
            .link(BuiltInto, acl.vpc_id.filter(|_| acl.is_default == Some(true)))
            .with_handle(Subnets(subnets.collect())),
    )
}
