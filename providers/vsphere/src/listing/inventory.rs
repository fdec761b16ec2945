//! Virtual machines, templates and folders as resources, with the disks that machines hold.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use tagsweep_api::conventions::Tag;
use tagsweep_api::{Id, Relation, Resource, Size, State, Tags};

use super::disks::{DiskRole, Holders, file_name};
use super::{Source, nodes, obstacles};
use crate::api::xml::ObjectRef;
use crate::conventions::{keys, names};
use crate::facts::{AsListed, Specifics};
use crate::kinds;
use crate::objects::attributes::Values;
use crate::objects::folders::Folder;
use crate::objects::machines::{Disk, Machine};
use crate::objects::volumes::Volume;

const KILOBYTES_IN_A_GIB: u64 = 1 << 20;

pub fn resources(source: &Source<'_>) -> Vec<Resource> {
    let snapshot = source.snapshot;
    let mut templates_by_date: HashMap<_, Vec<_>> = HashMap::new();
    for template in snapshot.machines.iter().filter(|machine| machine.is_template()) {
        if let Some(date) = template.config().and_then(|config| config.created) {
            templates_by_date.entry(date).or_default().push(template);
        }
    }
    let inventory = Inventory { source, holders: Holders::new(&snapshot.machines), templates_by_date };
    let mut resources: Vec<_> = snapshot.machines.iter().map(|machine| inventory.machine(machine)).collect();
    resources.extend(snapshot.folders.iter().map(|folder| inventory.folder(folder)));
    resources.extend(inventory.disks());
    resources.extend(inventory.other_children());
    resources
}

/// A vCenter's inventory, with the indexes that its links need.
struct Inventory<'a> {
    source: &'a Source<'a>,
    holders: Holders<'a>,
    templates_by_date: HashMap<Timestamp, Vec<&'a Machine>>,
}

impl Inventory<'_> {
    fn machine(&self, machine: &Machine) -> Resource {
        let source = self.source;
        let owners = source.snapshot.owners_of(&machine.object);
        let (mut listed, mut used, mut own_kilobytes) = (AsListed::default(), Vec::new(), 0);
        for disk in machine.disks() {
            used.extend(self.holders.lenders(machine, disk).into_iter().map(|lender| source.id(&lender.id)));
            let role = self.holders.role(machine, owners, disk);
            if role == DiskRole::Attached {
                listed.to_detach.push(disk.base().to_owned());
                used.push(self.id_of_disk(disk));
            } else {
                listed.going.push(disk.base().to_owned());
            }
            own_kilobytes += if role == DiskRole::Own { disk.kilobytes } else { 0 };
        }
        let (kind, vcpus) = match machine.config() {
            Some(config) if config.is_template => (&kinds::TEMPLATE, 0),
            config => (&kinds::MACHINE, config.map_or(0, |config| config.vcpus)),
        };
        if *kind == kinds::MACHINE && !owners.is_empty() {
            used.extend(self.file_volumes_of(owners));
        }
        let obstacle = obstacles::of(machine, &listed.to_detach).filter(|_| !owners.is_empty());
        let size = [Size::of_machine(vcpus), Size::of_disk(own_kilobytes / KILOBYTES_IN_A_GIB)].into_iter().sum();
        let attributes = machine.details.as_ref().ok().map(|details| &details.attributes);
        let listed = AsListed { attributes: attributes.cloned().unwrap_or_default(), ..listed };
        let specifics = Specifics::Machine { object: machine.object.clone(), listed };
        let resource = source
            .resource(kind, source.id(&machine.object.id), &machine.name, specifics, size)
            .created(self.created(machine))
            .link(Relation::In, self.folders_around(machine.folder.as_ref()))
            .link(Relation::Uses, used)
            .link(Relation::Needs, super::drs::groups_of(source, &machine.object));
        Resource {
            tags: Some(self.tags(&machine.object, attributes, nodes::signs_on(source, machine))),
            state: if machine.is_off { State::Stopped } else { State::Live },
            obstacle: obstacle.map(Box::new),
            ..resource
        }
    }

    fn folder(&self, folder: &Folder) -> Resource {
        let (source, specifics) = (self.source, Specifics::Folder { object: folder.object.clone() });
        let resource = source
            .resource(&kinds::FOLDER, source.id(&folder.object.id), &folder.name, specifics, Size::default())
            .link(Relation::In, self.folders_around(folder.parent.as_ref()));
        let contents = folder.contents.as_ref();
        Resource {
            tags: Some(self.tags(&folder.object, contents.ok().map(|contents| &contents.attributes), Vec::new())),
            obstacle: contents.err().map(|fault| Box::new(fault.problem())),
            ..resource
        }
    }

    /// The disks that are no CNS volume and no part of their machine, if a cluster has to do with them.
    fn disks(&self) -> Vec<Resource> {
        let source = self.source;
        let mut disks: BTreeMap<&str, Resource> = BTreeMap::new();
        for machine in &source.snapshot.machines {
            let owners = source.snapshot.owners_of(&machine.object);
            for disk in machine.disks().iter().filter(|disk| self.source.volume_of(disk).is_none()) {
                let (file, role) = (disk.base(), self.holders.role(machine, owners, disk));
                let matters = !owners.is_empty() || names::cluster_of_in_tree_volume(file_name(file)).is_some();
                if role == DiskRole::Own || !matters {
                    continue;
                }
                let resource = disks.entry(file).or_insert_with(|| {
                    let holders = self.in_tree_holders(disk);
                    let specifics = Specifics::Disk { file: file.to_owned(), holders };
                    let size = Size::of_disk(disk.kilobytes / KILOBYTES_IN_A_GIB);
                    source.resource(&kinds::DISK, source.id(file), file_name(file), specifics, size)
                });
                if role == DiskRole::InTreeVolume {
                    resource.add_link(Relation::GoesWith, &source.id(&machine.object.id));
                }
            }
        }
        disks.into_values().collect()
    }

    /// What a cluster's folder holds beside machines and folders.
    fn other_children(&self) -> Vec<Resource> {
        let source = self.source;
        let mut others = Vec::new();
        for folder in source.snapshot.folders.iter().filter(|it| !source.snapshot.owners_of(&it.object).is_empty()) {
            let children = folder.contents.iter().flat_map(|contents| &contents.children);
            for child in children.filter(|it| it.object_type != "VirtualMachine" && !source.folders.contains_key(it)) {
                let name = format!("{} {}", child.object_type, child.id);
                let other =
                    source.resource(&kinds::OTHER, source.id(&child.id), &name, Specifics::Other, Size::default());
                others.push(other.link(Relation::In, self.folders_around(Some(&folder.object))));
            }
        }
        others
    }

    /// The machines to which this disk is an in-tree volume of their own cluster's.
    fn in_tree_holders(&self, disk: &Disk) -> Vec<ObjectRef> {
        let is_its_clusters = |holder: &&&Machine| {
            self.holders.role(holder, self.source.snapshot.owners_of(&holder.object), disk) == DiskRole::InTreeVolume
        };
        self.holders.of(disk.base()).iter().filter(is_its_clusters).map(|holder| holder.object.clone()).collect()
    }

    fn id_of_disk(&self, disk: &Disk) -> Id {
        self.source
            .volume_of(disk)
            .map_or_else(|| self.source.id(disk.base()), |volume| self.source.volume_id(&volume.id))
    }

    /// Any of a cluster's machines may have mounted these.
    fn file_volumes_of(&self, clusters: &[String]) -> Vec<Id> {
        let is_theirs = |volume: &&Volume| volume.is_file && clusters.iter().any(|it| volume.clusters.contains(it));
        self.source.snapshot.volumes.iter().filter(is_theirs).map(|volume| self.source.volume_id(&volume.id)).collect()
    }

    /// The nearest folder, and each above it that has a cluster's tag: destroying that would destroy this too.
    fn folders_around(&self, nearest: Option<&ObjectRef>) -> Vec<Id> {
        let source = self.source;
        let counts =
            |folder: &&Folder| Some(&folder.object) == nearest || !source.snapshot.owners_of(&folder.object).is_empty();
        source.folders_above(nearest).filter(counts).map(|folder| source.id(&folder.object.id)).collect()
    }

    /// Its date, unless that is also the date of a template which is not its own cluster's. On some versions a clone
    /// has its template's date.
    fn created(&self, machine: &Machine) -> Option<Timestamp> {
        let owners_of = |machine: &Machine| self.source.snapshot.owners_of(&machine.object);
        let date = machine.config()?.created?;
        let mut templates = self.templates_by_date.get(&date).into_iter().flatten();
        templates.all(|template| owners_of(template) == owners_of(machine)).then_some(date)
    }

    /// An object's vSphere tags and custom attributes together.
    fn tags(&self, object: &ObjectRef, attributes: Option<&Values>, signs: Vec<Tag>) -> Tags {
        let snapshot = self.source.snapshot;
        let other_tags = snapshot.other_tags.get(object).into_iter().flatten().cloned().flat_map(keys::pairs_of_tag);
        let marks = snapshot.owners_of(object).iter().map(|owner| keys::tag_mark(owner));
        let claims = marks.chain(signs);
        keys::as_tags(claims, snapshot.named(attributes).into_iter().chain(other_tags))
    }
}
