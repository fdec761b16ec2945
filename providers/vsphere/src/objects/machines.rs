//! Virtual machines and templates. Destroying one deletes every disk that it holds, so others' are detached first.

use jiff::Timestamp;

use super::{attributes, unescaped};
use crate::api::xml::{Element, ObjectRef, group, value};
use crate::api::{Attempt, Category, Client, Fault, Object, Request, Result, Task, Wanted};
use crate::facts::AsListed;

pub const WANTED: Wanted = Wanted {
    object_type: "VirtualMachine",
    paths: &[
        "name",
        "parent",
        "customValue",
        "runtime.powerState",
        "runtime.connectionState",
        "snapshot",
        "config.template",
        "config.createDate",
        "config.files.vmPathName",
        "config.hardware.numCPU",
        "config.hardware.device",
    ],
};
/// A delete takes three tasks. Each may have to be started again, after a server error or somebody else's task.
const MOST_TASKS_OF_A_DELETE: usize = 10;
/// vCenter gives a date in 1970 for one that it does not know.
const FIRST_REAL_DATE: Timestamp = Timestamp::constant(365 * 86_400, 0);

/// A virtual machine or a template, as it was read.
pub struct Machine {
    pub object: ObjectRef,
    pub name: String,
    pub folder: Option<ObjectRef>,
    /// A suspended machine is not off.
    pub is_off: bool,
    /// `connected`, or why the vCenter cannot reach it, such as `orphaned`.
    pub connection: String,
    /// Only its name is certain if this is an error. There is no configuration while it is being made, or is orphaned.
    pub details: Result<Details>,
}

/// What needs the right to read a machine.
#[derive(Default)]
pub struct Details {
    pub attributes: attributes::Values,
    pub has_snapshots: bool,
    pub config: Option<Config>,
}

/// A machine's configuration.
#[derive(Default)]
pub struct Config {
    pub is_template: bool,
    pub created: Option<Timestamp>,
    /// Such as `[datastore] name/name.vmx`.
    pub path: String,
    pub vcpus: u64,
    pub disks: Vec<Disk>,
}

/// A disk that a machine holds.
#[derive(Default)]
pub struct Disk {
    pub key: String,
    pub kilobytes: u64,
    /// The file that is written to.
    pub file: String,
    /// The files that it is a delta of, the nearest first: a snapshot's, or those of what it is a linked clone of.
    pub parents: Vec<String>,
    /// Set for a first class disk, as every CNS block volume is.
    pub volume: Option<String>,
}

impl Machine {
    pub fn of(object: &Object) -> Result<Machine> {
        Ok(Machine {
            object: object.reference(),
            name: unescaped(object.text("name")?),
            folder: object.get("parent").ok().flatten().map(Element::as_ref_to_object),
            is_off: object.text("runtime.powerState").is_ok_and(|state| state == "poweredOff"),
            connection: object.text("runtime.connectionState").unwrap_or_default().into(),
            details: Details::of(object),
        })
    }

    pub fn config(&self) -> Option<&Config> {
        self.details.as_ref().ok()?.config.as_ref()
    }

    pub fn disks(&self) -> &[Disk] {
        self.config().map_or(&[], |config| &config.disks)
    }

    pub fn is_template(&self) -> bool {
        self.config().is_some_and(|config| config.is_template)
    }
}

impl Details {
    fn of(object: &Object) -> Result<Details> {
        let devices = object.items("config.hardware.device")?;
        let config = Config {
            is_template: object.text("config.template")? == "true",
            created: object.text("config.createDate")?.parse().ok().filter(|date| *date > FIRST_REAL_DATE),
            path: object.text("config.files.vmPathName")?.into(),
            vcpus: object.text("config.hardware.numCPU")?.parse().unwrap_or_default(),
            disks: devices.iter().filter(|device| device.schema_type == "VirtualDisk").map(Disk::of).collect(),
        };
        Ok(Details {
            attributes: attributes::values_of(object)?,
            has_snapshots: object.get("snapshot")?.is_some_and(|info| info.at("rootSnapshotList").is_some()),
            config: Some(config).filter(|config| !config.path.is_empty()),
        })
    }
}

impl Disk {
    fn of(device: &Element) -> Disk {
        let parents = std::iter::successors(device.at("backing/parent"), |backing| backing.at("parent"));
        Disk {
            key: device.text_at("key").into(),
            kilobytes: device.text_at("capacityInKB").parse().unwrap_or_default(),
            file: device.text_at("backing/fileName").into(),
            parents: parents.map(|backing| backing.text_at("fileName").into()).collect(),
            volume: Some(device.text_at("vDiskId/id").to_owned()).filter(|id| !id.is_empty()),
        }
    }

    /// Its file and that one's parents.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        [&self.file].into_iter().chain(&self.parents).map(String::as_str)
    }

    /// The file that it was made as. Unlike `file`, it stays the same when a snapshot is taken.
    pub fn base(&self) -> &str {
        self.parents.last().unwrap_or(&self.file)
    }
}

/// Powers a machine off, detaches all that is not to go with it, and starts the task that destroys it.
pub async fn begin_delete(client: &Client, object: &ObjectRef, listed: &AsListed) -> Result<Task> {
    let mut last_refusal = Fault::in_use("it keeps being powered on, or given disks");
    for _ in 0..MOST_TASKS_OF_A_DELETE {
        let slot = client.slot_for_task().await;
        let machine = Machine::of(&client.read_one(object, WANTED).await?)?;
        let to_detach = disks_to_detach(&machine, listed)?;
        if machine.details.as_ref().is_ok_and(|details| details.attributes != listed.attributes) {
            return Err(Fault::in_use("its custom attributes, which may keep it, have changed since it was listed"));
        }
        let request = if !machine.is_off {
            Request::core("PowerOffVM_Task", object, [])
        } else if !to_detach.is_empty() {
            detachment(object, &to_detach)
        } else {
            match client.start_destroy(slot, object).await? {
                Attempt::Started(task) => return Ok(task),
                Attempt::MayPass(fault) => last_refusal = fault,
            }
            continue;
        };
        match client.run(slot, &request).await {
            Ok(_) => {}
            Err(fault) if fault.category == Category::PowerState || fault.other_task.is_some() => last_refusal = fault,
            // Another run may have detached the same disks first.
            Err(_) if machine.is_off && !holds_any(client, object, &to_detach).await? => {}
            Err(fault) => return Err(only_about_the_machine(fault)),
        }
    }
    Err(last_refusal)
}

/// Detaches one disk from a machine, which may run.
pub async fn detach(client: &Client, object: &ObjectRef, base_file: &str) -> Result {
    let slot = client.slot_for_task().await;
    let machine = Machine::of(&client.read_one(object, WANTED).await?)?;
    let disks: Vec<_> = readable_disks(&machine)?.iter().filter(|disk| disk.base() == base_file).collect();
    if !disks.is_empty() {
        client.run(slot, &detachment(object, &disks)).await.map_err(only_about_the_machine)?;
    }
    Ok(())
}

/// A task's plain `NotFound` may be about a device or a file, and the machine must not then count as gone.
fn only_about_the_machine(fault: Fault) -> Fault {
    if fault.category == Category::NotFound { Fault { category: Category::Transient, ..fault } } else { fault }
}

fn readable_disks(machine: &Machine) -> Result<&[Disk]> {
    let details = machine.details.as_ref().map_err(Fault::clone)?;
    let config =
        details.config.as_ref().ok_or_else(|| Fault::in_use("it has no configuration that shows its disks"))?;
    Ok(&config.disks)
}

/// A volume is always detached. Of any other disk that is new, only a new listing can tell whose it is.
fn disks_to_detach<'a>(machine: &'a Machine, listed: &AsListed) -> Result<Vec<&'a Disk>> {
    let is_among = |disk: &Disk, files: &[String]| files.iter().any(|file| file == disk.base());
    let goes_along = |disk: &Disk| disk.volume.is_none() && is_among(disk, &listed.going);
    let staying: Vec<_> = readable_disks(machine)?.iter().filter(|disk| !goes_along(disk)).collect();
    match staying.iter().find(|disk| disk.volume.is_none() && !is_among(disk, &listed.to_detach)) {
        Some(new) => Err(Fault::in_use(format!("it has been given the disk {} since it was listed", new.file))),
        None => Ok(staying),
    }
}

async fn holds_any(client: &Client, object: &ObjectRef, disks: &[&Disk]) -> Result<bool> {
    let machine = Machine::of(&client.read_one(object, WANTED).await?)?;
    Ok(readable_disks(&machine)?.iter().any(|held| disks.iter().any(|disk| disk.file == held.file)))
}

/// It has no `fileOperation`, which would delete the files.
fn detachment(object: &ObjectRef, disks: &[&Disk]) -> Request {
    let removal = |disk: &&Disk| {
        let device = group("device", [value("key", &disk.key), value("capacityInKB", disk.kilobytes)]);
        group("deviceChange", [value("operation", "remove"), device.typed("VirtualDisk")])
    };
    Request::core("ReconfigVM_Task", object, [group("spec", disks.iter().map(removal))])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(disks: &[(&str, Option<&str>)]) -> Machine {
        let disk = |(file, id): &(&str, Option<&str>)| Disk {
            file: file.to_string(),
            volume: id.map(String::from),
            ..Disk::default()
        };
        let config = Some(Config { disks: disks.iter().map(disk).collect(), ..Config::default() });
        let details = Ok(Details { config, ..Details::default() });
        let (object, name, connection) = Default::default();
        Machine { object, name, folder: None, is_off: true, connection, details }
    }

    #[test]
    fn only_the_disks_that_the_listing_gave_it_go_with_a_machine() {
        let listed = AsListed { going: vec!["own".into()], to_detach: vec!["borrowed".into()], ..AsListed::default() };
        let detached = |disks| {
            let machine = holding(disks);
            disks_to_detach(&machine, &listed).map(|disks| Vec::from_iter(disks.iter().map(|disk| disk.file.clone())))
        };
        assert_eq!(detached(&[("own", None), ("borrowed", None), ("new", Some("id"))]).unwrap(), ["borrowed", "new"]);
        assert_eq!(detached(&[("own", Some("registered since"))]).unwrap(), ["own"]);
        assert_eq!(detached(&[("own", None), ("new", None)]).unwrap_err().category, Category::InUse);
    }
}
