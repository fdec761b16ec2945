//! Route 53: hosted zones, their tags and their records.

use std::collections::{BTreeMap, BTreeSet};

use roxmltree::Node;

use super::{add_tags, remove_tags};
use crate::aws::wire::{
    Failure, Outcome, Reply, Request, Xml, checked_batch, elements, page, text_of, unknown_action, xml,
};
use crate::aws::world::{Key, RecordOrder, Resource, record_order};
use crate::aws::{Kind, World};

/// What a DELETE must repeat, besides the name, the type, the set identifier and the values.
const COMPARED: [&str; 5] = ["TTL", "Weight", "HostedZoneId", "DNSName", "EvaluateTargetHealth"];

pub(super) fn handle(world: &mut World, request: &Request) -> Outcome {
    let zone = |world: &World| find(world, request, request.required("Id")?);
    let inner = match request.action.as_str() {
        "ListHostedZones" => {
            let size = world.core.injector.page_size(request.size("maxitems", 100, usize::MAX)?.min(100));
            let (zones, next) = page(world.list(request.place, Kind::Zone, request.start("marker")?), size);
            xml!["IsTruncated" => next.is_some(), "MaxItems" => 100]
                .list("HostedZones", "HostedZone", zones.into_iter().map(|zone| render_zone(world, zone)))
                .maybe("NextMarker", next)
        }
        "ListHostedZonesByName" => list_by_name(world, request)?,
        "ListHostedZonesByVPC" => list_by_vpc(world, request)?,
        "GetHostedZone" => {
            let zone = zone(world)?;
            let vpcs = (world.used(zone, Kind::Vpc))
                .map(|vpc| xml!["VPCId" => world[vpc].id, "VPCRegion" => world.location(vpc).region]);
            xml![].node("HostedZone", render_zone(world, zone)).list("VPCs", "VPC", vpcs)
        }
        "ListTagsForResource" => xml![].node("ResourceTagSet", tag_set(&world[zone(world)?])),
        "ListTagsForResources" => {
            let document = request.xml()?;
            let ids = elements(document.root(), "ResourceId").filter_map(|id| id.text()).collect();
            let sets = checked_batch(ids, "ResourceIds", 10)?.into_iter();
            let sets = sets.map(|id| Ok(tag_set(&world[find(world, request, id)?])));
            xml![].list("ResourceTagSets", "ResourceTagSet", sets.collect::<Outcome<Vec<_>>>()?)
        }
        "ChangeTagsForResource" => change_tags(world, request, zone(world)?)?,
        "ListResourceRecordSets" => list_records(world, request, zone(world)?)?,
        "ChangeResourceRecordSets" => change_records(world, request, zone(world)?)?,
        "DeleteHostedZone" => {
            let zone = zone(world)?;
            if world.records_from(zone, RecordOrder::default()).any(|record| !is_required(world, zone, record)) {
                let message = "The specified hosted zone contains non-required resource record sets";
                return Err(Failure::new("HostedZoneNotEmpty", message));
            }
            world.delete(zone);
            change_info(world)
        }
        action => return Err(unknown_action(action)),
    };
    Ok(Reply::document(&format!("{}Response", request.action), inner))
}

fn find(world: &World, request: &Request, id: &str) -> Outcome<Key> {
    let missing = || Failure::new("NoSuchHostedZone", format!("No hosted zone found with ID: {id}")).status(404);
    world.find(request.place, Kind::Zone, id).ok_or_else(missing)
}

/// Lists zones by their reversed names and then their ids, from the given name and id on.
fn list_by_name(world: &mut World, request: &Request) -> Outcome<Xml> {
    let (name, id) = (request.get("dnsname"), request.get("hostedzoneid"));
    if name.is_none() && id.is_some() {
        return Err(Failure::violation("InvalidInput", "A hosted zone id needs a DNS name"));
    }
    let size = world.core.injector.nonempty_page_size(request.size("maxitems", 100, usize::MAX)?.min(100));
    let start = name.map(|name| record_order(name, "", id.unwrap_or_default())).unwrap_or_default();
    let zones: BTreeMap<RecordOrder, Key> = (world.list(request.place, Kind::Zone, 0))
        .map(|zone| (record_order(&world[zone].name, "", &world[zone].id), zone))
        .collect();
    let (zones, next) = page(zones.range(start..).map(|(_, &zone)| zone), size);
    Ok(xml!["IsTruncated" => next.is_some(), "MaxItems" => 100]
        .list("HostedZones", "HostedZone", zones.into_iter().map(|zone| render_zone(world, zone)))
        .maybe("NextDNSName", next.map(|next| &world[next].name))
        .maybe("NextHostedZoneId", next.map(|next| &world[next].id)))
}

/// Lists the private zones of a VPC, whichever account has them.
fn list_by_vpc(world: &mut World, request: &Request) -> Outcome<Xml> {
    let (id, region) = (request.required("vpcid")?, request.required("vpcregion")?);
    let account = world.places[request.place].account.clone();
    let place = world.place(&account, region);
    let not_yours =
        || Failure::new("AccessDenied", format!("The VPC {id} in {region} is not owned by you")).status(403);
    let vpc = world.find(place, Kind::Vpc, id).ok_or_else(not_yours)?;
    let size = world.core.injector.page_size(request.size("maxitems", 100, usize::MAX)?.min(100));
    let start = request.start("nexttoken")?;
    let (zones, next) = page(world.users(vpc, Kind::Zone).filter(|&zone| zone >= start), size);
    let summaries = zones.into_iter().map(|zone| {
        let owner = xml!["OwningAccount" => world.location(zone).account];
        xml!["HostedZoneId" => world[zone].id, "Name" => world[zone].name].node("Owner", owner)
    });
    Ok(xml!["MaxItems" => 100].list("HostedZoneSummaries", "HostedZoneSummary", summaries).maybe("NextToken", next))
}

fn is_required(world: &World, zone: Key, record: Key) -> bool {
    world[record].name == world[zone].name && matches!(world[record].field("Type"), "SOA" | "NS")
}

fn change_info(world: &World) -> Xml {
    xml![].node("ChangeInfo", xml!["Id" => "/change/C1", "Status" => "PENDING", "SubmittedAt" => world.now()])
}

fn render_zone(world: &World, key: Key) -> Xml {
    let zone = &world[key];
    xml!["Id" => format!("/hostedzone/{}", zone.id), "Name" => zone.name]
        .text("CallerReference", zone.field("CallerReference"))
        .text("ResourceRecordSetCount", world.children(key, Kind::Record).count())
        .node("Config", xml!["PrivateZone" => zone.field("PrivateZone")])
}

fn tag_set(zone: &Resource) -> Xml {
    xml!["ResourceType" => "hostedzone", "ResourceId" => zone.id].tags("Tags", "Tag", &zone.tags)
}

fn change_tags(world: &mut World, request: &Request, zone: Key) -> Outcome<Xml> {
    let document = request.xml()?;
    let added = elements(document.root(), "Tag").map(|tag| (text_of(tag, "Key"), Some(text_of(tag, "Value"))));
    let removed = elements(document.root(), "RemoveTagKeys").flat_map(|keys| elements(keys, "Key"));
    checked_batch(elements(document.root(), "Key").collect(), "AddTags or RemoveTagKeys", 20)?;
    add_tags(world, &[zone], &added.collect::<Vec<_>>())?;
    remove_tags(world, &[zone], &removed.filter_map(|key| key.text()).collect::<Vec<_>>())?;
    Ok(xml![])
}

fn list_records(world: &mut World, request: &Request, zone: Key) -> Outcome<Xml> {
    let part = |name| request.get(name).unwrap_or_default();
    let start = match request.get("name") {
        Some(name) => record_order(name, part("type"), part("identifier")),
        None if request.get("type").is_some() => {
            return Err(Failure::violation("InvalidInput", "A type needs a name"));
        }
        None => RecordOrder::default(),
    };
    let size = world.core.injector.nonempty_page_size(request.size("maxitems", 300, usize::MAX)?.min(300));
    let (records, next) = page(world.records_from(zone, start), size);
    let next = next.map(|next| &world[next]);
    Ok(xml!["IsTruncated" => next.is_some(), "MaxItems" => 300]
        .list("ResourceRecordSets", "ResourceRecordSet", records.into_iter().map(|key| render_record(&world[key])))
        .maybe("NextRecordName", next.map(|next| &next.name))
        .maybe("NextRecordType", next.map(|next| next.field("Type")))
        .maybe("NextRecordIdentifier", next.map(|next| next.field("SetIdentifier")).filter(|set| !set.is_empty())))
}

fn render_record(record: &Resource) -> Xml {
    let copy = |xml: Xml, name: &str| xml.maybe(name, Some(record.field(name)).filter(|value| !value.is_empty()));
    let common = ["Type", "SetIdentifier", "Weight", "TTL"].into_iter().fold(xml!["Name" => record.name], copy);
    match record.field("Value") {
        "" => common.node("AliasTarget", COMPARED[2..].iter().copied().fold(xml![], copy)),
        values => common.list("ResourceRecords", "ResourceRecord", values.lines().map(|it| xml!["Value" => it])),
    }
}

fn change_records(world: &mut World, request: &Request, zone: Key) -> Outcome<Xml> {
    let document = request.xml()?;
    let changes = checked_batch(elements(document.root(), "Change").collect(), "Changes", 1000)?;
    let values: Vec<&str> = elements(document.root(), "Value").filter_map(|value| value.text()).collect();
    if values.len() > 1000 || values.concat().len() > 32_000 {
        return Err(Failure::violation("InvalidChangeBatch", "[Number of records or RDATA character limit exceeded.]"));
    }
    let mut to_delete = BTreeSet::new();
    for change in changes {
        if !to_delete.insert(record_to_delete(world, zone, change)?) {
            return Err(Failure::violation("InvalidChangeBatch", "[The request contains an invalid set of changes]"));
        }
    }
    to_delete.into_iter().for_each(|record| world.delete(record));
    Ok(change_info(world))
}

fn record_to_delete(world: &World, zone: Key, change: Node) -> Outcome<Key> {
    if text_of(change, "Action") != "DELETE" {
        return Err(Failure::violation("InvalidInput", "Only DELETE is simulated"));
    }
    let (name, record_type) = (text_of(change, "Name"), text_of(change, "Type"));
    let refusal = |reason: &str| {
        let message = format!("[Tried to delete resource record set [name='{name}', type='{record_type}'] {reason}]");
        Failure::new("InvalidChangeBatch", message)
    };
    let order = record_order(name, record_type, text_of(change, "SetIdentifier"));
    let &key = world.records.get(&(zone, order)).ok_or_else(|| refusal("but it was not found"))?;
    let same = |field| text_of(change, field).trim_end_matches('.') == world[key].field(field).trim_end_matches('.');
    let values: BTreeSet<&str> = elements(change, "Value").filter_map(|value| value.text()).collect();
    if !COMPARED.into_iter().all(same) || values != world[key].field("Value").lines().collect() {
        return Err(refusal("but the values provided do not match the current values"));
    }
    if is_required(world, zone, key) {
        return Err(refusal("but a HostedZone must contain its SOA and NS records"));
    }
    Ok(key)
}
