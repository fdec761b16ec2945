//! Classic load balancers.

use aws_sdk_elasticloadbalancing::types::{Tag, TagKeyOnly};

use super::{SERVICE, TAG_BATCH, arn, with_dns_name};
use crate::handler::prelude::*;
use crate::handler::{built, tag_map};
use crate::tag_cache::read_in_batches;

/// Handles the kind `classic-load-balancer`.
pub struct Classic;

pub static TYPE: ResourceType = ResourceType::common(
    Kind::new("classic-load-balancer", SERVICE, Class::Plumbing),
    "elasticloadbalancing:loadbalancer",
)
.gone_codes(&["LoadBalancerNotFound"]);

#[async_trait]
impl Handler for Classic {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(client, elb.describe_load_balancers().page_size(400), set_marker(next_marker), |page| {
            page.load_balancer_descriptions
        })?;
        let listed = listed.into_iter().map(|balancer| {
            let name = text(balancer.load_balancer_name);
            let resource =
                Resource::new(&TYPE.kind, arn(client, &name)).named(name).created(time(balancer.created_time));
            let used = [balancer.subnets, balancer.security_groups].into_iter().flatten().flatten();
            with_dns_name(resource.link(In, balancer.vpc_id).link(Uses, used), balancer.dns_name)
        });
        let read = |batch: Batch| async move {
            let names = batch.iter().map(|balancer| balancer.name.clone()).collect();
            let described = send!(client, elb.describe_tags().set_load_balancer_names(Some(names)))?.tag_descriptions;
            let tags = |tags: Option<Vec<Tag>>| tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)));
            Ok(described
                .into_iter()
                .flatten()
                .map(|d| (arn(client, &text(d.load_balancer_name)), tags(d.tags)))
                .collect())
        };
        read_in_batches(client, query, listed.collect(), TAG_BATCH, read).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, balancer: &Resource) -> Result<Outcome> {
        send!(client, elb.delete_load_balancer().load_balancer_name(&balancer.name)).map(done)
    }
}

pub async fn change_tag(client: &RegionClient, balancer: &Resource, change: TagChange<'_>) -> Result {
    if change.action == TagAction::Add {
        let tag = built(Tag::builder().key(change.key).value(change.value).build());
        send!(client, elb.add_tags().load_balancer_names(&balancer.name).tags(tag)).map(drop)
    } else {
        let key = TagKeyOnly::builder().key(change.key).build();
        send!(client, elb.remove_tags().load_balancer_names(&balancer.name).tags(key)).map(drop)
    }
}
