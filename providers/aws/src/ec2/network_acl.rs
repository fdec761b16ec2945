//! Network ACLs.

use aws_sdk_ec2::types;

use super::{NETWORK, resource};
use crate::handler::prelude::*;

pub struct NetworkAcl;

static SPEC: Spec = Spec::rare(Kind::new("network-acl", NETWORK, Class::Plumbing), "ec2:network-acl")
    .gone(&["InvalidNetworkAclID.NotFound"]);

#[derive(PartialEq)]
struct Subnets(Vec<String>);

#[async_trait]
impl Handler for NetworkAcl {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_network_acls().max_results(1000), network_acls, make)
    }

    fn relate(&self, scope: &mut Listed) {
        scope.link_back(&SPEC, Uses, |Subnets(ids)| ids.clone());
    }

    async fn delete(&self, cx: &Deleter<'_>, acl: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_network_acl().network_acl_id(&*acl.id)).map(done)
    }
}

fn make(acl: types::NetworkAcl) -> Option<Resource> {
    let subnets = acl.associations.into_iter().flatten().filter_map(|association| association.subnet_id);
    let made = resource(&SPEC, acl.network_acl_id, acl.tags).link(In, acl.vpc_id.as_ref());
    Some(
        made.link(BuiltInto, acl.vpc_id.filter(|_| acl.is_default == Some(true)))
            .with_handle(Subnets(subnets.collect())),
    )
}
