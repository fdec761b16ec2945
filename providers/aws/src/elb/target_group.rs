//! Target groups. They do not block their VPC, but go before it, since it is the proof of whose an untagged one is.

use std::collections::HashMap;

use tagsweep_api::Id;

use super::{SERVICE, with_v2_tags};
use crate::handler::prelude::*;

/// Handles the kind `target-group`.
pub struct TargetGroup;

static TYPE: ResourceType =
    ResourceType::common(Kind::new("target-group", SERVICE, Class::Plumbing), "elasticloadbalancing:targetgroup")
        .in_use_codes(&["ResourceInUse"])
        .gone_codes(&["TargetGroupNotFound"]);

/// The ARNs of the load balancers that use a target group.
#[derive(PartialEq)]
struct Balancers(Vec<String>);

#[async_trait]
impl Handler for TargetGroup {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed =
            pages!(client, elbv2.describe_target_groups().page_size(400), set_marker(next_marker), |page| page
                .target_groups)?;
        let listed = listed.into_iter().map(|group| {
            let resource = Resource::new(&TYPE.kind, text(group.target_group_arn)).named(text(group.target_group_name));
            resource.link(In, group.vpc_id).with_handle(Balancers(group.load_balancer_arns.unwrap_or_default()))
        });
        with_v2_tags(client, query, listed.collect()).await
    }

    fn relate(&self, scope: &mut ScopeListing) {
        scope.link_back(&TYPE, Uses, |Balancers(arns)| arns.clone());
    }

    async fn delete(&self, client: &DeleteClient<'_>, group: &Resource) -> Result<Outcome> {
        send!(client, elbv2.delete_target_group().target_group_arn(&*group.id)).map(done)
    }
}

/// The target groups of each load balancer, by the balancer's ARN.
pub fn by_balancer(scope: &ScopeListing) -> HashMap<String, Vec<Id>> {
    let mut groups: HashMap<String, Vec<Id>> = HashMap::new();
    for group in scope.of(&TYPE) {
        let balancers = group.handle().into_iter().flat_map(|Balancers(arns)| arns);
        balancers.for_each(|arn| groups.entry(arn.clone()).or_default().push(group.id.clone()));
    }
    groups
}
