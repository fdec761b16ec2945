//! Security group rules that cite another group, which they block, and the rule that admits SSH to a bootstrap node.

use aws_sdk_ec2::types::{IpPermission, IpRange, Ipv6Range, SecurityGroup, UserIdGroupPair};
use tagsweep_api::Detail;
use tagsweep_kit::batch;

use super::NETWORK;
use crate::handler::prelude::*;

pub struct Rule;

static TYPE: ResourceType =
    ResourceType::common(Kind::new("security-group-rule", NETWORK, Class::Other).in_batches_of(50).untaggable(), "")
        .gone_codes(&["InvalidPermission.NotFound", "InvalidGroup.NotFound"]);

#[derive(PartialEq)]
struct RuleDetails {
    group: String,
    egress: bool,
    permission: IpPermission,
}

#[async_trait]
impl Handler for Rule {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete_batch(&self, client: &DeleteClient<'_>, batch: &Batch) -> Vec<Outcome> {
        let results = batch::isolate(batch, |piece| async move {
            let RuleDetails { group, egress, .. } = details(piece.head());
            let rules = Some(piece.iter().map(|rule| details(rule).permission.clone()).collect());
            if *egress {
                send!(client, ec2.revoke_security_group_egress().group_id(group).set_ip_permissions(rules))?;
            } else {
                send!(client, ec2.revoke_security_group_ingress().group_id(group).set_ip_permissions(rules))?;
            }
            Result::Ok(Vec::new())
        });
        results.await.into_iter().map(|result| result.map_or_else(|fault| fault.outcome(&TYPE), done)).collect()
    }
}

fn details(rule: &Resource) -> &RuleDetails {
    rule.handle().expect("`of` made the rule")
}

pub fn of(group: &SecurityGroup) -> Vec<Resource> {
    let id = group.group_id().unwrap_or_default();
    let mut rules = Vec::new();
    for (egress, permissions) in [(false, group.ip_permissions()), (true, group.ip_permissions_egress())] {
        for permission in permissions {
            let bare = || {
                let builder = IpPermission::builder().set_ip_protocol(permission.ip_protocol.clone());
                builder.set_from_port(permission.from_port).set_to_port(permission.to_port)
            };
            for pair in permission.user_id_group_pairs() {
                // A group's references to itself do not block it.
                let Some(referenced) = pair.group_id().filter(|referenced| *referenced != id) else { continue };
                let source = UserIdGroupPair::builder().group_id(referenced).set_user_id(pair.user_id.clone()).build();
                let rule = to_resource(id, egress, bare().user_id_group_pairs(source).build(), referenced);
                rules.push(rule.link(PartOf, [referenced]).link(Uses, [referenced]));
            }
            let v4 = permission.ip_ranges().iter().filter(|range| is_for_bootstrap(range.description())).filter_map(
                |range| {
                    Some((range.cidr_ip()?, bare().ip_ranges(IpRange::builder().cidr_ip(range.cidr_ip()?).build())))
                },
            );
            let v6 = permission.ipv6_ranges().iter().filter(|range| is_for_bootstrap(range.description())).filter_map(
                |range| {
                    Some((
                        range.cidr_ipv6()?,
                        bare().ipv6_ranges(Ipv6Range::builder().cidr_ipv6(range.cidr_ipv6()?).build()),
                    ))
                },
            );
            for (source, one) in v4.chain(v6) {
                rules
                    .push(Resource { detail: Detail::BootstrapAccess, ..to_resource(id, egress, one.build(), source) });
            }
        }
    }
    rules
}

fn is_for_bootstrap(description: Option<&str>) -> bool {
    description == Some("Bootstrap SSH Access")
}

fn to_resource(group: &str, egress: bool, permission: IpPermission, peer: &str) -> Resource {
    let protocol = permission.ip_protocol().filter(|protocol| *protocol != "-1").unwrap_or("all");
    let ports = match (permission.from_port, permission.to_port) {
        (Some(from), Some(to)) if from != to => format!(":{from}-{to}"),
        (Some(port), _) => format!(":{port}"),
        _ => String::new(),
    };
    let way = if egress { "to" } else { "from" };
    let rule = Resource::new(&TYPE.kind, format!("{group} {protocol}{ports} {way} {peer}")).link(Inside, [group]);
    let batch_key = Some(format!("{group} {way}").into());
    Resource { batch_key, ..rule.with_handle(RuleDetails { group: group.to_owned(), egress, permission }) }
}
