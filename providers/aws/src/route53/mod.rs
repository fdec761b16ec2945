//! Route 53's kinds, its way of writing names, and zones that are in another account.

pub mod record;
pub mod zone;

use aws_sdk_route53::types::{ResourceRecordSet, Tag, TagResourceType};

use crate::handler::prelude::*;

pub const SERVICE: &str = "Route 53";

/// What a call about a zone or record needs beyond its id.
#[derive(Default, PartialEq)]
struct DnsDetails {
    other_account: bool,
    /// A record is deleted by sending it back exactly as it was listed.
    set: Option<ResourceRecordSet>,
    /// How many records a zone has.
    record_count: Option<i64>,
}

/// Notes that calls about this zone must go to the account of the zone's role.
pub fn in_other_account(zone: Resource) -> Resource {
    let record_count = zone.handle::<DnsDetails>().and_then(|details| details.record_count);
    zone.with_handle(DnsDetails { other_account: true, set: None, record_count })
}

pub fn is_in_other_account(resource: &Resource) -> bool {
    resource.handle::<DnsDetails>().is_some_and(|place| place.other_account)
}

/// How many calls it takes to read all of a zone's records.
pub fn pages_of(zone: &Resource) -> Option<usize> {
    let count = zone.handle::<DnsDetails>()?.record_count?;
    Some(usize::try_from(count).ok()?.div_ceil(record::LARGEST_PAGE as usize))
}

/// What tells a weighted record, or one with another routing policy, from the others of its name and type.
pub fn set_identifier(record: &Resource) -> Option<&str> {
    record.handle::<DnsDetails>()?.set.as_ref()?.set_identifier()
}

/// A name in lower case, with no final dot and with `*` for its escape. Other escapes stay as they are, so that an
/// escaped dot is never taken for the end of a label.
fn normalized(name: &str) -> String {
    name.trim_end_matches('.').to_lowercase().replace("\\052", "*")
}

pub async fn change_tag(client: &RegionClient, zone: &Resource, change: TagChange<'_>) -> Result {
    let (added, removed) = match change.action {
        TagAction::Add => (Some(vec![Tag::builder().key(change.key).value(change.value).build()]), None),
        TagAction::Remove => (None, Some(vec![change.key.to_owned()])),
    };
    send!(
        client,
        route53
            .change_tags_for_resource()
            .resource_type(TagResourceType::Hostedzone)
            .resource_id(&*zone.id)
            .set_add_tags(added)
            .set_remove_tag_keys(removed)
    )
    .map(drop)
}
