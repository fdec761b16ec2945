//! Security group rules that refer to another group, and so block its delete, and the rule that admits SSH to a
//! bootstrap node.

use aws_sdk_ec2::types::builders::IpPermissionBuilder;
use aws_sdk_ec2::types::{IpPermission, IpRange, Ipv6Range, SecurityGroup, UserIdGroupPair};
use tagsweep_api::Detail;
use tagsweep_kit::batch;

use super::NETWORK;
use crate::handler::prelude::*;

/// Handles the kind `security-group-rule`.
pub struct Rule;

static TYPE: ResourceType =
    ResourceType::common(Kind::new("security-group-rule", NETWORK, Class::Other).in_batches_of(50).untaggable(), "")
        .gone_codes(&["InvalidPermission.NotFound", "InvalidGroup.NotFound"]);

/// Which way the traffic goes that a rule allows.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Ingress,
    Egress,
}

/// A rule as the call that revokes it must spell it. The permission has exactly one peer.
#[derive(PartialEq)]
struct RuleDetails {
    group: String,
    direction: Direction,
    permission: IpPermission,
}

#[async_trait]
impl Handler for Rule {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete_batch(&self, client: &DeleteClient<'_>, batch: &Batch) -> Vec<Outcome> {
        let results = batch::isolate(batch, |piece| async move {
            let RuleDetails { group, direction, .. } = details(piece.head());
            let rules = Some(piece.iter().map(|rule| details(rule).permission.clone()).collect());
            if *direction == Direction::Egress {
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

/// The rules of a group that may have to be revoked by themselves.
pub fn of(group: &SecurityGroup) -> Vec<Resource> {
    let id = group.group_id().unwrap_or_default();
    let ingress = group.ip_permissions().iter().map(|permission| (Direction::Ingress, permission));
    let egress = group.ip_permissions_egress().iter().map(|permission| (Direction::Egress, permission));
    let mut rules = Vec::new();
    for (direction, permission) in ingress.chain(egress) {
        rules.extend(group_references(id, direction, permission));
        rules.extend(bootstrap_rules(id, direction, permission));
    }
    rules
}

/// One rule for each other group that a permission refers to. A group's references to itself do not block it.
fn group_references(group: &str, direction: Direction, permission: &IpPermission) -> Vec<Resource> {
    let mut rules = Vec::new();
    for pair in permission.user_id_group_pairs() {
        let Some(referenced) = pair.group_id().filter(|referenced| *referenced != group) else { continue };
        let peer = UserIdGroupPair::builder().group_id(referenced).set_user_id(pair.user_id.clone()).build();
        let single = without_peers(permission).user_id_group_pairs(peer).build();
        let rule = to_resource(group, direction, single, referenced);
        rules.push(rule.link(PartOf, [referenced]).link(Uses, [referenced]));
    }
    rules
}

/// One rule for each address range that a permission admits to the bootstrap node.
fn bootstrap_rules(group: &str, direction: Direction, permission: &IpPermission) -> Vec<Resource> {
    let rule = |single: IpPermissionBuilder, cidr: &str| Resource {
        detail: Detail::BootstrapAccess,
        ..to_resource(group, direction, single.build(), cidr)
    };
    let mut rules = Vec::new();
    let v4 = permission.ip_ranges().iter().filter(|range| is_for_bootstrap(range.description()));
    for cidr in v4.filter_map(IpRange::cidr_ip) {
        let range = IpRange::builder().cidr_ip(cidr).build();
        rules.push(rule(without_peers(permission).ip_ranges(range), cidr));
    }
    let v6 = permission.ipv6_ranges().iter().filter(|range| is_for_bootstrap(range.description()));
    for cidr in v6.filter_map(Ipv6Range::cidr_ipv6) {
        let range = Ipv6Range::builder().cidr_ipv6(cidr).build();
        rules.push(rule(without_peers(permission).ipv6_ranges(range), cidr));
    }
    rules
}

/// A permission's protocol and ports.
fn without_peers(permission: &IpPermission) -> IpPermissionBuilder {
    IpPermission::builder()
        .set_ip_protocol(permission.ip_protocol.clone())
        .set_from_port(permission.from_port)
        .set_to_port(permission.to_port)
}

fn is_for_bootstrap(description: Option<&str>) -> bool {
    description == Some("Bootstrap SSH Access")
}

fn to_resource(group: &str, direction: Direction, permission: IpPermission, peer: &str) -> Resource {
    let protocol = permission.ip_protocol().filter(|protocol| *protocol != "-1").unwrap_or("all");
    let ports = match (permission.from_port, permission.to_port) {
        (Some(from), Some(to)) if from != to => format!(":{from}-{to}"),
        (Some(port), _) => format!(":{port}"),
        _ => String::new(),
    };
    let way = if direction == Direction::Egress { "to" } else { "from" };
    let rule = Resource::new(&TYPE.kind, format!("{group} {protocol}{ports} {way} {peer}")).link(Inside, [group]);
    let batch_key = Some(format!("{group} {way}").into());
    Resource { batch_key, ..rule.with_handle(RuleDetails { group: group.to_owned(), direction, permission }) }
}
