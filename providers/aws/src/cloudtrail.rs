//! Asks CloudTrail's event history, which every account has for 90 days, who created a resource.

use aws_sdk_cloudtrail::types::{LookupAttribute, LookupAttributeKey};
use aws_smithy_types::DateTime;

use crate::handler::built;
use crate::handler::prelude::*;

/// The newest events come first, 50 to a page and two pages a second, and the one that is wanted is the oldest.
const MOST_PAGES: usize = 4;
/// How long after a resource's own date its event may be dated.
const LEEWAY_SECONDS: i64 = 300;

/// The name of the IAM user, or of the role's session, that created this instance or VPC.
pub async fn creator(client: &RegionClient, resource: &Resource) -> Result<Option<String>> {
    let name =
        LookupAttribute::builder().attribute_key(LookupAttributeKey::ResourceName).attribute_value(&*resource.id);
    let name = built(name.build());
    let latest = resource.created.map(|created| DateTime::from_secs(created.as_second() + LEEWAY_SECONDS));
    // Events are also listed under what they use, as every launch is under its VPC.
    let creating_call = if resource.class == Class::Machine { "RunInstances" } else { "CreateVpc" };
    let mut token = None;
    for _ in 0..MOST_PAGES {
        let page = send!(
            client,
            cloudtrail.lookup_events().lookup_attributes(name.clone()).set_end_time(latest).set_next_token(token)
        )?;
        if let Some(event) = page.events().iter().find(|event| event.event_name() == Some(creating_call)) {
            return Ok(event.username.clone());
        }
        token = page.next_token.filter(|next| !next.is_empty());
        if token.is_none() {
            break;
        }
    }
    Ok(None)
}
