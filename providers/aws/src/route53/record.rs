//! DNS records: read by seeking to a name, and deleted in atomic batches.

use std::collections::HashMap;
use std::sync::Arc;

use aws_sdk_route53::types::{Change, ChangeAction, ChangeBatch, ResourceRecordSet, RrType};
use tagsweep_api::{Detail, Id, Problem, is_under};
use tagsweep_kit::paging::Cursor;

use super::{DnsDetails, SERVICE, is_in_other_account, normalized};
use crate::handler::built;
use crate::handler::prelude::*;
use crate::{call, elb};

/// Handles the kind `record`.
pub struct Record;

static TYPE: ResourceType =
    ResourceType::common(Kind::new("record", SERVICE, Class::Dns).in_batches_of(500).untaggable(), "")
        .gone_codes(&["NoSuchHostedZone"])
        .not_indexed();

/// Route 53's limits on one request.
const MOST_VALUES: usize = 1000;
const MOST_CHARACTERS: usize = 32_000;
pub const LARGEST_PAGE: i32 = 300;

#[async_trait]
impl Handler for Record {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete_batch(&self, client: &DeleteClient<'_>, batch: &Batch) -> Vec<Outcome> {
        let zone = batch.head().batch_key.clone().expect("`to_resource` made the record");
        let mut outcomes = HashMap::new();
        let mut pieces = within_limits(batch);
        while let Some(piece) = pieces.pop() {
            let settled = match remove(client, &zone, &piece).await {
                Err(fault) if fault.has_code(&["InvalidChangeBatch"]) => {
                    match settle_by_listing(client, &zone, &piece).await {
                        Ok(settled) if settled.is_empty() && piece.len() == 1 => Err(fault),
                        other => other,
                    }
                }
                result => result.map(|()| piece.iter().map(|record| (record.id.clone(), Outcome::Done)).collect()),
            };
            match settled {
                Ok(settled) if settled.is_empty() => pieces.extend(piece.split(piece.len().div_ceil(2))),
                Ok(settled) => {
                    pieces.extend(Batch::new(piece.iter().filter(|r| !settled.contains_key(&r.id)).cloned().collect()));
                    outcomes.extend(settled);
                }
                Err(fault) => outcomes.extend(piece.iter().map(|record| (record.id.clone(), fault.outcome(&TYPE)))),
            }
        }
        batch.iter().map(|record| outcomes.remove(&record.id).expect("every piece was settled")).collect()
    }
}

fn record_set(record: &Resource) -> &ResourceRecordSet {
    record.handle::<DnsDetails>().and_then(|place| place.set.as_ref()).expect("`to_resource` made the record")
}

/// Splits a batch into pieces that each fit one request.
fn within_limits(batch: &Batch) -> Vec<Batch> {
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let (mut values, mut characters) = (0, 0);
    for record in batch.iter() {
        let own = record_set(record).resource_records();
        // An alias has no value, and counts as one.
        let count = own.len().max(1);
        let length: usize = own.iter().map(|value| value.value.len()).sum();
        if values + count > MOST_VALUES || characters + length > MOST_CHARACTERS {
            pieces.extend(Batch::new(std::mem::take(&mut piece)));
            (values, characters) = (0, 0);
        }
        piece.push(record.clone());
        (values, characters) = (values + count, characters + length);
    }
    pieces.into_iter().chain(Batch::new(piece)).collect()
}

async fn remove(client: &RegionClient, zone: &str, records: &Batch) -> Result {
    let change = |record: &Arc<Resource>| {
        Change::builder().action(ChangeAction::Delete).resource_record_set(record_set(record).clone())
    };
    let changes = ChangeBatch::builder().set_changes(Some(records.iter().map(|r| built(change(r).build())).collect()));
    send!(client, route53.change_resource_record_sets().hosted_zone_id(zone).change_batch(built(changes.build())))
        .map(drop)
}

/// One missing or changed record fails a whole batch. This lists again, and settles those.
async fn settle_by_listing(client: &RegionClient, zone: &str, records: &Batch) -> Result<HashMap<Id, Outcome>> {
    let now = read(client, zone, common_domain(records)).await?;
    let now: HashMap<_, _> = now.into_iter().map(|set| (id(zone, &set), set)).collect();
    let settled = records.iter().filter_map(|record| match now.get(&record.id) {
        None => Some((record.id.clone(), Outcome::Done)),
        // Somebody has rewritten it, so it must be judged anew.
        Some(current) if current != record_set(record) => {
            Some((record.id.clone(), Outcome::InUse(Problem::new(Cause::InUse, "it was changed during the run"))))
        }
        Some(_) => None,
    });
    Ok(settled.collect())
}

/// The longest name that all the records are at or under.
fn common_domain(records: &Batch) -> Option<&str> {
    let mut common = records.head().name.as_str();
    while !common.is_empty() && !records.iter().all(|record| is_under(&record.name, common)) {
        common = common.split_once('.').map_or("", |(_, parent)| parent);
    }
    Some(common).filter(|name| !name.is_empty())
}

/// Route 53 sorts by this.
fn reversed(name: &str) -> String {
    name.rsplit('.').flat_map(|label| [label, "."]).collect()
}

/// The record at which a page starts. With no name, it starts at the zone's first.
#[derive(Clone, PartialEq)]
struct PageStart {
    name: Option<String>,
    record_type: Option<RrType>,
    identifier: Option<String>,
}

/// The record sets at and under a name, or all. A zone that is gone has none.
async fn read(client: &RegionClient, zone: &str, under: Option<&str>) -> Result<Vec<ResourceRecordSet>> {
    let is_wanted = |name: &str| under.is_none_or(|under| is_under(&normalized(name), under));
    let is_past =
        |name: &str| !is_wanted(name) && under.is_some_and(|under| reversed(&normalized(name)) > reversed(under));
    let first_name = under.map(|name| name.replace('*', "\\052"));
    let mut cursor = Cursor::starting_at(PageStart { name: first_name, record_type: None, identifier: None });
    let mut sets = Vec::new();
    loop {
        let start = cursor.position();
        let reply = send!(
            client,
            route53
                .list_resource_record_sets()
                .hosted_zone_id(zone)
                .max_items(if under.is_some() { 100 } else { LARGEST_PAGE })
                .set_start_record_name(start.name)
                .set_start_record_type(start.record_type)
                .set_start_record_identifier(start.identifier)
        );
        let Some(page) = or_missing(reply)? else { return Ok(Vec::new()) };
        sets.extend(page.resource_record_sets.into_iter().filter(|set| is_wanted(&set.name)));
        if !page.is_truncated || page.next_record_name.as_deref().is_some_and(is_past) {
            return Ok(sets);
        }
        let next = PageStart {
            name: page.next_record_name,
            record_type: page.next_record_type,
            identifier: page.next_record_identifier,
        };
        if next.name.is_none() || cursor.advance(next).is_err() {
            return Err(call::endless("list_resource_record_sets"));
        }
    }
}

/// The records at and under a name, or all, without the zone's own SOA and NS records, which cannot be deleted.
pub async fn list(client: &RegionClient, zone: &Resource, under: Option<&str>) -> Result<Vec<Resource>> {
    let is_the_zones_own =
        |set: &ResourceRecordSet| matches!(set.r#type, RrType::Soa | RrType::Ns) && normalized(&set.name) == zone.name;
    let sets = read(client, &zone.id, under).await?;
    Ok(sets.into_iter().filter(|set| !is_the_zones_own(set)).map(|set| to_resource(zone, set)).collect())
}

fn id(zone: &str, set: &ResourceRecordSet) -> Id {
    let identifier = set.set_identifier().map(|identifier| format!("/{identifier}")).unwrap_or_default();
    format!("{zone}/{}/{}{identifier}", normalized(&set.name), set.r#type).into()
}

fn to_resource(zone: &Resource, set: ResourceRecordSet) -> Resource {
    let values = set.resource_records().iter().map(|value| value.value());
    let targets = set.alias_target().map(|alias| alias.dns_name()).into_iter().chain(values).map(elb::host).collect();
    let detail = Detail::Record { record_type: set.r#type.to_string(), targets };
    let resource = Resource::new(&TYPE.kind, id(&zone.id, &set))
        .named(normalized(&set.name))
        .link(PartOf, [&zone.id])
        .link(Uses, [&zone.id]);
    let resource = resource.with_handle(DnsDetails {
        other_account: is_in_other_account(zone),
        set: Some(set),
        record_count: None,
    });
    Resource { detail, batch_key: Some(zone.id.clone()), ..resource }
}
