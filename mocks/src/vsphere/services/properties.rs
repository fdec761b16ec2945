//! The value of each property, as a `val` element. An unset property has none.

use std::fmt::Display;

use super::{compute, fields};
use crate::common::{Failure, Key, Xml, xml};
use crate::vsphere::wire::soap::typed_reference;
use crate::vsphere::world::{OWN_DISK, Resource, Task};
use crate::vsphere::{Kind, World};

/// The size of every volume, and of every disk that is not a VM's own.
pub const DISK_MB: u64 = 10 * 1024;
const OWN_DISK_MB: u64 = 120 * 1024;
const CONTROLLER: u32 = 1000;

pub fn value(schema_type: &str, inner: Xml) -> Xml {
    xml![].typed("val", schema_type, inner)
}

fn simple(schema_type: &str, text: impl Display) -> Xml {
    value(schema_type, Xml::escaped(text))
}

pub fn unknown(path: &str) -> Failure {
    Failure::violation("InvalidProperty", format!("The property '{path}' is unknown."))
}

pub fn of_entity(world: &World, key: Key, path: &str) -> Result<Option<Xml>, Failure> {
    let it = &world[key];
    let reference =
        |name, key: Key| typed_reference(name, world[key].kind.object_type().unwrap_or_default(), &world[key].wire_id);
    Ok(match (it.kind, path) {
        (_, "name") => Some(simple("xsd:string", &it.name)),
        (_, "parent") => it.parent.map(|parent| reference("val", parent)),
        (_, "customValue") => Some(fields::values(world, key)),
        (Kind::Folder, "childEntity") => {
            let children = world.children(key).into_iter().map(|child| reference("ManagedObjectReference", child));
            Some(value("ArrayOfManagedObjectReference", children.collect()))
        }
        (Kind::ComputeCluster, "configurationEx") => Some(compute::configuration(world, key)),
        (Kind::Machine | Kind::Template, _) => of_vm(world, it, path)?,
        _ => return Err(unknown(path)),
    })
}

fn of_vm(world: &World, it: &Resource, path: &str) -> Result<Option<Xml>, Failure> {
    let value = match path {
        "runtime.powerState" => {
            simple("VirtualMachinePowerState", if it.vm.is_on { "poweredOn" } else { "poweredOff" })
        }
        "runtime.connectionState" => {
            simple("VirtualMachineConnectionState", if it.vm.is_orphaned { "orphaned" } else { "connected" })
        }
        "config.template" => simple("xsd:boolean", it.kind == Kind::Template),
        "config.createDate" => simple("xsd:dateTime", it.created),
        "config.files.vmPathName" => simple("xsd:string", format!("{}.vmx", it.file_stem())),
        "config.hardware.numCPU" => simple("xsd:int", 4),
        "config.hardware.memoryMB" => simple("xsd:int", 16384),
        "config.hardware.device" => value("ArrayOfVirtualDevice", devices(world, it)),
        "snapshot" => return Ok(it.vm.has_snapshot.then(|| snapshot(it))),
        _ => return Err(unknown(path)),
    };
    let is_unset = it.vm.is_orphaned && path.starts_with("config.");
    Ok((!is_unset).then_some(value))
}

fn snapshot(vm: &Resource) -> Xml {
    let named = |name| xml![].reference(name, "VirtualMachineSnapshot", &vm.wire_id.replace("vm", "snapshot"));
    let tree = named("snapshot").reference("vm", "VirtualMachine", &vm.wire_id).text("name", "before-upgrade");
    value("VirtualMachineSnapshotInfo", named("currentSnapshot").node("rootSnapshotList", tree))
}

/// A controller, a CD drive whose backing has a file name too, and the disks.
fn devices(world: &World, vm: &Resource) -> Xml {
    let image = xml!["fileName" => "[isos] tools.iso"];
    let drive = xml!["key" => 3000].typed("backing", "VirtualCdromIsoBackingInfo", image);
    let mut devices = xml![]
        .typed("VirtualDevice", "ParaVirtualSCSIController", xml!["key" => CONTROLLER, "busNumber" => 0])
        .typed("VirtualDevice", "VirtualCdrom", drive);
    if !vm.vm.has_lost_own_disk {
        let base = vm.uses.map(|template| world[template].file.as_str());
        devices = devices.and(disk(vm, OWN_DISK, vm, base));
    }
    devices.and(vm.vm.disks.iter().map(|&(device, held)| disk(vm, device, &world[held], None)).collect())
}

/// The device for the file of `source`. A snapshot puts a delta above that file, and a linked clone a base below it.
fn disk(vm: &Resource, device: u32, source: &Resource, base: Option<&str>) -> Xml {
    let backing =
        |file: &str, parent| xml!["fileName" => file, "diskMode" => "persistent"].maybe_node("parent", parent);
    let mut chain = backing(&source.file, base.map(|base| backing(base, None)));
    if vm.vm.has_snapshot {
        chain = backing(&format!("{}-000001.vmdk", source.file_stem()), Some(chain));
    }
    let megabytes = if device == OWN_DISK { OWN_DISK_MB } else { DISK_MB };
    let content = xml!["key" => device]
        .node("deviceInfo", xml!["label" => format!("Hard disk {}", device - OWN_DISK + 1)])
        .typed("backing", "VirtualDiskFlatVer2BackingInfo", chain)
        .and(xml!["controllerKey" => CONTROLLER, "unitNumber" => device - OWN_DISK, "capacityInKB" => megabytes * 1024])
        .maybe_node("vDiskId", (source.kind == Kind::Volume).then(|| xml!["id" => source.wire_id]));
    xml![].typed("VirtualDevice", "VirtualDisk", content)
}

pub fn of_task(task: &Task, id: &str, path: &str) -> Result<Option<Xml>, Failure> {
    if path != "info" {
        return Err(unknown(path));
    }
    let in_state = |state| xml!["key" => id].reference("task", "Task", id).text("state", state);
    let info = match (&task.volume, &task.fault) {
        _ if task.is_running => in_state("running"),
        (Some(volume), fault) => {
            let fault = fault.iter().map(|fault| xml![].fault("fault", fault)).collect();
            let result = xml![].node("volumeId", xml!["id" => volume]).and(fault);
            let results = xml![].typed("volumeResults", "CnsVolumeOperationResult", result);
            in_state("success").typed("result", "CnsVolumeOperationBatchResult", results)
        }
        (None, Some(fault)) => in_state("error").fault("error", fault),
        (None, None) => in_state("success"),
    };
    Ok(Some(value("TaskInfo", info)))
}
