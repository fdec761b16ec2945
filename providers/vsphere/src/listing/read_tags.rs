//! Reads the clusters' categories and tags, what those are on, and the other tags on that.

use std::collections::{BTreeSet, HashMap};

use futures::future::try_join;
use tagsweep_api::Search;
use tagsweep_kit::batch::each;

use super::read::Snapshot;
use crate::api::xml::ObjectRef;
use crate::api::{Client, Result};
use crate::conventions::keys;
use crate::objects::Pairs;
use crate::objects::tags::{self, TagObject, TagOrCategory};
use crate::vcenter::VCenter;

/// A category that is named as a cluster's would be.
pub struct ClusterCategory {
    pub infra_id: String,
    pub category: TagOrCategory,
    pub tag_ids: Vec<String>,
    /// Its tag that has the infra ID as its name.
    pub tag: Option<TagOrCategory>,
}

fn is_sought(search: &Search, infra_id: &str) -> bool {
    search.marks.is_empty() || search.marks.iter().any(|(key, _)| keys::cluster_of_key(key) == Some(infra_id))
}

/// Every cluster's category and tag, since another cluster's may be on this one's machines.
pub async fn cluster_categories(vcenter: &VCenter, search: &Search) -> Result<Vec<ClusterCategory>> {
    let all =
        tags::read_names(vcenter, TagObject::Category, tags::all_ids(&vcenter.client, TagObject::Category).await?)
            .await?;
    let named = all.into_iter().filter_map(|it| Some((keys::cluster_of_category(&it.name)?.to_owned(), it))).collect();
    let read = each(named, |(infra_id, category)| cluster_category(vcenter, search, infra_id, category)).await?;
    Ok(read.into_iter().flatten().collect())
}

/// Each object that has a cluster's tag, with that cluster.
pub async fn tagged_objects(client: &Client, categories: &[ClusterCategory]) -> Result<Vec<(ObjectRef, String)>> {
    let (tag_ids, clusters): (Vec<_>, Vec<_>) =
        categories.iter().filter_map(|it| Some((it.tag.as_ref()?.id.clone(), &it.infra_id))).unzip();
    let mut by_tag = tags::objects_with(client, &tag_ids).await?;
    let mut tagged = Vec::new();
    for (tag, cluster) in tag_ids.iter().zip(clusters) {
        tagged.extend(by_tag.remove(tag).into_iter().flatten().map(|object| (object, cluster.clone())));
    }
    Ok(tagged)
}

/// `None` if it has gone meanwhile.
async fn cluster_category(
    vcenter: &VCenter,
    search: &Search,
    infra_id: String,
    category: TagOrCategory,
) -> Result<Option<ClusterCategory>> {
    // Its description may hold marks too.
    let afresh = async {
        if is_sought(search, &infra_id) {
            tags::read(vcenter, TagObject::Category, &category.id).await
        } else {
            Ok(Some(category.clone()))
        }
    };
    let (Some(tag_ids), Some(category)) = try_join(tags::ids_in(&vcenter.client, &category.id), afresh).await? else {
        return Ok(None);
    };
    let is_its_tag = |tag: &TagOrCategory| tag.name == infra_id;
    let known = tag_ids.iter().filter_map(|id| vcenter.tags.get(id)).find(is_its_tag);
    let tag = match known {
        // Its description holds marks, which may have changed.
        Some(known) if is_sought(search, &infra_id) => tags::read(vcenter, TagObject::Tag, &known.id).await?,
        Some(known) => Some(known),
        None => tags::read_names(vcenter, TagObject::Tag, tag_ids.clone()).await?.into_iter().find(is_its_tag),
    };
    Ok(Some(ClusterCategory { infra_id, category, tag_ids, tag }))
}

pub async fn other_tags(vcenter: &VCenter, snapshot: &Snapshot, search: &Search) -> Result<HashMap<ObjectRef, Pairs>> {
    let objects = snapshot.machines.iter().map(|it| &it.object).chain(snapshot.folders.iter().map(|it| &it.object));
    let sought = objects.filter(|object| snapshot.owners_of(object).iter().any(|owner| is_sought(search, owner)));
    let by_object = tags::tags_on(&vcenter.client, &Vec::from_iter(sought.cloned())).await?;

    let ids = BTreeSet::from_iter(by_object.values().flatten().cloned());
    let found = tags::read_names(vcenter, TagObject::Tag, ids.into_iter().collect()).await?;
    let categories = BTreeSet::from_iter(found.iter().map(|tag| tag.category_id.clone()));
    tags::read_names(vcenter, TagObject::Category, categories.into_iter().collect()).await?;
    let pair = |id: &String| {
        let tag = vcenter.tags.get(id)?;
        let category = vcenter.tags.get(&tag.category_id)?;
        (keys::cluster_of_category(&category.name) != Some(&tag.name)).then_some((category.name, tag.name))
    };
    Ok(by_object.into_iter().map(|(object, ids)| (object, ids.iter().filter_map(pair).collect())).collect())
}
