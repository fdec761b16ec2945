//! RDS's kinds. Few clusters have a database, so RDS is asked only when something else in the region points to it.

pub mod cluster;
pub mod instance;
mod links;
pub mod subnet_group;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use aws_sdk_rds::types::Tag;
use futures::future::join;
use tagsweep_api::{Id, Listing};

pub use links::link_subnet_groups;

use crate::arn::is_of_type;
use crate::ec2::interface;
use crate::handler::prelude::*;
use crate::handler::tag_map;
use crate::kms;
use crate::tag_index::Hints;

pub const SERVICE: &str = "RDS";
/// The most records that one page holds.
const PAGE: i32 = 100;

/// The regions in which RDS has been asked. It is asked there again even when what pointed to it is gone.
#[derive(Default)]
pub struct AskedRegions(Mutex<HashSet<Arc<str>>>);

/// Adds the region's databases to its listing, if any of them may matter. `hints` is `None` if there is no tag index.
pub async fn add_databases(client: &RegionClient, search: &Search, hints: Option<&Hints>, listing: &mut Listing) {
    let is_hinted = |resource_type| hints.into_iter().flat_map(Hints::keys).any(|arn| is_of_type(arn, resource_type));
    // A key stays if a database that stays is encrypted with it.
    let may_matter = hints.is_none()
        || [&instance::TYPE, &cluster::TYPE, &subnet_group::TYPE, &kms::TYPE].into_iter().any(is_hinted)
        || has_interface_near_cluster(search, &listing.resources);
    if !is_to_be_asked(client, may_matter) {
        return;
    }
    let (client, all) = (&client.with_fewer_attempts(), Query::All(search));
    let (instances, clusters) = join(instance::Instance.list(client, all), cluster::Cluster.list(client, all)).await;
    let failure = instances.as_ref().and(clusters.as_ref()).err().map(Fault::listing_problem);
    for (resource_type, listed) in [(&instance::TYPE, instances), (&cluster::TYPE, clusters)] {
        match listed {
            Ok(found) => listing.resources.extend(found),
            // A database that is in the way still shows by its interface.
            Err(fault) if fault.is_out_of_reach() && !is_hinted(resource_type) => {}
            Err(fault) => listing.gaps.push(resource_type.gap(&fault)),
        }
    }
    if let Some(problem) = failure {
        links::obstruct_clusters(&mut listing.resources, &problem);
    }
    links::link_clusters(&mut listing.resources);
    links::link_interfaces(&mut listing.resources);
}

fn is_to_be_asked(client: &RegionClient, may_matter: bool) -> bool {
    let mut asked = client.session.rds_regions.0.lock().expect("no holder panics");
    if may_matter {
        asked.insert(client.region.clone());
    }
    asked.contains(&client.region)
}

/// Whether one of RDS's interfaces is in a VPC, a subnet or a security group that the cluster has tagged.
fn has_interface_near_cluster(search: &Search, resources: &[Resource]) -> bool {
    let interfaces = resources.iter().filter(|resource| interface::is_of_database(resource));
    let used: HashSet<&Id> = interfaces.flat_map(|interface| &interface.links).map(|link| &link.to).collect();
    resources.iter().any(|resource| used.contains(&resource.id) && Query::All(search).wants(resource))
}

/// The ARNs of the subnet groups of the databases that the cluster has tagged.
pub fn subnet_groups<'a>(wanted: impl Iterator<Item = &'a Resource>) -> Vec<String> {
    let used = wanted.filter(|resource| resource.kind.service == SERVICE).flat_map(|database| database.linked(Uses));
    used.filter(|id| is_of_type(id, &subnet_group::TYPE)).map(ToString::to_string).collect()
}

fn tags(tags: Option<Vec<Tag>>) -> Tags {
    tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)))
}

/// The ARN of something in the same region. A reference to another region is an ARN already.
fn arn(client: &RegionClient, resource_type: &str, name: Option<&str>) -> Option<String> {
    let name = name.filter(|name| !name.is_empty())?;
    Some(if name.starts_with("arn:") { name.to_owned() } else { client.arn("rds", &format!("{resource_type}:{name}")) })
}

pub async fn change_tag(client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result {
    let (arn, tag) = (&*resource.id, Tag::builder().key(change.key).value(change.value).build());
    match change.action {
        TagAction::Add => send!(client, rds.add_tags_to_resource().resource_name(arn).tags(tag)).map(drop),
        TagAction::Remove => {
            send!(client, rds.remove_tags_from_resource().resource_name(arn).tag_keys(change.key)).map(drop)
        }
    }
}
