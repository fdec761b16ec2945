//! Instances.

use aws_sdk_ec2::types::{self, AttributeBooleanValue, InstanceAttributeName};
use futures::future::{join_all, try_join};
use tagsweep_api::State;
use tagsweep_kit::batch;

use super::{SERVICE, filter, is, narrow, resource};
use crate::handler::prelude::*;

pub struct Instance;

pub static SPEC: Spec =
    Spec::common(Kind::new("instance", SERVICE, Class::Machine).in_batches_of(1000).taking_seconds(30), "ec2:instance")
        .in_use(&["IncorrectInstanceState"]);

/// The name of its placement group.
#[derive(PartialEq)]
pub struct Placed(pub String);

#[async_trait]
impl Handler for Instance {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        // A CI account lists thousands of terminated instances.
        let states = ["pending", "running", "shutting-down", "stopping", "stopped"].map(String::from);
        let mut filters = narrow(ask, "instance-id").unwrap_or_default();
        filters.extend(filter("instance-state-name", states.into()));
        pages!(
            cx,
            ec2.describe_instances()
                .max_results(200)
                .include_managed_resources(true)
                .set_filters(Some(filters.clone())),
            |page| page
                .reservations
                .into_iter()
                .flatten()
                .flat_map(|r| r.instances)
                .flatten()
                .flat_map(make)
                .collect::<Vec<_>>()
        )
    }

    async fn delete_batch(&self, cx: &Deleter<'_>, batch: &Batch) -> Vec<Outcome> {
        let results =
            batch::isolate(batch, |piece| async move { terminate(cx, piece.ids()).await.map(|()| Vec::new()) });
        let outcomes = batch.iter().zip(results.await).map(|(instance, mut result)| async move {
            if cx.lift_protection && result.as_ref().is_err_and(is_protection) {
                result = Box::pin(unprotect_and_terminate(cx, &instance.id)).await;
            }
            match result {
                Ok(()) => Outcome::Pending,
                // It may be too new to be known everywhere, so only a listing can tell that it is gone.
                Err(fault) if fault.is_not_found() => Outcome::Pending,
                Err(fault) if is_protection(&fault) => Outcome::Final(fault.problem_of(Cause::Protected)),
                Err(fault) => fault.outcome(&SPEC),
            }
        });
        join_all(outcomes).await
    }

    async fn protection(&self, cx: &Cx, instance: &Resource) -> Result<Option<&'static str>> {
        protection(cx, &instance.id).await
    }
}

fn make(instance: types::Instance) -> Option<Resource> {
    let state = instance.state.as_ref().and_then(|state| state.name.as_ref());
    let state = match () {
        () if is(state, &["terminated"]) => return None,
        () if is(state, &["shutting-down"]) => State::Going,
        () if is(state, &["stopping", "stopped"]) => State::Stopped,
        () => State::Live,
    };
    // The launch time is that of the last start.
    let mut attachments = instance.network_interfaces().iter().filter_map(|interface| interface.attachment());
    let attached = attachments.find(|attachment| attachment.device_index == Some(0)).and_then(|a| time(a.attach_time));
    let placement = instance.placement();
    let made = resource(&SPEC, instance.instance_id.clone(), instance.tags.clone())
        .created(attached.or(time(instance.launch_time)))
        .link(In, instance.vpc_id())
        .link(Uses, instance.subnet_id())
        .link(Uses, instance.security_groups().iter().filter_map(|group| group.group_id()))
        .link(Uses, instance.network_interfaces().iter().filter_map(|interface| interface.network_interface_id()))
        .link(Uses, instance.block_device_mappings().iter().filter_map(|device| device.ebs()?.volume_id()))
        .link(Uses, placement.and_then(|placement| placement.host_id()))
        .link(Needs, instance.iam_instance_profile().and_then(|profile| profile.arn()))
        .with_handle(Placed(placement.and_then(|placement| placement.group_name()).unwrap_or_default().to_owned()));
    Some(Resource { state, ..made })
}

fn is_protection(fault: &Fault) -> bool {
    fault.is(&["OperationNotPermitted"]) && fault.message.to_lowercase().contains("disableapi")
}

async fn terminate(cx: &Cx, ids: Vec<String>) -> Result {
    send!(cx, ec2.terminate_instances().set_instance_ids(Some(ids))).map(drop)
}

async fn unprotect_and_terminate(cx: &Cx, id: &str) -> Result {
    let off = || AttributeBooleanValue::builder().value(false).build();
    send!(cx, ec2.modify_instance_attribute().instance_id(id).disable_api_termination(off()))?;
    match terminate(cx, vec![id.to_owned()]).await {
        Err(fault) if is_protection(&fault) => {
            send!(cx, ec2.modify_instance_attribute().instance_id(id).disable_api_stop(off()))?;
            terminate(cx, vec![id.to_owned()]).await
        }
        result => result,
    }
}

/// No listing shows an instance's protection, and each of the two sorts takes a call.
pub async fn protection(cx: &Cx, id: &str) -> Result<Option<&'static str>> {
    let is_set = async |name| {
        let reply = or_missing(send!(cx, ec2.describe_instance_attribute().instance_id(id).attribute(name)))?;
        let flags = reply.into_iter().flat_map(|reply| [reply.disable_api_termination, reply.disable_api_stop]);
        Ok(flags.flatten().any(|flag| flag.value == Some(true)))
    };
    let (termination, stop) =
        try_join(is_set(InstanceAttributeName::DisableApiTermination), is_set(InstanceAttributeName::DisableApiStop))
            .await?;
    Ok(termination.then_some("termination protection").or(stop.then_some("stop protection")))
}
