//! Network, application and gateway load balancers. Their listeners and rules go with them.

use aws_sdk_elasticloadbalancingv2::types::{LoadBalancer, LoadBalancerAttribute};

use super::{SERVICE, with_dns_name, with_v2_tags};
use crate::handler::prelude::*;

/// Handles the kind `load-balancer`.
pub struct Balancer;

pub static TYPE: ResourceType =
    ResourceType::common(Kind::new("load-balancer", SERVICE, Class::Plumbing), "elasticloadbalancing:loadbalancer")
        .in_use_codes(&["ResourceInUse"])
        .gone_codes(&["LoadBalancerNotFound"]);

const PROTECTION: &str = "deletion_protection.enabled";

#[async_trait]
impl Handler for Balancer {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let listed =
            pages!(client, elbv2.describe_load_balancers().page_size(400), set_marker(next_marker), |page| page
                .load_balancers)?;
        with_v2_tags(client, query, listed.into_iter().map(to_resource).collect()).await
    }

    async fn delete(&self, client: &DeleteClient<'_>, balancer: &Resource) -> Result<Outcome> {
        let arn = &*balancer.id;
        match send!(client, elbv2.delete_load_balancer().load_balancer_arn(arn)) {
            Err(fault) if fault.has_code(&["OperationNotPermitted"]) && fault.message.contains("protection") => {
                if !client.lift_protection {
                    return Ok(Outcome::Final(fault.problem_of(Cause::Protected)));
                }
                let off = LoadBalancerAttribute::builder().key(PROTECTION).value("false").build();
                send!(client, elbv2.modify_load_balancer_attributes().load_balancer_arn(arn).attributes(off))?;
                send!(client, elbv2.delete_load_balancer().load_balancer_arn(arn)).map(done)
            }
            result => result.map(done),
        }
    }

    async fn protection(&self, client: &RegionClient, balancer: &Resource) -> Result<Option<&'static str>> {
        let reply = send!(client, elbv2.describe_load_balancer_attributes().load_balancer_arn(&*balancer.id));
        let mut attributes = or_missing(reply)?.into_iter().flat_map(|reply| reply.attributes).flatten();
        let is_on =
            attributes.any(|attribute| attribute.key() == Some(PROTECTION) && attribute.value() == Some("true"));
        Ok(is_on.then_some("deletion protection"))
    }
}

fn to_resource(balancer: LoadBalancer) -> Resource {
    let zones = balancer.availability_zones.unwrap_or_default();
    let resource = Resource::new(&TYPE.kind, text(balancer.load_balancer_arn))
        .named(text(balancer.load_balancer_name))
        .created(time(balancer.created_time))
        .link(In, balancer.vpc_id)
        .link(Uses, zones.iter().filter_map(|zone| zone.subnet_id()))
        .link(Uses, zones.iter().flat_map(|zone| zone.load_balancer_addresses()).filter_map(|a| a.allocation_id()))
        .link(Uses, balancer.security_groups.into_iter().flatten());
    with_dns_name(resource, balancer.dns_name)
}
