//! EBS snapshots. An account may hold a great many, so only tagged ones and those of images are listed.

use std::collections::BTreeMap;

use aws_sdk_ec2::types::{Filter, Tag};

use super::{FILTER_VALUES, SERVICE, any_cluster, filter, image, new_resource, with_custodian};
use crate::fault::Category;
use crate::handler::prelude::*;

/// Handles the kind `snapshot`.
pub struct Snapshot;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("snapshot", SERVICE, Class::Data), "ec2:snapshot")
    .in_use_codes(&["InvalidSnapshot.InUse"])
    .gone_codes(&["InvalidSnapshot.NotFound"]);

#[async_trait]
impl Handler for Snapshot {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, query: Query<'_>) -> Result<Vec<Resource>> {
        let search = match query {
            Query::Only(batch) => return with_ids(client, batch.ids()).await,
            Query::All(search) | Query::Tagged(search) => search,
        };
        match describe(client, any_cluster("tag-key", search)).await {
            Err(denial) if denial.category == Category::Denied => {
                let by_tags = async {
                    let tagged = tags_by_id(client, any_cluster("key", search)).await?;
                    from_tags_alone(client, &tagged.into_keys().collect::<Vec<_>>()).await
                };
                by_tags.await.map_err(|fault| first_denial(denial, fault))
            }
            listed => listed,
        }
    }

    fn relate(&self, scope: &mut ScopeListing) {
        let images = scope.users(&[&image::TYPE], Uses);
        for snapshot in scope.of_mut(&TYPE) {
            images.get(&snapshot.id).into_iter().flatten().for_each(|image| snapshot.add_link(PartOf, image));
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, snapshot: &Resource) -> Result<Outcome> {
        send!(client, ec2.delete_snapshot().snapshot_id(&*snapshot.id)).map(done)
    }
}

pub async fn with_ids(client: &RegionClient, ids: Vec<String>) -> Result<Vec<Resource>> {
    let mut found = Vec::new();
    for piece in ids.chunks(FILTER_VALUES) {
        found.extend(match describe(client, filter("snapshot-id", piece.to_vec())).await {
            Err(denial) if denial.category == Category::Denied => {
                from_tags_alone(client, piece).await.map_err(|fault| first_denial(denial, fault))?
            }
            listed => listed?,
        });
    }
    Ok(found)
}

async fn describe(client: &RegionClient, filter: Option<Filter>) -> Result<Vec<Resource>> {
    let Some(filter) = filter else { return Ok(Vec::new()) };
    describe!(
        client,
        describe_snapshots().owner_ids("self").filters(filter.clone()).max_results(1000),
        snapshots,
        |found| {
            let snapshot = new_resource(&TYPE, found.snapshot_id, found.tags).created(time(found.start_time));
            Some(with_custodian(snapshot.link(Uses, found.kms_key_id)))
        }
    )
}

/// `openshift-install` may delete snapshots but not describe them. It may read their tags, which tell all but the age.
async fn from_tags_alone(client: &RegionClient, ids: &[String]) -> Result<Vec<Resource>> {
    let mut found = Vec::new();
    for piece in ids.chunks(FILTER_VALUES) {
        let mut tags = tags_by_id(client, filter("resource-id", piece.to_vec())).await?;
        found.extend(piece.iter().map(|id| with_custodian(new_resource(&TYPE, Some(id.clone()), tags.remove(id)))));
    }
    Ok(found)
}

/// The tags of snapshots that pass a filter.
async fn tags_by_id(client: &RegionClient, narrowing: Option<Filter>) -> Result<BTreeMap<String, Vec<Tag>>> {
    let filters: Vec<_> = [filter("resource-type", vec!["snapshot".into()]), narrowing].into_iter().flatten().collect();
    let mut by_id: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for tag in
        pages!(client, ec2.describe_tags().max_results(1000).set_filters(Some(filters.clone())), |page| page.tags)?
    {
        let pair = Tag::builder().set_key(tag.key).set_value(tag.value).build();
        by_id.entry(text(tag.resource_id)).or_default().push(pair);
    }
    Ok(by_id)
}

/// Where both ways are denied, the permission to ask for is the usual one.
fn first_denial(denial: Fault, of_fallback: Fault) -> Fault {
    if of_fallback.category == Category::Denied { denial } else { of_fallback }
}
