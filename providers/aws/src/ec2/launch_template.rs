//! Launch templates, with all their versions.

use super::{SERVICE, new_resource};
use crate::handler::prelude::*;

/// Handles the kind `launch-template`.
pub struct LaunchTemplate;

static TYPE: ResourceType =
    ResourceType::rare(Kind::new("launch-template", SERVICE, Class::Other), "ec2:launch-template")
        .gone_codes(&["InvalidLaunchTemplateId.NotFound"]);

#[async_trait]
impl Handler for LaunchTemplate {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(
            client,
            describe_launch_templates().max_results(200).include_managed_resources(true),
            launch_templates,
            |t| {
                let resource = new_resource(&TYPE, t.launch_template_id, t.tags).named(text(t.launch_template_name));
                Some(resource.created(time(t.create_time)))
            }
        )
    }

    async fn delete(&self, client: &DeleteClient<'_>, template: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_launch_template().launch_template_id(&*template.id)).map(done)
    }
}
