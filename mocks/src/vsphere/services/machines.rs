//! The tasks on VMs and folders. A refusal comes as the error of a task.

use super::{returning_task, this};
use crate::common::{Change, Failure, Key};
use crate::vsphere::wire::soap::invalid_request;
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::world::{OWN_DISK, Resource, Task, wait};
use crate::vsphere::{Kind, World};

/// A disk to take from a VM.
struct Removal {
    device: u32,
    deletes_file: bool,
}

pub fn power_off(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let vm = this(world, request, &["VirtualMachine"])?;
    as_task(world, request, |world, task| {
        check_changeable(&world[vm])?;
        if !world[vm].vm.is_on {
            return Err(wrong_power_state("Powered off"));
        }
        world.core.journal.record(vm, Change::Altered("its power state"));
        Ok(world.start_task(task, vm, wait::POWER_OFF, move |world| world[vm].vm.is_on = false))
    })
}

pub fn destroy(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let key = this(world, request, &["VirtualMachine", "Folder"])?;
    as_task(world, request, |world, task| {
        let it = &world[key];
        check_idle(it)?;
        if it.vm.is_on {
            return Err(wrong_power_state("Powered on"));
        }
        let wait = if it.kind.is_vm() { wait::DESTROY_VM } else { wait::DESTROY_FOLDER };
        world.begin_delete(key);
        Ok(world.start_task(task, key, wait, move |world| world.finish_delete(key)))
    })
}

pub fn detach(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let vm = this(world, request, &["VirtualMachine"])?;
    let mut removals = Vec::new();
    for change in request.method.all("spec/deviceChange") {
        let ("remove", Ok(device)) = (change.text("operation"), change.text("device/key").parse()) else {
            return Err(invalid_request("A device can only be removed, by its key."));
        };
        removals.push(Removal { device, deletes_file: change.first("fileOperation").is_some() });
    }
    as_task(world, request, |world, task| {
        check_changeable(&world[vm])?;
        removals.iter().try_for_each(|removal| check_removable(&world[vm], removal.device))?;
        world.core.journal.record(vm, Change::Altered("its disks"));
        let finish = move |world: &mut World| removals.iter().for_each(|removal| remove_disk(world, vm, removal));
        Ok(world.start_task(task, vm, wait::RECONFIGURE, finish))
    })
}

/// Answers with the task that `start` starts, or with one that has failed as `start` has.
pub fn as_task(
    world: &mut World,
    request: &Request,
    start: impl FnOnce(&mut World, Task) -> Result<String, Failure>,
) -> Result<Reply, Failure> {
    let started = start(world, Task::new(request.vcenter));
    Ok(returning_task(&started.unwrap_or_else(|fault| world.fail_task(Task::new(request.vcenter), fault))))
}

fn remove_disk(world: &mut World, vm: Key, removal: &Removal) {
    let position = world[vm].vm.disks.iter().position(|&(device, _)| device == removal.device);
    let disk = match position {
        Some(position) => world[vm].vm.disks.remove(position).1,
        None if removal.device == OWN_DISK && !world[vm].vm.has_lost_own_disk => release_own_disk(world, vm),
        None => return,
    };
    if removal.deletes_file {
        world.delete_at_once(disk);
    }
}

/// Makes a VM's own disk a resource by itself, which no longer goes with the VM.
fn release_own_disk(world: &mut World, vm: Key) -> Key {
    let it = &mut world[vm];
    it.vm.has_lost_own_disk = true;
    let disk = Resource { file: it.file.clone(), owner: it.owner, ..Resource::new(Kind::Disk, it.vcenter, &it.name) };
    world.insert(disk)
}

fn check_idle(it: &Resource) -> Result<(), Failure> {
    if it.is_busy { Err(Failure::new("TaskInProgress", "Another task is already in progress.")) } else { Ok(()) }
}

fn check_changeable(vm: &Resource) -> Result<(), Failure> {
    check_idle(vm)?;
    if vm.kind == Kind::Template {
        return Err(Failure::new("NotSupported", "The operation is not supported on the object."));
    }
    if vm.vm.is_orphaned {
        return Err(Failure::new("InvalidState", "The operation is not allowed in the current state."));
    }
    Ok(())
}

fn check_removable(vm: &Resource, device: u32) -> Result<(), Failure> {
    let is_own = device == OWN_DISK && !vm.vm.has_lost_own_disk;
    if !is_own && !vm.vm.disks.iter().any(|&(held, _)| held == device) {
        return Err(Failure::new("InvalidDeviceSpec", format!("Invalid configuration for device '{device}'.")));
    }
    if vm.vm.has_snapshot {
        return Err(Failure::new("InvalidDeviceSpec", "A disk that is part of a snapshot cannot be removed."));
    }
    Ok(())
}

fn wrong_power_state(state: &str) -> Failure {
    Failure::new("InvalidPowerState", format!("The operation cannot be performed in the current state ({state})."))
}
