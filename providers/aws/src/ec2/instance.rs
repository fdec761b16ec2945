//! EC2 instances. They are terminated in batches, from which a protected one is singled out.

use std::net::IpAddr;

use aws_sdk_ec2::types::{self, AttributeBooleanValue, InstanceAttributeName};
use futures::future::{join_all, try_join};
use tagsweep_api::State;
use tagsweep_kit::batch;

use super::{SERVICE, filter, filters_for, is_one_of, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `instance`.
pub struct Instance;

pub static TYPE: ResourceType = ResourceType::common(
    Kind::new("instance", SERVICE, Class::Machine).in_batches_of(1000).taking_seconds(30),
    "ec2:instance",
)
.in_use_codes(&["IncorrectInstanceState"]);

/// What the listing tells of an instance beside its links.
#[derive(PartialEq)]
pub struct InstanceDetails {
    /// The name of its placement group.
    pub placement_group: String,
    /// Its private, public and IPv6 addresses, without those that its pods use.
    pub addresses: Vec<IpAddr>,
    /// Such as `m6i.xlarge`.
    pub instance_type: String,
    pub vcpus: u64,
}

#[async_trait]
impl Handler for Instance {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        // A CI account lists thousands of terminated instances.
        let states = ["pending", "running", "shutting-down", "stopping", "stopped"].map(String::from);
        let mut filters = filters_for(query, "instance-id").unwrap_or_default();
        filters.extend(filter("instance-state-name", states.into()));
        pages!(
            client,
            ec2.describe_instances()
                .max_results(200)
                .include_managed_resources(true)
                .set_filters(Some(filters.clone())),
            |page| {
                let reservations = page.reservations.into_iter().flatten();
                let instances = reservations.flat_map(|reservation| reservation.instances).flatten();
                instances.filter_map(to_resource).collect::<Vec<_>>()
            }
        )
    }

    async fn delete_batch(&self, client: &DeleteClient<'_>, batch: &Batch) -> Vec<Outcome> {
        let results =
            batch::isolate(batch, |piece| async move { terminate(client, piece.ids()).await.map(|()| Vec::new()) });
        let outcomes = batch.iter().zip(results.await).map(|(instance, mut result)| async move {
            if client.lift_protection && result.as_ref().is_err_and(is_protection) {
                result = Box::pin(unprotect_and_terminate(client, &instance.id)).await;
            }
            match result {
                Ok(()) => Outcome::Pending,
                // It may be too new to be known everywhere, so only a listing can tell that it is gone.
                Err(fault) if fault.is_not_found() => Outcome::Pending,
                Err(fault) if is_protection(&fault) => Outcome::Final(fault.problem_of(Cause::Protected)),
                Err(fault) => fault.outcome(&TYPE),
            }
        });
        join_all(outcomes).await
    }

    async fn protection(&self, client: &RegionClient, instance: &Resource) -> Result<Option<&'static str>> {
        protection(client, &instance.id).await
    }
}

fn to_resource(instance: types::Instance) -> Option<Resource> {
    let state = instance.state.as_ref().and_then(|state| state.name.as_ref());
    let state = match () {
        () if is_one_of(state, &["terminated"]) => return None,
        () if is_one_of(state, &["shutting-down"]) => State::Going,
        () if is_one_of(state, &["stopping", "stopped"]) => State::Stopped,
        () => State::Live,
    };
    // The launch time is that of the last start.
    let mut attachments = instance.network_interfaces().iter().filter_map(|interface| interface.attachment());
    let attached = attachments.find(|attachment| attachment.device_index == Some(0)).and_then(|a| time(a.attach_time));
    let placement = instance.placement();
    let resource = new_resource(&TYPE, instance.instance_id.clone(), instance.tags.clone())
        .created(attached.or(time(instance.launch_time)))
        .link(In, instance.vpc_id())
        .link(Uses, instance.subnet_id())
        .link(Uses, instance.security_groups().iter().filter_map(|group| group.group_id()))
        .link(Uses, instance.network_interfaces().iter().filter_map(|interface| interface.network_interface_id()))
        .link(Uses, instance.block_device_mappings().iter().filter_map(|device| device.ebs()?.volume_id()))
        .link(Uses, placement.and_then(|placement| placement.host_id()))
        .link(Needs, instance.iam_instance_profile().and_then(|profile| profile.arn()))
        .with_handle(InstanceDetails {
            placement_group: placement.and_then(|placement| placement.group_name()).unwrap_or_default().to_owned(),
            addresses: addresses(&instance),
            instance_type: instance.instance_type().map(ToString::to_string).unwrap_or_default(),
            vcpus: instance.cpu_options().and_then(vcpus).unwrap_or_default(),
        });
    Some(Resource { state, ..resource })
}

fn vcpus(cpu: &types::CpuOptions) -> Option<u64> {
    u64::try_from(cpu.core_count?.checked_mul(cpu.threads_per_core?)?).ok()
}

fn addresses(instance: &types::Instance) -> Vec<IpAddr> {
    let primary = [instance.private_ip_address(), instance.public_ip_address(), instance.ipv6_address()];
    let ipv6 = instance.network_interfaces().iter().flat_map(|interface| interface.ipv6_addresses());
    let all = primary.into_iter().chain(ipv6.map(|address| address.ipv6_address())).flatten();
    all.filter_map(|address| address.parse().ok()).collect()
}

fn is_protection(fault: &Fault) -> bool {
    fault.has_code(&["OperationNotPermitted"]) && fault.message.to_lowercase().contains("disableapi")
}

async fn terminate(client: &RegionClient, ids: Vec<String>) -> Result {
    send!(client, ec2.terminate_instances().set_instance_ids(Some(ids))).map(drop)
}

async fn unprotect_and_terminate(client: &RegionClient, id: &str) -> Result {
    let off = || AttributeBooleanValue::builder().value(false).build();
    send!(client, ec2.modify_instance_attribute().instance_id(id).disable_api_termination(off()))?;
    match terminate(client, vec![id.to_owned()]).await {
        Err(fault) if is_protection(&fault) => {
            send!(client, ec2.modify_instance_attribute().instance_id(id).disable_api_stop(off()))?;
            terminate(client, vec![id.to_owned()]).await
        }
        result => result,
    }
}

/// No listing shows an instance's protection, and each of the two types takes a call.
pub async fn protection(client: &RegionClient, id: &str) -> Result<Option<&'static str>> {
    let is_set = async |name| {
        let reply = or_missing(send!(client, ec2.describe_instance_attribute().instance_id(id).attribute(name)))?;
        let flags = reply.into_iter().flat_map(|reply| [reply.disable_api_termination, reply.disable_api_stop]);
        Ok(flags.flatten().any(|flag| flag.value == Some(true)))
    };
    let (termination, stop) =
        try_join(is_set(InstanceAttributeName::DisableApiTermination), is_set(InstanceAttributeName::DisableApiStop))
            .await?;
    Ok(termination.then_some("termination protection").or(stop.then_some("stop protection")))
}
