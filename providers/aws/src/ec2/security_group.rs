//! Security groups. Listing them also gives the rules that matter.

use aws_sdk_ec2::types;

use super::{NETWORK, new_resource, rule};
use crate::handler::prelude::*;

/// Handles the kind `security-group`.
pub struct SecurityGroup;

static TYPE: ResourceType =
    ResourceType::common(Kind::new("security-group", NETWORK, Class::Plumbing), "ec2:security-group")
        .in_use_codes(&["DependencyViolation", "InvalidGroup.InUse"])
        .gone_codes(&["InvalidGroup.NotFound"]);

#[async_trait]
impl Handler for SecurityGroup {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_security_groups().max_results(1000), security_groups, to_resource)
    }

    async fn delete(&self, client: &DeleteClient<'_>, group: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_security_group().group_id(&*group.id)).map(done)
    }
}

fn to_resource(group: types::SecurityGroup) -> Vec<Resource> {
    let mut found = rule::of(&group);
    let built_in = group.vpc_id.as_ref().filter(|_| group.group_name.as_deref() == Some("default"));
    let resource =
        new_resource(&TYPE, group.group_id, group.tags).link(In, group.vpc_id.as_ref()).link(BuiltInto, built_in);
    found.push(if resource.name.is_empty() { resource.named(text(group.group_name)) } else { resource });
    found
}
