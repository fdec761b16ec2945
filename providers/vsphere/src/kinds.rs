//! Every kind of resource that the provider reports.

use tagsweep_api::{Class, Kind};

const INVENTORY: &str = "Inventory";
const STORAGE: &str = "Storage";
const DRS: &str = "DRS";
const TAGS: &str = "Tags";
/// No call takes several. But a delete lasts as long as its tasks, and the engine makes only so many calls at once.
const TOGETHER: usize = 4;

pub static MACHINE: Kind = Kind::new("instance", INVENTORY, Class::Machine).in_batches_of(TOGETHER).taking_seconds(2);
/// It and the policy have the class that tells a cluster's age when no machine is left.
pub static TEMPLATE: Kind = Kind::new("template", INVENTORY, Class::Plumbing).taking_seconds(2);
pub static FOLDER: Kind = Kind::new("folder", INVENTORY, Class::Network);

/// A CNS volume. It has the name that `--keep` takes for persistent volumes on every platform.
pub static VOLUME: Kind = Kind { separable: true, ..Kind::new("volume", STORAGE, Class::Data).in_batches_of(TOGETHER) };
/// Any other disk that a machine holds and that is not its own, such as a volume of Kubernetes' in-tree driver.
pub static DISK: Kind = Kind { separable: true, ..Kind::new("disk", STORAGE, Class::Data).untaggable() };
pub static POLICY: Kind = Kind::new("storage-policy", STORAGE, Class::Plumbing).untaggable();

pub static GROUP: Kind = Kind::new("vm-group", DRS, Class::Other).untaggable();
pub static RULE: Kind = Kind::new("vm-host-rule", DRS, Class::Other).untaggable();

/// Its own marks are lines of its description.
pub static TAG: Kind = Kind::new("tag", TAGS, Class::Other);
pub static CATEGORY: Kind = Kind::new("tag-category", TAGS, Class::Other).untaggable();

/// Anything else in a cluster's folder, such as a vApp. It is never deleted.
pub static OTHER: Kind = Kind::new(Kind::OTHER, INVENTORY, Class::Workload).untaggable();

pub static ALL: [&Kind; 11] =
    [&MACHINE, &TEMPLATE, &FOLDER, &VOLUME, &DISK, &POLICY, &GROUP, &RULE, &TAG, &CATEGORY, &OTHER];
