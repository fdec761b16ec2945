//! Clusters' tags and their categories, as resources.

use tagsweep_api::conventions::{OwnTag, TagConventions};
use tagsweep_api::{Relation, Resource, Size};

use super::Source;
use super::read_tags::ClusterCategory;
use crate::conventions::{VsphereConventions, description, keys};
use crate::facts::Specifics;
use crate::kinds;

pub fn resources(source: &Source<'_>) -> Vec<Resource> {
    let mut resources = Vec::new();
    for found @ ClusterCategory { infra_id, category, tag_ids, tag } in &source.snapshot.categories {
        let (category_id, is_the_clusters) = (source.id(&category.id), is_the_clusters_alone(found));
        if let Some(tag) = tag {
            let specifics = Specifics::Tag { id: tag.id.clone() };
            let resource = source.resource(&kinds::TAG, source.id(&tag.id), &tag.name, specifics, Size::default());
            let marks = description::marks(&tag.description).into_iter().chain(keep_on_users_folder(source, infra_id));
            let tags = keys::as_tags([keys::tag_mark(infra_id)], marks);
            // One call then deletes both, and no run can be killed between the two.
            let holder = is_the_clusters.then_some(&category_id);
            resources.push(Resource { tags: Some(tags), ..resource.link(Relation::GoesWith, holder) });
        }
        let specifics = Specifics::Category { id: category.id.clone(), tags: tag_ids.clone() };
        let resource = source.resource(&kinds::CATEGORY, category_id, &category.name, specifics, Size::default());
        let mark = is_the_clusters.then(|| keys::tag_mark(infra_id));
        resources
            .push(Resource { tags: Some(keys::as_tags(mark, description::marks(&category.description))), ..resource });
    }
    resources
}

/// A folder that the user made for a cluster has no tag, so a keep mark on it counts as one on the tag.
fn keep_on_users_folder(source: &Source<'_>, infra_id: &str) -> Option<(String, String)> {
    let (snapshot, keep) = (source.snapshot, VsphereConventions.own_key(OwnTag::Keep));
    let folders = snapshot.folders.iter().filter(|it| it.name == infra_id && snapshot.owners_of(&it.object).is_empty());
    let contents = folders.filter_map(|folder| folder.contents.as_ref().ok());
    contents.flat_map(|contents| snapshot.named(Some(&contents.attributes))).find(|(key, _)| *key == keep)
}

/// An install that died early leaves the category with no tag. Only the installer's description then proves it.
fn is_the_clusters_alone(found: &ClusterCategory) -> bool {
    match found.tag_ids.len() {
        0 => found.category.description.trim() == description::OF_THE_INSTALLER,
        count => count == 1 && found.tag.is_some(),
    }
}
