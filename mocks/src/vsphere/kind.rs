//! The kinds of things in a vCenter.

/// What a resource is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Machine,
    Template,
    Folder,
    /// A disk file that is neither a VM's own nor a CNS volume.
    Disk,
    Volume,
    Policy,
    VmGroup,
    HostGroup,
    Rule,
    Tag,
    Category,
    Datacenter,
    Datastore,
    ComputeCluster,
}

impl Kind {
    /// Its type in the core API, if it is a managed object.
    pub(super) fn object_type(self) -> Option<&'static str> {
        match self {
            Kind::Machine | Kind::Template => Some("VirtualMachine"),
            Kind::Folder => Some("Folder"),
            Kind::Datacenter => Some("Datacenter"),
            Kind::Datastore => Some("Datastore"),
            Kind::ComputeCluster => Some("ClusterComputeResource"),
            _ => None,
        }
    }

    pub(super) fn is_vm(self) -> bool {
        matches!(self, Kind::Machine | Kind::Template)
    }
}
