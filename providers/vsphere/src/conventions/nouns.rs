//! What vSphere's users call things.

use tagsweep_api::Resource;
use tagsweep_api::conventions::{NounConventions, Nouns};

use super::VsphereConventions;
use super::keys::{self, NodeSign};
use crate::facts::{Facts, Specifics};

impl NounConventions for VsphereConventions {
    fn nouns(&self) -> Nouns {
        let mut nouns = Nouns::default();
        nouns.cloud = "vSphere";
        nouns.account = "vCenter";
        nouns.machine = "virtual machine";
        nouns.container = "folder";
        nouns
    }

    /// Names are not unique in a vCenter, so a machine's or a folder's is followed by its ID.
    fn display_name(&self, resource: &Resource) -> String {
        let facts = Facts::of(resource);
        let name = match &facts.specifics {
            Specifics::Disk { file, .. } => file.clone(),
            Specifics::Machine { object, .. } | Specifics::Folder { object } => {
                format!("{} ({})", resource.name, object.id)
            }
            Specifics::Volume { id } if resource.name.is_empty() => id.clone(),
            _ => resource.name.clone(),
        };
        if facts.is_among_vcenters { format!("{name} on {}", facts.vcenter) } else { name }
    }

    fn meaning_of_tag(&self, key: &str, value: &str) -> Option<String> {
        let id = keys::cluster_of_key(key)?;
        Some(match NodeSign::of_tag(key, value) {
            Some(NodeSign::HoldsVolume) => format!("untagged, but holds a volume of {id}"),
            Some(NodeSign::IsInFolder) => format!("untagged, but is in the untagged folder {id}"),
            Some(NodeSign::IsNamedAsMaster) => format!("untagged, but runs, and is named as a master of {id}"),
            None if keys::cluster_of_tag_key(key).is_some() => format!("tagged {id} in the category openshift-{id}"),
            None => format!("registered to the container cluster {id}"),
        })
    }

    fn kind_title(&self, kind: &str) -> String {
        let title = match kind {
            "instance" => "virtual machine",
            "other" => "object",
            "vm-group" => "VM group",
            "vm-host-rule" => "VM-host rule",
            _ => return kind.replace('-', " "),
        };
        title.to_owned()
    }
}
