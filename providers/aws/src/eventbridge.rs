//! EventBridge rules, which can be deleted only when they have no target left.

use aws_sdk_eventbridge::types::Tag;
use tagsweep_api::Problem;

use crate::arn::name_in;
use crate::conventions::makers;
use crate::handler::prelude::*;
use crate::handler::{built, tag_map};
use crate::lookup::{ArnPage, Lookup, QUICK_PAGE, SearchTerms};

/// Handles the kind `event-rule`.
pub struct EventRule;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("event-rule", "EventBridge", Class::Other), "events:rule")
    // It has got a new target meanwhile.
    .in_use_codes(&["ValidationException"])
    .gone_codes(&["ResourceNotFoundException"]);

const MOST_TARGETS_A_CALL: usize = 10;

#[async_trait]
impl Handler for EventRule {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, rule: &Resource) -> Result<Outcome> {
        let (bus, name) = bus_and_name(&rule.id);
        let targets =
            pages!(client, events.list_targets_by_rule().event_bus_name(bus).rule(name), |page| page.targets)?;
        // One target's failure does not hold up the others, since the step has only a few attempts.
        let mut first_failure = None;
        for some in targets.chunks(MOST_TARGETS_A_CALL) {
            let ids = some.iter().map(|target| target.id.clone()).collect();
            let reply = send!(client, events.remove_targets().event_bus_name(bus).rule(name).set_ids(Some(ids)))?;
            first_failure = first_failure.or(reply.failed_entries.into_iter().flatten().next());
        }
        if let Some(failed) = first_failure {
            let (code, message) = (failed.error_code().unwrap_or_default(), failed.error_message());
            let fault = Fault::reported("events:RemoveTargets", code, message.unwrap_or_default());
            return Ok(Outcome::Again(fault.problem()));
        }
        send!(client, events.delete_rule().event_bus_name(bus).name(name)).map(done)
    }
}

#[async_trait]
impl Lookup for EventRule {
    async fn search(&self, client: &RegionClient, terms: SearchTerms<'_>, token: Option<String>) -> Result<ArnPage> {
        let prefix = terms.name.map(makers::name_in_rules);
        let page = send!(client, events.list_rules().set_name_prefix(prefix).limit(QUICK_PAGE).set_next_token(token))?;
        Ok(ArnPage {
            items: page.rules.into_iter().flatten().filter_map(|rule| rule.arn).collect(),
            next: page.next_token,
        })
    }

    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let buses = pages!(client, events.list_event_buses().limit(100), |page| page.event_buses)?;
        let rules = each(buses, |bus| async move {
            pages!(client, events.list_rules().set_event_bus_name(bus.name.clone()).limit(100), |page| page.rules)
        });
        Ok(rules.await?.into_iter().flatten().filter_map(|rule| rule.arn).collect())
    }

    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let (bus, name) = bus_and_name(arn);
        let manager = send!(client, events.describe_rule().event_bus_name(bus).name(name))?.managed_by;
        let tags = send!(client, events.list_tags_for_resource().resource_arn(arn))?.tags;
        let tags = tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)));
        let rule = Resource::new(&TYPE.kind, arn).named(name_in(arn)).tagged(tags);
        Ok(Some(match manager.filter(|manager| !manager.is_empty()) {
            Some(manager) => rule.obstructed(
                Problem::new(Cause::Unsupported, format!("{manager} manages it, and may still need it"))
                    .with_remedy("Delete it through that service, then run this command again."),
            ),
            None => rule,
        }))
    }

    async fn change_tag(&self, client: &RegionClient, rule: &Resource, change: TagChange<'_>) -> Result {
        let (arn, tag) = (&*rule.id, built(Tag::builder().key(change.key).value(change.value).build()));
        match change.action {
            TagAction::Add => send!(client, events.tag_resource().resource_arn(arn).tags(tag)).map(drop),
            TagAction::Remove => {
                send!(client, events.untag_resource().resource_arn(arn).tag_keys(change.key)).map(drop)
            }
        }
    }
}

/// The ARN names any bus but the default one. A bus's name may hold slashes, and a rule's cannot.
fn bus_and_name(arn: &str) -> (&str, &str) {
    let path = name_in(arn);
    path.rsplit_once('/').unwrap_or(("default", path))
}

#[cfg(test)]
mod tests {
    use super::bus_and_name;

    #[test]
    fn a_rules_bus_is_told_from_its_arn() {
        for (path, expected) in [
            ("nightly", ("default", "nightly")),
            ("orders/nightly", ("orders", "nightly")),
            ("aws.partner/example.com/1/nightly", ("aws.partner/example.com/1", "nightly")),
        ] {
            assert_eq!(bus_and_name(&format!("arn:aws:events:us-east-1:123456789012:rule/{path}")), expected);
        }
    }
}
