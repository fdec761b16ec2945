//! What the provider and the conventions know of a resource, beyond what the engine does.

use std::sync::Arc;

use tagsweep_api::{Id, Resource, Size};

use crate::api::xml::ObjectRef;
use crate::objects::attributes::Values;

/// The handle of every resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    /// The name of its vCenter.
    pub vcenter: Arc<str>,
    /// Whether the run covers several vCenters, so that people need to be told which.
    pub is_among_vcenters: bool,
    pub size: Size,
    pub specifics: Specifics,
}

/// What a change to a resource is sent to, and what is checked just before.
#[derive(Clone, Debug, PartialEq)]
pub enum Specifics {
    /// A virtual machine or a template.
    Machine {
        object: ObjectRef,
        listed: AsListed,
    },
    Folder {
        object: ObjectRef,
    },
    Volume {
        id: String,
    },
    /// `holders` are the cluster's virtual machines that it would go with.
    Disk {
        file: String,
        holders: Vec<ObjectRef>,
    },
    Policy {
        id: String,
    },
    /// `members` are the resources' IDs of `machines`.
    Group {
        compute_cluster: ObjectRef,
        machines: Vec<ObjectRef>,
        members: Vec<Id>,
    },
    /// `machines` are those of `group`, which it keeps on certain hosts.
    Rule {
        compute_cluster: ObjectRef,
        key: String,
        group: String,
        machines: Vec<ObjectRef>,
    },
    Tag {
        id: String,
    },
    /// `tags` are the IDs of those that it takes along.
    Category {
        id: String,
        tags: Vec<String>,
    },
    Other,
}

/// What a listing found on a machine. Its delete goes on only while that holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AsListed {
    /// The files of the disks that are destroyed with it, unless the engine has had them detached.
    pub going: Vec<String>,
    /// Those of its other disks.
    pub to_detach: Vec<String>,
    pub attributes: Values,
}

impl Facts {
    pub fn of(resource: &Resource) -> &Facts {
        resource.handle().expect("every resource of vSphere's has facts")
    }
}
