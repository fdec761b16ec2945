//! Security groups. Listing them also gives the rules that matter.

use aws_sdk_ec2::types;

use super::{NETWORK, resource, rule};
use crate::handler::prelude::*;

pub struct SecurityGroup;

static SPEC: Spec = Spec::common(Kind::new("security-group", NETWORK, Class::Plumbing), "ec2:security-group")
    .in_use(&["DependencyViolation", "InvalidGroup.InUse"])
    .gone(&["InvalidGroup.NotFound"]);

#[async_trait]
impl Handler for SecurityGroup {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_security_groups().max_results(1000), security_groups, make)
    }

    async fn delete(&self, cx: &Deleter<'_>, group: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_security_group().group_id(&*group.id)).map(done)
    }
}

fn make(group: types::SecurityGroup) -> Vec<Resource> {
    let mut found = rule::of(&group);
    let built_in = group.vpc_id.as_ref().filter(|_| group.group_name.as_deref() == Some("default"));
    let made = resource(&SPEC, group.group_id, group.tags).link(In, group.vpc_id.as_ref()).link(BuiltInto, built_in);
    found.push(if made.name.is_empty() { made.named(text(group.group_name)) } else { made });
    found
}
