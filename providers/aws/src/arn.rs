//! Reads the parts of an Amazon Resource Name.

use crate::handler::prelude::ResourceType;

/// Whether a resource belongs to a region. The index of a partition's home region lists the global ones too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Regional,
    Global,
}

/// The parts of an ARN that tell which listing should hold the resource.
pub struct Arn<'a> {
    /// `service:type`, as in `ResourceType::arn_type`.
    pub arn_type: String,
    pub location: Location,
    pub name: &'a str,
}

pub fn parse(arn: &str) -> Option<Arn<'_>> {
    let [_, _, service, region, _, resource] = arn.splitn(6, ':').collect::<Vec<_>>()[..] else { return None };
    let (kind, name) = match resource.split_once(['/', ':']) {
        Some(parts) => parts,
        None if service == "s3" => ("bucket", resource),
        None => ("", resource),
    };
    // A bucket is in a region though its ARN names none.
    let location = if region.is_empty() && service != "s3" { Location::Global } else { Location::Regional };
    Some(Arn { arn_type: format!("{service}:{kind}"), location, name })
}

pub fn is_of_type(arn: &str, resource_type: &ResourceType) -> bool {
    parse(arn).is_some_and(|arn| arn.arn_type == resource_type.arn_type)
}

/// What follows the type in an ARN.
pub fn name_in(arn: &str) -> &str {
    parse(arn).map_or(arn, |arn| arn.name)
}
