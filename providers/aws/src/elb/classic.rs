//! Classic load balancers.

use aws_sdk_elasticloadbalancing::types::{Tag, TagKeyOnly};

use super::{SERVICE, TAG_BATCH, answering_at, arn};
use crate::cache::read_in_batches;
use crate::handler::prelude::*;
use crate::handler::{Retag, built, tag_map};

pub struct Classic;

pub static SPEC: Spec =
    Spec::common(Kind::new("classic-load-balancer", SERVICE, Class::Plumbing), "elasticloadbalancing:loadbalancer")
        .gone(&["LoadBalancerNotFound"]);

#[async_trait]
impl Handler for Classic {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(cx, elb.describe_load_balancers().page_size(400), set_marker(next_marker), |page| {
            page.load_balancer_descriptions
        })?;
        let listed = listed.into_iter().map(|balancer| {
            let name = text(balancer.load_balancer_name);
            let made = Resource::new(&SPEC.kind, arn(cx, &name)).named(name).created(time(balancer.created_time));
            let used = [balancer.subnets, balancer.security_groups].into_iter().flatten().flatten();
            answering_at(made.link(In, balancer.vpc_id).link(Uses, used), balancer.dns_name)
        });
        let read = |batch: Batch| async move {
            let names = batch.iter().map(|balancer| balancer.name.clone()).collect();
            let described = send!(cx, elb.describe_tags().set_load_balancer_names(Some(names)))?.tag_descriptions;
            let tags = |tags: Option<Vec<Tag>>| tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)));
            Ok(described.into_iter().flatten().map(|d| (arn(cx, &text(d.load_balancer_name)), tags(d.tags))).collect())
        };
        read_in_batches(cx, ask, listed.collect(), TAG_BATCH, read).await
    }

    async fn delete(&self, cx: &Deleter<'_>, balancer: &Resource) -> Result<Outcome> {
        send!(cx, elb.delete_load_balancer().load_balancer_name(&balancer.name)).map(done)
    }
}

pub async fn retag(cx: &Cx, balancer: &Resource, change: Retag<'_>) -> Result {
    if change.add {
        let tag = built(Tag::builder().key(change.key).value(change.value).build());
        send!(cx, elb.add_tags().load_balancer_names(&balancer.name).tags(tag)).map(drop)
    } else {
        let key = TagKeyOnly::builder().key(change.key).build();
        send!(cx, elb.remove_tags().load_balancer_names(&balancer.name).tags(key)).map(drop)
    }
}
