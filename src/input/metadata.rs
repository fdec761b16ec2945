//! The installer's `metadata.json`. The part that is named after a platform is read by that platform's conventions.

use std::path::Path;

use tagsweep_api::json::Object;
use tagsweep_api::text::is_placeholder;
use tagsweep_api::{Access, Conventions};

use super::file::{self, MEBIBYTE};
use super::json;
use crate::failure::{self, Failure};
use crate::model::Target;
use crate::platforms::LeftOut;
use crate::{identity, platforms};

pub const FILE_NAME: &str = "metadata.json";

/// Which cluster is meant, and how to reach it.
#[derive(Debug)]
pub struct Metadata {
    pub(crate) target: Target,
    pub(crate) access: Access,
    /// The platform's part of the file, where there is a file. It may hold credentials.
    pub(crate) section: Option<Object>,
    /// Set if all this comes from a saved plan.
    pub(crate) approval: Option<Approval>,
}

/// What a saved plan fixes beside its target.
#[derive(Debug)]
pub(crate) struct Approval {
    pub account: String,
    pub allow_managed: bool,
}

impl Metadata {
    /// `path` is the file, its directory, or `-`.
    pub fn read(path: &Path) -> failure::Result<Metadata> {
        Metadata::read_for(&platforms::conventions(), path)
    }

    pub fn parse(bytes: &[u8]) -> Result<Metadata, String> {
        Metadata::parse_for(&platforms::conventions(), bytes)
    }

    /// The file says which of these platforms it is for.
    pub(crate) fn read_for(platforms: &[&'static dyn Conventions], path: &Path) -> failure::Result<Metadata> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let bytes = file::read(&path, MEBIBYTE).map_err(|failure| {
            if path.exists() || path == Path::new("-") {
                return failure;
            }
            failure.remedy("If the file is lost, use `tagsweep destroy --cluster NAME` or `tagsweep recover NAME`.")
        })?;
        Metadata::parse_for(platforms, &bytes)
            .map_err(|why| Failure::bad_input(format!("{}: {why}", file::name(&path))))
    }

    fn parse_for(platforms: &[&'static dyn Conventions], bytes: &[u8]) -> Result<Metadata, String> {
        let root = json::parse(&file::decode(bytes)?)?;
        if let Some(left_out) = LeftOut::all().find(|platform| root.has(platform.0)) {
            return Err(left_out.sentence());
        }
        for &conventions in platforms {
            if let Some(section) = root.object(conventions.name())? {
                return Metadata::of(conventions, &root, section);
            }
        }
        let names: Vec<_> = platforms.iter().map(|conventions| conventions.name()).collect();
        let known = match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => names.concat(),
        };
        match platforms::INSTALLER_PLATFORMS.iter().find(|name| root.has(name)) {
            Some(other) => Err(format!("the platform {other} is not supported yet; it must be {known}")),
            None => Err(format!("the field {known} is missing")),
        }
    }

    fn of(conventions: &'static dyn Conventions, root: &Object, section: Object) -> Result<Metadata, String> {
        let infra_id = root.checked("infraID", filled_in)?;
        let stated = conventions.read_section(&section, infra_id.as_deref())?;
        let identity = identity::from_tags(conventions, stated.identifier, infra_id.as_deref())
            .map_err(|why| format!("{}.identifier {why}", conventions.name()))?;
        let regions = Vec::from_iter(conventions.has_regions().then(|| stated.access.region.as_str().into()));
        let target =
            Target { name: root.text("clusterName")?, domain: stated.domain, ..Target::new(identity, regions) };
        Ok(Metadata { target, access: stated.access, section: Some(section), approval: None })
    }
}

fn filled_in(text: &str) -> Result<String, String> {
    if is_placeholder(text) {
        return Err("is a variable or placeholder that was never filled in".into());
    }
    Ok(text.to_owned())
}
