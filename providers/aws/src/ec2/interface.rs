//! Network interfaces, and which resource holds each.

use std::collections::HashSet;
use std::net::IpAddr;

use aws_sdk_ec2::types::NetworkInterface;
use tagsweep_api::State;

use super::{NETWORK, endpoint, filters_for, instance, is_one_of, nat_gateway, new_resource, transit_attachment};
use crate::handler::prelude::*;
use crate::{efs, elb};

/// Handles the kind `network-interface`.
pub struct Interface;

pub static TYPE: ResourceType = ResourceType::common(
    Kind { lingers: true, ..Kind::new("network-interface", NETWORK, Class::Plumbing).taking_seconds(10) },
    "ec2:network-interface",
)
.in_use_codes(&["InvalidNetworkInterface.InUse", "InvalidParameterValue"])
.gone_codes(&["InvalidNetworkInterfaceID.NotFound", "InvalidNetworkInterface.NotFound"]);

/// What the listing tells of an interface beside its links.
#[derive(PartialEq)]
pub struct InterfaceDetails {
    /// It has a public or carrier address.
    pub public: bool,
    pub public_address: Option<IpAddr>,
    /// An AWS service holds it, and lets go in its own time.
    lingering: bool,
    holder: Option<Holder>,
    /// RDS made it, for a database that it does not name.
    is_of_database: bool,
}

/// What an interface's attachment or description names as its holder. That may be gone already.
#[derive(Clone, PartialEq)]
struct Holder {
    resource_type: &'static ResourceType,
    id: String,
}

#[async_trait]
impl Handler for Interface {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let filters = filters_for(query, "network-interface-id");
        describe!(
            client,
            describe_network_interfaces().max_results(500).include_managed_resources(true).set_filters(filters.clone()),
            network_interfaces,
            |interface| Some(to_resource(client, interface))
        )
    }

    fn relate(&self, scope: &mut ScopeListing) {
        let named_by = scope.users(&[&nat_gateway::TYPE, &endpoint::TYPE, &efs::mount_target::TYPE], Uses);
        let listed: HashSet<_> = scope.resources.iter().map(|resource| resource.id.clone()).collect();
        let gaps = scope.gaps.clone();
        let target_groups = elb::target_group::by_balancer(scope);
        let mut held = Vec::new();
        for interface in scope.of_mut(&TYPE) {
            let claimed = interface.handle::<InterfaceDetails>().and_then(|details| details.holder.clone());
            match (named_by.get(&interface.id).and_then(|holders| holders.first()), claimed) {
                (Some(holder), _) => interface.add_link(GoesWith, holder),
                (None, Some(Holder { resource_type, id: holder })) if listed.contains(holder.as_str()) => {
                    if resource_type.kind != instance::TYPE.kind {
                        interface.add_link(GoesWith, &holder);
                    }
                    // A target group stays in use for some seconds after its balancer's delete, but not as long as this.
                    target_groups.get(&holder).into_iter().flatten().for_each(|group| interface.add_link(Uses, group));
                    held.push((holder, interface.id.clone()));
                }
                // Its holder is gone, so AWS is about to remove it.
                (None, Some(Holder { resource_type, id: holder })) if resource_type.gap_in(&gaps).is_none() => {
                    interface.add_link(GoesWith, &holder);
                    interface.state = State::Going;
                }
                _ => continue,
            }
            interface.class = Class::Plumbing;
        }
        scope.add_links(Uses, held);
    }

    async fn delete(&self, client: &DeleteClient<'_>, interface: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_network_interface().network_interface_id(&*interface.id)).map(done)
    }

    fn progress(&self, listed: &Resource) -> Outcome {
        if listed.handle::<InterfaceDetails>().is_some_and(|details| details.lingering) {
            Outcome::Pending
        } else {
            Outcome::Present
        }
    }
}

pub fn is_of_database(resource: &Resource) -> bool {
    resource.handle::<InterfaceDetails>().is_some_and(|details| details.is_of_database)
}

fn to_resource(client: &RegionClient, interface: NetworkInterface) -> Resource {
    let attachment = interface.attachment().filter(|attachment| !is_one_of(attachment.status(), &["detached"]));
    let machine = attachment.and_then(|attachment| attachment.instance_id()).filter(|id| !id.is_empty());
    let ordinary =
        interface.interface_type().is_none_or(|kind| is_one_of(Some(kind), &["interface", "efa", "efa-only", "trunk"]));
    // Lambda and the VPC CNI leave interfaces of their own types behind, detached, for the account to delete.
    let free = is_one_of(interface.status(), &["available"]) && interface.requester_managed != Some(true);
    let managed = !free && (interface.requester_managed == Some(true) || !ordinary);
    // Another account's holder is in none of our listings, so its absence proves nothing.
    let owners = [interface.owner_id(), machine.and(attachment).and_then(|attachment| attachment.instance_owner_id())];
    let ours = owners.into_iter().flatten().all(|owner| owner == client.session.account());
    let description = interface.description().unwrap_or_default();
    let holder = match machine {
        Some(id) => Some(Holder { resource_type: &instance::TYPE, id: id.to_owned() }),
        // Anyone may write a description, so it counts only on an interface that AWS made.
        None => described_holder(client, description).filter(|_| managed),
    };
    let is_of_database = managed && ours && description == "RDSNetworkInterface";
    let public =
        interface.association().is_some_and(|a| a.public_ip().or(a.carrier_ip()).is_some_and(|ip| !ip.is_empty()));
    let public_address = interface.association().and_then(|association| association.public_ip()?.parse().ok());
    let resource = new_resource(&TYPE, interface.network_interface_id.clone(), interface.tag_set.clone())
        .link(In, interface.vpc_id())
        .link(Uses, interface.subnet_id())
        .link(Uses, interface.groups().iter().filter_map(|group| group.group_id()))
        .link(GoesWith, machine.filter(|_| attachment.is_some_and(|a| a.delete_on_termination == Some(true))))
        .with_handle(InterfaceDetails {
            public,
            public_address,
            lingering: managed,
            holder: holder.filter(|_| ours),
            is_of_database,
        });
    let resource = if resource.name.is_empty() { resource.named(description) } else { resource };
    // Until its holder is found, it stands for somebody's work.
    Resource { class: if free && ours { Class::Plumbing } else { Class::Workload }, ..resource }
}

fn described_holder(client: &RegionClient, description: &str) -> Option<Holder> {
    if let Some(path) = description.strip_prefix("ELB ") {
        let resource_type = if path.contains('/') { &elb::balancer::TYPE } else { &elb::classic::TYPE };
        return Some(Holder { resource_type, id: elb::arn(client, path) });
    }
    let id = description.rsplit(' ').next()?;
    let holders =
        [("nat-", &nat_gateway::TYPE), ("vpce-", &endpoint::TYPE), ("tgw-attach-", &transit_attachment::TYPE)];
    let (_, resource_type) = holders.into_iter().find(|(prefix, _)| id.starts_with(prefix))?;
    Some(Holder { resource_type, id: id.to_owned() })
}
