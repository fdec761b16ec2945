//! Network interfaces, and the detective work of telling who holds each.

use std::collections::HashSet;

use aws_sdk_ec2::types::NetworkInterface;
use tagsweep_api::State;

use super::{NETWORK, endpoint, instance, is, narrow, nat_gateway, resource, transit_attachment};
use crate::handler::prelude::*;
use crate::{efs, elb};

pub struct Interface;

pub static SPEC: Spec = Spec::common(
    Kind { lingers: true, ..Kind::new("network-interface", NETWORK, Class::Plumbing).taking_seconds(10) },
    "ec2:network-interface",
)
.in_use(&["InvalidNetworkInterface.InUse", "InvalidParameterValue"])
.gone(&["InvalidNetworkInterfaceID.NotFound", "InvalidNetworkInterface.NotFound"]);

#[derive(PartialEq)]
pub struct Facts {
    pub public: bool,
    /// An AWS service holds it, and lets go in its own time.
    lingering: bool,
    /// Who holds it by its attachment or description, and that holder's kind.
    holder: Option<(&'static Spec, String)>,
}

#[async_trait]
impl Handler for Interface {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let filters = narrow(ask, "network-interface-id");
        describe!(
            cx,
            describe_network_interfaces().max_results(500).include_managed_resources(true).set_filters(filters.clone()),
            network_interfaces,
            |interface| Some(make(cx, interface))
        )
    }

    fn relate(&self, scope: &mut Listed) {
        let named_by = scope.users(&[&nat_gateway::SPEC, &endpoint::SPEC, &efs::mount_target::SPEC], Uses);
        let listed: HashSet<_> = scope.resources.iter().map(|resource| resource.id.clone()).collect();
        let (failed, target_groups) = (scope.gaps.clone(), elb::target_group::by_balancer(scope));
        let mut held = Vec::new();
        for interface in scope.of_mut(&SPEC) {
            let claimed = interface.handle::<Facts>().and_then(|facts| facts.holder.clone());
            match (named_by.get(&interface.id).and_then(|holders| holders.first()), claimed) {
                (Some(holder), _) => interface.add_link(GoesWith, holder),
                (None, Some((spec, holder))) if listed.contains(holder.as_str()) => {
                    if spec.kind != instance::SPEC.kind {
                        interface.add_link(GoesWith, &holder);
                    }
                    // A target group stays in use for some seconds after its balancer's delete, but not as long as this.
                    target_groups.get(&holder).into_iter().flatten().for_each(|group| interface.add_link(Uses, group));
                    held.push((holder, interface.id.clone()));
                }
                (None, Some((spec, holder))) if !failed.iter().any(|gap| gap.what == spec.kind.name) => {
                    interface.add_link(GoesWith, &holder);
                    interface.state = State::Going;
                }
                _ => continue,
            }
            interface.class = Class::Plumbing;
        }
        scope.add_links(Uses, held);
    }

    async fn delete(&self, cx: &Deleter<'_>, interface: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_network_interface().network_interface_id(&*interface.id)).map(done)
    }

    fn progress(&self, listed: &Resource) -> Outcome {
        if listed.handle::<Facts>().is_some_and(|facts| facts.lingering) { Outcome::Pending } else { Outcome::Present }
    }
}

fn make(cx: &Cx, interface: NetworkInterface) -> Resource {
    let attachment = interface.attachment().filter(|attachment| !is(attachment.status(), &["detached"]));
    let machine = attachment.and_then(|attachment| attachment.instance_id()).filter(|id| !id.is_empty());
    let ordinary =
        interface.interface_type().is_none_or(|kind| is(Some(kind), &["interface", "efa", "efa-only", "trunk"]));
    // Lambda and the VPC CNI leave interfaces of their own types behind, detached, for the account to delete.
    let free = is(interface.status(), &["available"]) && interface.requester_managed != Some(true);
    let managed = !free && (interface.requester_managed == Some(true) || !ordinary);
    // Another account's holder is in none of our listings, so its absence proves nothing.
    let owners = [interface.owner_id(), machine.and(attachment).and_then(|attachment| attachment.instance_owner_id())];
    let ours = owners.into_iter().flatten().all(|owner| owner == cx.session.account());
    let description = interface.description().unwrap_or_default();
    let holder = match machine {
        Some(id) => Some((&instance::SPEC, id.to_owned())),
        // Anyone may write a description, so it counts only on an interface that AWS made.
        None => described_holder(cx, description).filter(|_| managed),
    };
    let public =
        interface.association().is_some_and(|a| a.public_ip().or(a.carrier_ip()).is_some_and(|ip| !ip.is_empty()));
    let made = resource(&SPEC, interface.network_interface_id.clone(), interface.tag_set.clone())
        .link(In, interface.vpc_id())
        .link(Uses, interface.subnet_id())
        .link(Uses, interface.groups().iter().filter_map(|group| group.group_id()))
        .link(GoesWith, machine.filter(|_| attachment.is_some_and(|a| a.delete_on_termination == Some(true))))
        .with_handle(Facts { public, lingering: managed, holder: holder.filter(|_| ours) });
    let made = if made.name.is_empty() { made.named(description) } else { made };
    // Until its holder is found, it stands for somebody's work.
    Resource { class: if free && ours { Class::Plumbing } else { Class::Workload }, ..made }
}

fn described_holder(cx: &Cx, description: &str) -> Option<(&'static Spec, String)> {
    if let Some(path) = description.strip_prefix("ELB ") {
        let spec = if path.contains('/') { &elb::balancer::SPEC } else { &elb::classic::SPEC };
        return Some((spec, elb::arn(cx, path)));
    }
    let id = description.rsplit(' ').next()?;
    let holders =
        [("nat-", &nat_gateway::SPEC), ("vpce-", &endpoint::SPEC), ("tgw-attach-", &transit_attachment::SPEC)];
    holders.into_iter().find(|(prefix, _)| id.starts_with(prefix)).map(|(_, spec)| (spec, id.to_owned()))
}
