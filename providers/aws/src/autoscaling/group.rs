//! Auto Scaling groups.

use aws_sdk_autoscaling::types::{AutoScalingGroup, DeletionProtection};
use tagsweep_api::Problem;

use super::SERVICE;
use crate::ec2::instance;
use crate::handler::prelude::*;
use crate::handler::tag_map;

/// Handles the kind `auto-scaling-group`.
pub struct Group;

static TYPE: ResourceType = ResourceType::rare(
    Kind::new("auto-scaling-group", SERVICE, Class::Other).taking_seconds(30),
    "autoscaling:autoScalingGroup",
)
.in_use_codes(&["ResourceInUse", "ScalingActivityInProgress"])
.not_indexed();

/// A group's instances, and whether it has deletion protection.
#[derive(PartialEq)]
struct GroupDetails {
    instances: Vec<String>,
    protected: bool,
}

#[async_trait]
impl Handler for Group {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let groups = pages!(
            client,
            autoscaling.describe_auto_scaling_groups().max_records(100).include_managed_resources(true),
            |page| page.auto_scaling_groups
        )?;
        Ok(groups.into_iter().map(to_resource).collect())
    }

    fn relate(&self, scope: &mut ScopeListing) {
        scope.link_back(&TYPE, PartOf, |details: &GroupDetails| details.instances.clone());
        // The tag index never lists a group, so only its instances can point to one that could not be listed.
        let Some(problem) = TYPE.gap_in(&scope.gaps).map(|gap| gap.problem.clone()) else { return };
        for member in scope.of_mut(&instance::TYPE) {
            if let Some(group) = member.tag("aws:autoscaling:groupName") {
                let message =
                    format!("the Auto Scaling group {group} would replace it, and could not be read: {problem}");
                member.obstacle = Some(Box::new(Problem { message, ..problem.clone() }));
            }
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, group: &Resource) -> Result<Outcome> {
        let protected = |why: String| Ok(Outcome::Final(Problem::new(Cause::Protected, why)));
        let details: &GroupDetails = group.handle().expect("`to_resource` made the group");
        if !client.lift_protection {
            if details.protected {
                return protected("it has deletion protection".into());
            }
            // Auto Scaling pays no heed to an instance's own protection.
            let id_if_protected = |id: String| async move {
                let protection = instance::protection(client, &id).await?;
                Ok(protection.map(|_| id))
            };
            let checked = each(details.instances.clone(), id_if_protected).await?;
            if let Some(id) = checked.into_iter().flatten().min() {
                return protected(format!("deleting it would terminate {id}, which is protected"));
            }
        } else if details.protected {
            let off = DeletionProtection::None;
            send!(
                client,
                autoscaling.update_auto_scaling_group().auto_scaling_group_name(&group.name).deletion_protection(off)
            )?;
        }
        match send!(
            client,
            autoscaling.delete_auto_scaling_group().auto_scaling_group_name(&group.name).force_delete(true)
        ) {
            Err(fault) if fault.has_code(&["ValidationError"]) && fault.message.contains("not found") => {
                Ok(Outcome::Done)
            }
            result => result.map(pending),
        }
    }

    async fn protection(&self, _: &RegionClient, group: &Resource) -> Result<Option<&'static str>> {
        Ok(group.handle::<GroupDetails>().filter(|details| details.protected).map(|_| "deletion protection"))
    }
}

fn to_resource(group: AutoScalingGroup) -> Resource {
    let instances: Vec<_> = group.instances().iter().filter_map(|instance| instance.instance_id.clone()).collect();
    let mixed =
        group.mixed_instances_policy().and_then(|policy| policy.launch_template()?.launch_template_specification());
    let templates =
        group.launch_template().into_iter().chain(mixed).filter_map(|template| template.launch_template_id());
    let protected = group.deletion_protection().is_some_and(|protection| *protection != DeletionProtection::None);
    Resource::new(&TYPE.kind, group.auto_scaling_group_arn().unwrap_or_default())
        .named(group.auto_scaling_group_name().unwrap_or_default())
        .tagged(tag_map(group.tags().iter().map(|tag| (tag.key.clone(), tag.value.clone()))))
        .created(time(group.created_time))
        .going_if(group.status().is_some_and(|status| status.starts_with("Delet")))
        .link(Controls, &instances)
        .link(Uses, templates)
        .link(Needs, group.target_group_arns())
        .with_handle(GroupDetails { instances, protected })
}
