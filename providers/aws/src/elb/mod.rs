//! Load balancing's kinds, whose tags take calls of their own.

pub mod balancer;
pub mod classic;
pub mod target_group;

use aws_sdk_elasticloadbalancingv2::types::Tag;
use tagsweep_api::{Detail, Host};

use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::partition::Partition;
use crate::tag_cache::read_in_batches;

pub const SERVICE: &str = "Load balancing";
/// The most resources that one `DescribeTags` takes.
const TAG_BATCH: usize = 20;

/// `path` is a classic balancer's name, or `net/NAME/ID` and the like.
pub fn arn(client: &RegionClient, path: &str) -> String {
    client.arn("elasticloadbalancing", &format!("loadbalancer/{path}"))
}

/// Reads a host name, and recognises `NAME-ID.REGION.elb.SUFFIX` and `NAME-ID.elb.REGION.SUFFIX`.
pub fn host(name: &str) -> Host {
    let lower = name.trim_end_matches('.').to_lowercase();
    let name = ["dualstack.", "ipv6."].iter().find_map(|prefix| lower.strip_prefix(prefix)).unwrap_or(&lower);
    let balancer = balancer_at(name);
    Host { name: name.to_owned(), balancer }
}

/// The name and the region of the load balancer that has this host name.
fn balancer_at(host: &str) -> Option<(String, String)> {
    let (name_and_id, region, suffix) = match host.splitn(4, '.').collect::<Vec<_>>()[..] {
        [first, "elb", region, suffix] => (first, region, suffix),
        [first, region, "elb", suffix] => (first.strip_prefix("internal-").unwrap_or(first), region, suffix),
        _ => return None,
    };
    let name = name_and_id.rsplit_once('-').map_or(name_and_id, |(name, _)| name);
    (Partition::of(region).dns_suffix == suffix).then(|| (name.into(), region.into()))
}

fn with_dns_name(balancer: Resource, dns_name: Option<String>) -> Resource {
    Resource { detail: Detail::Balancer { host: host(&text(dns_name)).name }, ..balancer }
}

async fn with_v2_tags(client: &RegionClient, query: Query<'_>, listed: Vec<Resource>) -> Result<Vec<Resource>> {
    let read = |batch: Batch| async move {
        let reply = send!(client, elbv2.describe_tags().set_resource_arns(Some(batch.ids())))?;
        let described = reply.tag_descriptions.into_iter().flatten();
        let by_arn = described.map(|description| {
            let pairs = description.tags.into_iter().flatten().map(|tag| (tag.key, tag.value));
            (text(description.resource_arn), tag_map(pairs))
        });
        Ok(by_arn.collect())
    };
    read_in_batches(client, query, listed, TAG_BATCH, read).await
}

pub async fn change_tag(client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result {
    if *resource.kind == classic::TYPE.kind {
        classic::change_tag(client, resource, change).await
    } else if change.action == TagAction::Add {
        let tag = Tag::builder().key(change.key).value(change.value).build();
        send!(client, elbv2.add_tags().resource_arns(&*resource.id).tags(tag)).map(drop)
    } else {
        send!(client, elbv2.remove_tags().resource_arns(&*resource.id).tag_keys(change.key)).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::host;

    #[test]
    fn a_balancer_is_told_from_its_host_name() {
        for (name, balancer) in [
            ("demo-569wj-ext-0a1b2c.elb.us-east-1.amazonaws.com.", Some(("demo-569wj-ext", "us-east-1"))),
            ("internal-569wj-int-0a1b.elb.cn-north-1.amazonaws.com.cn", Some(("internal-569wj-int", "cn-north-1"))),
            ("dualstack.internal-A1B2-123.eu-west-1.elb.amazonaws.com.", Some(("a1b2", "eu-west-1"))),
            ("demo-569wj-ext-1.elb.us-east-1.example.com", None),
            ("192.0.2.1", None),
        ] {
            assert_eq!(host(name).balancer, balancer.map(|(name, region)| (name.into(), region.into())), "{name}");
        }
    }
}
