//! What buckets and zones hold, in the order that AWS lists it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Key, Resource, World};

/// What one version of a key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Object,
    DeleteMarker,
    Locked,
}

/// A bucket's objects. They are kept apart from resources because there can be millions.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    /// By key and version number. Number 0 is the version `null` of an unversioned bucket.
    pub versions: BTreeMap<(String, u32), Version>,
    /// Open uploads, by key and upload id.
    pub uploads: BTreeSet<(String, String)>,
    pub versioned: bool,
}

/// A record's reversed name, type and set identifier.
pub(crate) type RecordOrder = (String, String, String);

pub(crate) fn record_order(name: &str, record_type: &str, set: &str) -> RecordOrder {
    let name = name.to_lowercase().replace("\\052", "*");
    let reversed = name.trim_end_matches('.').rsplit('.').flat_map(|label| [label, "."]).collect();
    (reversed, record_type.into(), set.into())
}

impl Resource {
    pub fn record_order(&self) -> RecordOrder {
        record_order(&self.name, self.field("Type"), self.field("SetIdentifier"))
    }
}

impl World {
    pub(crate) fn contents(&mut self, bucket: Key) -> &mut Contents {
        self.buckets.entry(bucket).or_default()
    }

    pub(crate) fn records_from(&self, zone: Key, start: RecordOrder) -> impl Iterator<Item = Key> {
        self.records.range((zone, start)..(zone + 1, RecordOrder::default())).map(|(_, &record)| record)
    }
}
