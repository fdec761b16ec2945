//! Launch templates, with all their versions.

use super::{SERVICE, resource};
use crate::handler::prelude::*;

pub struct LaunchTemplate;

static SPEC: Spec = Spec::rare(Kind::new("launch-template", SERVICE, Class::Other), "ec2:launch-template")
    .gone(&["InvalidLaunchTemplateId.NotFound"]);

#[async_trait]
impl Handler for LaunchTemplate {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(
            cx,
            describe_launch_templates().max_results(200).include_managed_resources(true),
            launch_templates,
            |t| {
                let made = resource(&SPEC, t.launch_template_id, t.tags).named(text(t.launch_template_name));
                Some(made.created(time(t.create_time)))
            }
        )
    }

    async fn delete(&self, cx: &Deleter<'_>, template: &Resource) -> Result<Outcome> {
        send!(cx, ec2.delete_launch_template().launch_template_id(&*template.id)).map(done)
    }
}
