//! Where keys and values are kept: custom attributes, and lines of a tag's description.

use std::collections::BTreeSet;

use crate::common::{Audited, Change, Key, Tags};
use crate::vsphere::World;

/// The mark that spares a resource.
pub const KEEP: &str = "tagsweep/keep";

/// The definition of a custom attribute.
pub struct Field {
    pub vcenter: &'static str,
    pub key: usize,
    pub name: String,
    /// None means every type.
    pub object_type: Option<String>,
}

impl Field {
    pub fn applies_to(&self, object_type: Option<&str>) -> bool {
        self.object_type.is_none() || self.object_type.as_deref() == object_type
    }
}

impl World {
    pub(in crate::vsphere) fn fields_of(&self, vcenter: &str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.vcenter == vcenter)
    }

    /// The definition under which a resource has the attribute of this name.
    pub(in crate::vsphere) fn field_for(&self, key: Key, name: &str) -> Option<&Field> {
        let it = &self[key];
        self.fields_of(it.vcenter).find(|field| field.name == name && field.applies_to(it.kind.object_type()))
    }

    /// Defines an attribute, unless the name is taken for that type.
    pub(in crate::vsphere) fn define_field(
        &mut self,
        vcenter: &'static str,
        name: &str,
        object_type: Option<&str>,
    ) -> Option<&Field> {
        let clashes = |field: &Field| field.name == name && (object_type.is_none() || field.applies_to(object_type));
        if self.fields_of(vcenter).any(clashes) {
            return None;
        }
        let key = 101 + self.fields.len();
        self.fields.push(Field { vcenter, key, name: name.into(), object_type: object_type.map(Into::into) });
        self.fields.last()
    }

    /// Sets or clears a mark for a call.
    pub(in crate::vsphere) fn change_mark(&mut self, key: Key, name: &str, value: Option<&str>) {
        let before = match value {
            Some(value) => self[key].tags.insert(name.into(), value.into()),
            None => self[key].tags.remove(name),
        };
        if before.as_deref() != value {
            self.core.journal.record(key, Change::Tagged { key: name.into(), before });
        }
    }

    /// Replaces a tag's description for a call.
    pub(in crate::vsphere) fn change_description(&mut self, tag: Key, description: &str) {
        if prose_in(description) != prose_in(&self[tag].description) {
            self.core.journal.record(tag, Change::Altered("its description"));
        }
        let marks = marks_in(description);
        let names: BTreeSet<String> = marks.keys().chain(self[tag].tags.keys()).cloned().collect();
        for name in names {
            self.change_mark(tag, &name, marks.get(&name).map(String::as_str));
        }
        self[tag].description = description.into();
    }

    /// Writes a tag's description anew from its prose and its marks.
    pub(super) fn write_marks(&mut self, tag: Key) {
        let prose = prose_in(&self[tag].description).into_iter().map(String::from);
        let marks = self[tag].tags.iter().map(|(name, value)| format!("{name}={value}"));
        self[tag].description = prose.chain(marks).collect::<Vec<_>>().join("\n");
    }
}

fn as_mark(line: &str) -> Option<(&str, &str)> {
    line.split_once('=').filter(|(name, _)| name.starts_with(World::OWN_TAG_PREFIX))
}

fn marks_in(description: &str) -> Tags {
    description.lines().filter_map(as_mark).map(|(name, value)| (name.into(), value.into())).collect()
}

fn prose_in(description: &str) -> Vec<&str> {
    description.lines().filter(|line| !line.is_empty() && as_mark(line).is_none()).collect()
}
