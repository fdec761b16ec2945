//! Flow logs. What they have written stays where it is.

use super::{NETWORK, resource, sole};
use crate::handler::prelude::*;

pub struct FlowLog;

static SPEC: Spec =
    Spec::rare(Kind::new("flow-log", NETWORK, Class::Other), "ec2:vpc-flow-log").gone(&["InvalidFlowLogId.NotFound"]);

#[async_trait]
impl Handler for FlowLog {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        describe!(cx, describe_flow_logs().max_results(1000), flow_logs, |log| {
            // It blocks nothing, and AWS removes it some time after what it watches.
            let made = resource(&SPEC, log.flow_log_id, log.tags).created(time(log.creation_time));
            Some(made.link(PartOf, log.resource_id.as_ref()).link(Inside, log.resource_id))
        })
    }

    async fn delete(&self, cx: &Deleter<'_>, log: &Resource) -> Result<Outcome> {
        sole(
            "ec2:DeleteFlowLogs",
            send!(cx, ec2.delete_flow_logs().flow_log_ids(&*log.id))?.unsuccessful,
            Outcome::Done,
        )
    }
}
