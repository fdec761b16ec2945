//! Whose each disk of a virtual machine is. Pure code.

use std::collections::HashMap;

use crate::api::xml::ObjectRef;
use crate::conventions::names;
use crate::objects::machines::{Disk, Machine};

/// What a disk is to the machine that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskRole {
    /// It is a part of the machine.
    Own,
    /// It is a persistent volume that the in-tree driver made for a cluster whose tag the machine has.
    InTreeVolume,
    /// It is a CNS volume, or anybody's. It has a life of its own.
    Attached,
}

/// The machines that hold each file, as a disk or as what one is a delta of.
pub struct Holders<'a>(HashMap<&'a str, Vec<&'a Machine>>);

impl<'a> Holders<'a> {
    pub fn new(machines: &'a [Machine]) -> Holders<'a> {
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        for machine in machines {
            for file in machine.disks().iter().flat_map(Disk::files) {
                holders.entry(file).or_default().push(machine);
            }
        }
        Holders(holders)
    }

    pub fn of(&self, file: &str) -> &[&'a Machine] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    /// The other machines in whose directories the files of this disk are. Destroying those would delete the files.
    pub fn lenders(&self, borrower: &Machine, disk: &Disk) -> Vec<&'a ObjectRef> {
        let has_it_at_home = |file| self.of(file).iter().filter(move |holder| is_in_directory_of(holder, file));
        let lenders = disk.files().filter(|_| disk.volume.is_none()).flat_map(has_it_at_home);
        lenders.map(|lender| &lender.object).filter(|lender| **lender != borrower.object).collect()
    }

    /// `owners` are the clusters whose tags the machine has.
    pub fn role(&self, machine: &Machine, owners: &[String], disk: &Disk) -> DiskRole {
        let is_a_linked_clone = || !disk.parents.is_empty() && !self.lenders(machine, disk).is_empty();
        let made_for = names::cluster_of_in_tree_volume(file_name(disk.base()));
        if disk.volume.is_some() {
            DiskRole::Attached
        } else if let Some(cluster) = made_for {
            if owners.iter().any(|owner| owner == cluster) { DiskRole::InTreeVolume } else { DiskRole::Attached }
        } else if is_in_directory_of(machine, &disk.file)
            && (is_in_directory_of(machine, disk.base()) || is_a_linked_clone())
        {
            DiskRole::Own
        } else {
            DiskRole::Attached
        }
    }
}

/// What follows the last slash of a path such as `[datastore] directory/file.vmdk`, or else its datastore.
pub fn file_name(path: &str) -> &str {
    let within_datastore = path.split_once("] ").map_or(path, |(_, rest)| rest);
    within_datastore.rsplit('/').next().unwrap_or(path)
}

/// The top of a datastore is no machine's directory.
fn is_in_directory_of(machine: &Machine, file: &str) -> bool {
    fn directory(path: &str) -> Option<&str> {
        path.rsplit_once('/').map(|(directory, _)| directory)
    }
    machine.config().and_then(|config| directory(&config.path)).is_some_and(|own| directory(file) == Some(own))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::machines::{Config, Details};

    /// Each disk is its file, and then that one's parents.
    fn machine(path: &str, disks: &[&[&str]]) -> Machine {
        let disk = |files: &&[&str]| {
            let parents = files[1..].iter().map(|file| file.to_string()).collect();
            Disk { file: files[0].into(), parents, ..Disk::default() }
        };
        let config = Some(Config { path: path.into(), disks: disks.iter().map(disk).collect(), ..Config::default() });
        let (object, details) = (ObjectRef::new("VirtualMachine", path), Ok(Details { config, ..Details::default() }));
        Machine { object, name: path.into(), folder: None, is_off: true, connection: String::new(), details }
    }

    fn roles(machines: &[Machine]) -> Vec<DiskRole> {
        let (holders, owners) = (Holders::new(machines), ["demo-569wj".to_owned()]);
        machines[0].disks().iter().map(|disk| holders.role(&machines[0], &owners, disk)).collect()
    }

    #[test]
    fn only_a_disk_in_its_very_directory_is_a_machines_own() {
        let elsewhere: [&[&str]; 4] = [&["[a] n2/x.vmdk"], &["[b] n/x.vmdk"], &["[a] n/sub/x.vmdk"], &["[a] x.vmdk"]];
        assert_eq!(roles(&[machine("[a] n/n.vmx", &elsewhere)]), [DiskRole::Attached; 4]);
        assert_eq!(roles(&[machine("[a] n.vmx", &[&["[a] x.vmdk"]])]), [DiskRole::Attached]);
        assert_eq!(roles(&[machine("[a] n/n.vmx", &[&["[a] n/n-1.vmdk", "[a] n/n.vmdk"]])]), [DiskRole::Own]);
    }

    #[test]
    fn a_delta_of_a_foreign_file_is_its_own_only_in_a_linked_clone() {
        let clone = || machine("[a] n/n.vmx", &[&["[a] n/n-1.vmdk", "[a] t/t.vmdk"]]);
        assert_eq!(roles(&[clone()]), [DiskRole::Attached]);
        let both = [clone(), machine("[a] t/t.vmtx", &[&["[a] t/t.vmdk"]])];
        assert_eq!(roles(&both), [DiskRole::Own]);
        assert_eq!(Holders::new(&both).lenders(&both[0], &both[0].disks()[0]), [&both[1].object]);
    }

    #[test]
    fn an_in_tree_volume_goes_only_with_its_own_clusters_machine() {
        let volume = |id| format!("[a] kubevols/{id}-dynamic-pvc-0b5c1e4b-7a9d-4206-93a8-e41c7b900001.vmdk");
        let holder = machine("[a] n/n.vmx", &[&[&volume("demo-569wj")], &[&volume("demo-569wj-b-k4r8z")]]);
        assert_eq!(roles(&[holder]), [DiskRole::InTreeVolume, DiskRole::Attached]);
    }
}
