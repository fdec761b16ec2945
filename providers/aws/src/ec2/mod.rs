//! EC2's kinds, and the filters and tags that they share.

/// Lists a kind whose call has pages. `$to_resource` turns each item into an `Option` or a `Vec` of resources.
macro_rules! describe {
    ($client:expr, $operation:ident() $(.$setter:ident($value:expr))*, $field:ident, $to_resource:expr) => {
        pages!($client, ec2.$operation() $(.$setter($value))*, |page| page.$field)
            .map(|items| items.into_iter().flat_map($to_resource).collect::<Vec<Resource>>())
    };
}

pub mod address;
pub mod carrier_gateway;
pub mod dhcp_options;
pub mod egress_gateway;
pub mod endpoint;
pub mod endpoint_connection;
pub mod endpoint_service;
pub mod flow_log;
pub mod host;
pub mod image;
pub mod instance;
pub mod interface;
pub mod internet_gateway;
pub mod key_pair;
pub mod launch_template;
pub mod nat_gateway;
pub mod network_acl;
pub mod peering;
pub mod placement_group;
pub mod route;
pub mod route_table;
pub mod rule;
pub mod security_group;
pub mod snapshot;
pub mod spot_request;
pub mod subnet;
pub mod transit_attachment;
pub mod volume;
pub mod vpc;
pub mod vpn_gateway;

use aws_sdk_ec2::types::{Filter, Tag, UnsuccessfulItem};

use crate::handler::prelude::*;
use crate::handler::tag_map;

/// The headings under which plans and progress show EC2's kinds.
pub const SERVICE: &str = "EC2";
pub const NETWORK: &str = "VPC";
/// EC2 takes 200 filter values in a request, counted over all its filters. This leaves room for a second filter.
pub const FILTER_VALUES: usize = 190;

/// A resource with its id and tags, named by its `Name` tag.
fn new_resource(resource_type: &'static ResourceType, id: Option<String>, tags: Option<Vec<Tag>>) -> Resource {
    Resource::new(&resource_type.kind, text(id))
        .tagged(tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value))))
}

/// `None` when there is no value: EC2 reads such a filter as "everything".
fn filter(name: &str, values: Vec<String>) -> Option<Filter> {
    (!values.is_empty()).then(|| Filter::builder().name(name).set_values(Some(values)).build())
}

/// The filters for a listing. A filter of ids, unlike a list of them, does not fail when one is gone.
fn filters_for(query: Query<'_>, id_filter: &str) -> Option<Vec<Filter>> {
    let filter = match query {
        Query::All(_) => None,
        Query::Only(batch) => filter(id_filter, batch.ids()),
        Query::Tagged(search) if search.marks.is_empty() => any_cluster("tag-key", search),
        Query::Tagged(search) => key_filter("tag-key", keys(search).collect()),
    };
    filter.map(|filter| vec![filter])
}

/// Passes what has a key of the search, or of any other cluster.
fn any_cluster(name: &str, search: &Search) -> Option<Filter> {
    let prefixes = search.key_prefixes.iter().map(|prefix| literal(prefix) + "*");
    key_filter(name, keys(search).chain(prefixes).collect())
}

/// With more keys than a request takes, passes any key. The engine compares tags itself.
fn key_filter(name: &str, keys: Vec<String>) -> Option<Filter> {
    filter(name, if keys.len() > FILTER_VALUES { vec!["*".into()] } else { keys })
}

fn keys(search: &Search) -> impl Iterator<Item = String> {
    search.marks.iter().map(|(key, _)| literal(key))
}

/// Escapes the characters that are wildcards in a filter.
fn literal(text: &str) -> String {
    text.replace('\\', "\\\\").replace('*', "\\*").replace('?', "\\?")
}

/// Whether a state is one of these. Some come in another letter case than the API's model has.
fn is_one_of<S: AsRef<str>>(state: Option<&S>, names: &[&str]) -> bool {
    state.is_some_and(|state| names.iter().any(|name| state.as_ref().eq_ignore_ascii_case(name)))
}

/// The failures that a 200 lists, by id.
fn failures(action: &str, items: Option<Vec<UnsuccessfulItem>>) -> Vec<(String, Fault)> {
    let failure = |item: UnsuccessfulItem| {
        let (code, message) = item.error.map_or((None, None), |error| (error.code, error.message));
        (text(item.resource_id), Fault::reported(action, &text(code), &text(message)))
    };
    items.into_iter().flatten().map(failure).collect()
}

/// The outcome of a call that names one resource and reports its failure inside a 200.
fn single_outcome(action: &str, items: Option<Vec<UnsuccessfulItem>>, success: Outcome) -> Result<Outcome> {
    failures(action, items).pop().map_or(Ok(success), |(_, fault)| Err(fault))
}

/// Notes the backup tool that made a volume, snapshot or image. Each copies the source's tags onto what it makes.
fn with_custodian(resource: Resource) -> Resource {
    const TOOLS: [(&str, &str); 3] = [
        ("aws:backup:source-resource", "AWS Backup"),
        ("aws:dlm:lifecycle-policy-id", "Data Lifecycle Manager"),
        ("velero.io/backup", "Velero"),
    ];
    let tool = TOOLS.iter().find(|(key, _)| resource.tag(key).is_some());
    Resource { custodian: tool.map(|(_, name)| *name), ..resource }
}

pub async fn change_tag(client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result {
    let tag = Tag::builder().key(change.key).value(change.value).build();
    if change.action == TagAction::Add {
        send!(client, ec2.create_tags().resources(&*resource.id).tags(tag)).map(drop)
    } else {
        send!(client, ec2.delete_tags().resources(&*resource.id).tags(tag)).map(drop)
    }
}
