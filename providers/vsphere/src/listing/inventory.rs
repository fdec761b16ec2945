//! Virtual machines, templates and folders as resources, with the disks that machines hold.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use tagsweep_api::{Cause, Id, Problem, Relation, Resource, Size, State, Tags};

use super::Source;
use super::disks::{Holders, Standing, file_name};
use crate::api::xml::ObjectRef;
use crate::conventions::{keys, names};
use crate::facts::{KnownDisks, Specifics};
use crate::kinds;
use crate::objects::attributes::Values;
use crate::objects::folders::Folder;
use crate::objects::machines::{Disk, Machine};
use crate::objects::volumes::Volume;

const KILOBYTES_IN_A_GIB: u64 = 1 << 20;
/// vSphere nests folders far less deep. It only ends the walk if a reply has a loop.
const DEEPEST_FOLDER: usize = 100;

pub fn resources(source: &Source<'_>) -> Vec<Resource> {
    let snapshot = source.snapshot;
    let untagged_templates =
        snapshot.machines.iter().filter(|it| it.is_template() && snapshot.owners_of(&it.object).is_empty());
    let inventory = Inventory {
        source,
        holders: Holders::new(&snapshot.machines),
        volumes: snapshot.volumes.iter().map(|volume| (volume.id.as_str(), volume)).collect(),
        dates_of_templates: untagged_templates.filter_map(|template| template.config()?.created).collect(),
    };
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
    volumes: HashMap<&'a str, &'a Volume>,
    /// Those of the templates that are no cluster's. On some versions a clone has its template's date.
    dates_of_templates: HashSet<Timestamp>,
}

impl<'a> Inventory<'a> {
    fn machine(&self, machine: &Machine) -> Resource {
        let source = self.source;
        let owners = source.snapshot.owners_of(&machine.object);
        let (mut disks, mut used, mut own_kilobytes) = (KnownDisks::default(), Vec::new(), 0);
        for disk in machine.disks() {
            used.extend(self.holders.lenders(machine, disk).into_iter().map(|lender| source.id(&lender.id)));
            let standing = self.holders.standing(machine, owners, disk);
            if standing == Standing::Attached {
                disks.to_detach.push(disk.base().to_owned());
                used.push(self.id_of_disk(disk));
            } else {
                disks.going.push(disk.base().to_owned());
            }
            own_kilobytes += if standing == Standing::Own { disk.kilobytes } else { 0 };
        }
        let (kind, vcpus) = match machine.config() {
            Some(config) if config.is_template => (&kinds::TEMPLATE, 0),
            config => (&kinds::MACHINE, config.map_or(0, |config| config.vcpus)),
        };
        if *kind == kinds::MACHINE && !owners.is_empty() {
            used.extend(self.file_volumes_of(owners));
        }
        let obstacle = obstacle(machine, &disks).filter(|_| !owners.is_empty());
        let size = [Size::of_machine(vcpus), Size::of_disk(own_kilobytes / KILOBYTES_IN_A_GIB)].into_iter().sum();
        let specifics = Specifics::Machine { object: machine.object.clone(), disks };
        let created = machine.config().and_then(|config| config.created);
        let attributes = machine.details.as_ref().ok().map(|details| &details.attributes);
        let resource = source
            .resource(kind, source.id(&machine.object.id), &machine.name, specifics, size)
            .created(created.filter(|date| !self.dates_of_templates.contains(date)))
            .link(Relation::In, self.folders_around(machine.folder.as_ref()))
            .link(Relation::Uses, used)
            .link(Relation::Needs, super::drs::groups_of(source, &machine.object));
        Resource {
            tags: Some(self.tags(&machine.object, attributes, self.clusters_that_may_run_on(machine))),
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
            tags: Some(self.tags(&folder.object, contents.ok().map(|contents| &contents.attributes), BTreeSet::new())),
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
            for disk in machine.disks().iter().filter(|disk| self.volume_of(disk).is_none()) {
                let (file, standing) = (disk.base(), self.holders.standing(machine, owners, disk));
                let matters = !owners.is_empty() || names::cluster_of_in_tree_volume(file_name(file)).is_some();
                if standing == Standing::Own || !matters {
                    continue;
                }
                let resource = disks.entry(file).or_insert_with(|| {
                    let holders = self.in_tree_holders(disk);
                    let specifics = Specifics::Disk { file: file.to_owned(), holders };
                    let size = Size::of_disk(disk.kilobytes / KILOBYTES_IN_A_GIB);
                    source.resource(&kinds::DISK, source.id(file), file_name(file), specifics, size)
                });
                if standing == Standing::InTreeVolume {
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
            self.holders.standing(holder, self.source.snapshot.owners_of(&holder.object), disk)
                == Standing::InTreeVolume
        };
        self.holders.of(disk.base()).iter().filter(is_its_clusters).map(|holder| holder.object.clone()).collect()
    }

    fn volume_of(&self, disk: &Disk) -> Option<&'a Volume> {
        self.volumes.get(disk.volume.as_deref()?).copied()
    }

    fn id_of_disk(&self, disk: &Disk) -> Id {
        self.volume_of(disk).map_or_else(|| self.source.id(disk.base()), |volume| self.source.volume_id(&volume.id))
    }

    /// Any of a cluster's machines may have mounted these.
    fn file_volumes_of(&self, clusters: &[String]) -> Vec<Id> {
        let is_theirs = |volume: &&Volume| volume.is_file && clusters.iter().any(|it| volume.clusters.contains(it));
        self.source.snapshot.volumes.iter().filter(is_theirs).map(|volume| self.source.volume_id(&volume.id)).collect()
    }

    /// The nearest folder, and each above it that has a cluster's tag: destroying that would destroy this too.
    fn folders_around(&self, nearest: Option<&ObjectRef>) -> Vec<Id> {
        let source = self.source;
        let first = nearest.and_then(|object| source.folders.get(object));
        let upwards = std::iter::successors(first, |folder| source.folders.get(folder.parent.as_ref()?));
        let counts =
            |(depth, folder): &(usize, &&Folder)| *depth == 0 || !source.snapshot.owners_of(&folder.object).is_empty();
        upwards
            .take(DEEPEST_FOLDER)
            .enumerate()
            .filter(counts)
            .map(|(_, folder)| source.id(&folder.object.id))
            .collect()
    }

    /// The clusters with no tagged machine of which this untagged one may be a node: it holds one of their volumes, or
    /// it runs in a folder that the user made and named as the installer's guide says.
    fn clusters_that_may_run_on(&self, machine: &'a Machine) -> BTreeSet<&'a str> {
        let (source, snapshot) = (self.source, self.source.snapshot);
        if machine.is_template() || !snapshot.owners_of(&machine.object).is_empty() {
            return BTreeSet::new();
        }
        let of_volumes = machine.disks().iter().filter_map(|disk| self.volume_of(disk)).flat_map(|it| &it.clusters);
        let mut clusters: BTreeSet<&str> = of_volumes.map(String::as_str).collect();
        clusters
            .extend(machine.disks().iter().filter_map(|disk| names::cluster_of_in_tree_volume(file_name(disk.base()))));
        let folder = machine.folder.as_ref().and_then(|object| source.folders.get(object));
        if let Some(folder) = folder.filter(|folder| !machine.is_off && snapshot.owners_of(&folder.object).is_empty()) {
            let namesake = snapshot.categories.iter().find(|it| it.tag.is_some() && it.infra_id == folder.name);
            clusters.extend(namesake.map(|category| category.infra_id.as_str()));
        }
        clusters.retain(|cluster| !source.had_machines.contains(*cluster));
        clusters
    }

    /// An object's vSphere tags and custom attributes together.
    fn tags(&self, object: &ObjectRef, attributes: Option<&Values>, may_run_here: BTreeSet<&str>) -> Tags {
        let snapshot = self.source.snapshot;
        let named =
            |(key, value): (&String, &String)| Some((snapshot.attributes.get(key)?.name.clone(), value.clone()));
        let other_tags = snapshot.other_tags.get(object).into_iter().flatten().cloned().flat_map(keys::pairs_of_tag);
        let marks = snapshot.owners_of(object).iter().map(|owner| keys::tag_mark(owner));
        let claims = marks.chain(may_run_here.into_iter().map(keys::sign_of_node));
        keys::as_tags(claims, attributes.into_iter().flatten().filter_map(named).chain(other_tags))
    }
}

/// Why a cluster's machine cannot be destroyed without the risk of deleting a disk that is not its own.
fn obstacle(machine: &Machine, disks: &KnownDisks) -> Option<Problem> {
    let details = match &machine.details {
        Ok(details) => details,
        Err(fault) => return Some(fault.problem()),
    };
    let other_disk = disks.to_detach.first();
    let (message, remedy) = if !["", "connected"].contains(&machine.connection.as_str()) {
        let message = format!("it is {}, so its disks cannot be read or detached", machine.connection);
        (message, "Reconnect its host, or remove it from the inventory")
    } else if let Some(disk) = other_disk.filter(|_| machine.is_template()) {
        (format!("it holds {disk}, and no disk can be detached from a template"), "Convert it to a virtual machine")
    } else {
        let disk = other_disk.filter(|_| details.has_snapshots)?;
        (format!("it has snapshots, which keep {disk} from being detached"), "Delete its snapshots")
    };
    Some(Problem::new(Cause::Other, message).with_remedy(format!("{remedy}, then run this command again.")))
}
