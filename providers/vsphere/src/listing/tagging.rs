//! Clusters' tags and their categories, as resources.

use tagsweep_api::{Relation, Resource, Size};

use super::Source;
use super::read::ClusterCategory;
use crate::conventions::{description, keys};
use crate::facts::Specifics;
use crate::kinds;

pub fn resources(source: &Source<'_>) -> Vec<Resource> {
    let mut resources = Vec::new();
    for found @ ClusterCategory { infra_id, category, tag_ids, tag } in &source.snapshot.categories {
        let (category_id, is_the_clusters) = (source.id(&category.id), is_the_clusters_alone(found));
        if let Some(tag) = tag {
            let specifics = Specifics::Tag { id: tag.id.clone() };
            let resource = source.resource(&kinds::TAG, source.id(&tag.id), &tag.name, specifics, Size::default());
            let tags = keys::as_tags([keys::tag_mark(infra_id)], description::marks(&tag.description));
            // One call then deletes both, and no run can be killed between the two.
            let holder = is_the_clusters.then_some(&category_id);
            resources.push(Resource { tags: Some(tags), ..resource.link(Relation::GoesWith, holder) });
        }
        let specifics = Specifics::Category { id: category.id.clone(), tags: tag_ids.clone() };
        let resource = source.resource(&kinds::CATEGORY, category_id, &category.name, specifics, Size::default());
        let mark = is_the_clusters.then(|| keys::tag_mark(infra_id));
        resources.push(Resource { tags: Some(keys::as_tags(mark, [])), ..resource });
    }
    resources
}

/// An install that died early leaves the category with no tag. Only the installer's description then proves it.
fn is_the_clusters_alone(found: &ClusterCategory) -> bool {
    match found.tag_ids.len() {
        0 => found.category.description.trim() == description::OF_THE_INSTALLER,
        count => count == 1 && found.tag.is_some(),
    }
}
