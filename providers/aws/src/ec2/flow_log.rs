//! Flow logs. What they have written stays where it is.

use super::{NETWORK, new_resource, single_outcome};
use crate::handler::prelude::*;

/// Handles the kind `flow-log`.
pub struct FlowLog;

static TYPE: ResourceType = ResourceType::rare(Kind::new("flow-log", NETWORK, Class::Other), "ec2:vpc-flow-log")
    .gone_codes(&["InvalidFlowLogId.NotFound"]);

#[async_trait]
impl Handler for FlowLog {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_flow_logs().max_results(1000), flow_logs, |log| {
            // It blocks nothing, and AWS removes it some time after what it watches.
            let resource = new_resource(&TYPE, log.flow_log_id, log.tags).created(time(log.creation_time));
            Some(resource.link(PartOf, log.resource_id.as_ref()).link(Inside, log.resource_id))
        })
    }

    async fn delete(&self, client: &DeleteClient<'_>, log: &Resource) -> Result<Outcome> {
        single_outcome(
            "ec2:DeleteFlowLogs",
            send!(client, ec2.delete_flow_logs().flow_log_ids(&*log.id))?.unsuccessful,
            Outcome::Done,
        )
    }
}
