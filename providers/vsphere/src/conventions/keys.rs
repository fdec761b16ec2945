//! What stands for the engine's tags on vSphere, which has no keys with values of its own.
//!
//! | In vCenter | Key | Value |
//! |---|---|---|
//! | The tag `I` in the category `openshift-I` | `openshift-I/I` | `owned` |
//! | A volume's container cluster ID `I` | `container-cluster/I` | `owned` |
//! | An untagged machine on which the cluster `I` may run | `container-cluster/I` | The [`NodeSign`] |
//! | Any other tag | Its category; and again, its name | Its name; its category |
//! | A custom attribute, or a volume's Kubernetes label | Its name | Its value |

use tagsweep_api::Tags;
use tagsweep_api::conventions::{OWNED, OwnTag, Tag, TagConventions};

use super::{VsphereConventions, description};
use crate::objects::Pairs;

const CATEGORY: &str = "openshift-";
const CONTAINER_CLUSTER: &str = "container-cluster/";
/// How the keys of tagsweep's own marks begin.
pub const OWN: &str = "tagsweep/";
/// All of a cluster's marks must fit in its tag's description.
const LONGEST_TEXT: usize = 100;

pub fn tag_mark(infra_id: &str) -> Tag {
    Tag::new(format!("{CATEGORY}{infra_id}/{infra_id}"), OWNED)
}

pub fn volume_mark(infra_id: &str) -> Tag {
    Tag::new(format!("{CONTAINER_CLUSTER}{infra_id}"), OWNED)
}

/// Why an untagged machine may be one of a cluster's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeSign {
    /// This alone may also be true of a backup proxy.
    HoldsVolume,
    IsInFolder,
    IsNamedAsMaster,
}

impl NodeSign {
    fn as_value(self) -> &'static str {
        match self {
            NodeSign::HoldsVolume => "holds-volume",
            NodeSign::IsInFolder => "in-folder",
            NodeSign::IsNamedAsMaster => "named-as-master",
        }
    }

    /// The sign that one of the engine's tags stands for.
    pub fn of_tag(key: &str, value: &str) -> Option<NodeSign> {
        let mut all = [NodeSign::HoldsVolume, NodeSign::IsInFolder, NodeSign::IsNamedAsMaster].into_iter();
        all.find(|sign| sign.as_value() == value && key.starts_with(CONTAINER_CLUSTER))
    }
}

pub fn sign_of_node(infra_id: &str, sign: NodeSign) -> Tag {
    Tag::new(volume_mark(infra_id).key, sign.as_value())
}

/// The cluster whose category has this name, if it also has a tag of that name.
pub fn cluster_of_category(name: &str) -> Option<&str> {
    name.strip_prefix(CATEGORY).filter(|id| !id.is_empty())
}

pub fn cluster_of_tag_key(key: &str) -> Option<&str> {
    let (category, tag) = key.split_once('/')?;
    cluster_of_category(category).filter(|id| *id == tag)
}

pub fn cluster_of_key(key: &str) -> Option<&str> {
    cluster_of_tag_key(key).or(key.strip_prefix(CONTAINER_CLUSTER).filter(|id| !id.is_empty()))
}

/// People know a tag by its name, with or without its category. They may also spell one of tagsweep's marks in the two.
pub fn pairs_of_tag((category, name): (String, String)) -> Pairs {
    let mut pairs = description::marks(&if name.contains(OWN) { name.clone() } else { format!("{category}/{name}") });
    pairs.retain(|(key, _)| *key != category);
    pairs.extend([(name.clone(), category.clone()), (category, name)]);
    pairs
}

/// Anybody can write an attribute or a label, so none of the `others` may pass for a claim.
pub fn as_tags(claims: impl IntoIterator<Item = Tag>, others: impl IntoIterator<Item = (String, String)>) -> Tags {
    let others = others.into_iter().filter(|(key, _)| cluster_of_key(key).is_none());
    Tags::with_repeated_keys(claims.into_iter().map(|Tag { key, value }| (key, value)).chain(others))
}

impl TagConventions for VsphereConventions {
    fn marks(&self, infra_id: &str) -> Vec<Tag> {
        vec![tag_mark(infra_id), volume_mark(infra_id)]
    }

    fn cluster_of_key<'a>(&self, key: &'a str) -> Option<&'a str> {
        cluster_of_key(key)
    }

    fn key_prefixes(&self) -> Vec<String> {
        vec![CATEGORY.into(), CONTAINER_CLUSTER.into()]
    }

    fn own_key(&self, tag: OwnTag) -> String {
        format!("{OWN}{}", tag.name())
    }

    fn expiry_key(&self) -> &'static str {
        "expirationDate"
    }

    /// Other tags are read only on what has a cluster's, so they could not find all that has them.
    fn check_identifying_tag(&self, key: &str, value: &str) -> Result<(), String> {
        match cluster_of_key(key) {
            Some(_) => Ok(()),
            None => Err(format!(
                "has the tag \"{key:.128}={value:.128}\", but on vSphere only --cluster or a file names a cluster"
            )),
        }
    }

    /// A mark in a description ends with its line.
    fn write_text(&self, text: &str) -> String {
        text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(LONGEST_TEXT).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tag_in_its_own_category_names_a_cluster() {
        assert_eq!(cluster_of_key(&tag_mark("demo-569wj").key), Some("demo-569wj"));
        for key in ["openshift-region", "openshift-zone/zone-a", "backup/demo-569wj", "openshift-/", CONTAINER_CLUSTER]
        {
            assert_eq!(cluster_of_key(key), None, "{key}");
        }
    }

    #[test]
    fn a_tag_is_a_keep_mark_however_it_is_split_into_category_and_name() {
        for (category, name) in [("tagsweep", "keep"), ("a", "tagsweep/keep=true"), ("tagsweep/keep", "yes")] {
            assert!(as_tags([], pairs_of_tag((category.into(), name.into()))).get("tagsweep/keep").is_some(), "{name}");
        }
    }

    #[test]
    fn an_attribute_cannot_pass_for_a_clusters_mark() {
        let forged = VsphereConventions.marks("demo-569wj").into_iter().map(|Tag { key, value }| (key, value));
        assert!(as_tags([], forged).is_empty());
    }
}
