//! The file that `destroy --dry-run --out` writes, and that `destroy --plan` carries out.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tagsweep_api::conventions::TagMap;
use tagsweep_api::json::Object;
use tagsweep_api::text::{NOT_UTF_8, is_garbled};
use tagsweep_api::{Access, Class, Conventions, Id};

use super::checks;
use super::file::{self, MEBIBYTE};
use super::metadata::{Approval, Metadata};
use crate::failure::{self, Failure};
use crate::identity;
use crate::model::{Consent, DestroyResult, Extent, ItemStatus, Protection, Target};
use crate::platforms::LeftOut;

/// It rises with any field that an older release must not pass over.
const VERSION: u64 = 1;
/// Tells this file from tagsweep's other JSON.
const DOCUMENT: &str = "destroy-plan";
const LARGEST_FILE: u64 = 64 * MEBIBYTE;

/// The fields that every later version has too.
#[derive(Deserialize)]
struct Header {
    version: Option<u64>,
    document: Option<String>,
}

/// A plan, with all that is needed to find its cluster again. It holds no credentials. `docs/json.md` has the fields.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DestroyPlan {
    version: u64,
    document: String,
    platform: String,
    account: String,
    planned_at: Timestamp,
    regions: Vec<String>,
    infra_id: Option<String>,
    name: Option<String>,
    domain: Option<String>,
    identifier: Vec<TagMap>,
    access: SavedAccess,
    /// What else the platform needs of its part of `metadata.json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    section: Option<serde_json::Value>,
    flags: SavedFlags,
    /// What may be deleted.
    delete: Vec<Entry>,
    /// All else that existed, and so is not new.
    existing: BTreeSet<Id>,
}

/// How the account is reached.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedAccess {
    region: String,
    zone_role: Option<String>,
    /// Each service's name and URL.
    endpoints: Vec<(String, String)>,
}

/// The flags that shaped the plan.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFlags {
    bootstrap_only: bool,
    keep: Vec<String>,
    keep_tags: Vec<String>,
    include: Vec<String>,
    disable_protection: bool,
    allow_managed: bool,
}

/// One resource to delete. Only its ID counts; the rest is for whoever reads the plan.
#[derive(Serialize, Deserialize)]
struct Entry {
    id: Id,
    kind: String,
    name: String,
    data: bool,
}

impl DestroyPlan {
    /// `consent` is what a yes to the same plan would cover.
    pub fn of(
        plan: &DestroyResult,
        consent: &Consent,
        access: &Access,
        section: Option<&Object>,
        allow_managed: bool,
    ) -> DestroyPlan {
        let target = &plan.target;
        let deletions = || plan.items.iter().filter(|item| item.action.is_deletion());
        let delete =
            deletions().filter(|item| item.status == ItemStatus::Planned).map(|item| &item.resource).map(|resource| {
                Entry {
                    id: resource.id.clone(),
                    kind: resource.kind.name.into(),
                    name: resource.name.clone(),
                    data: resource.class == Class::Data,
                }
            });
        DestroyPlan {
            version: VERSION,
            document: DOCUMENT.into(),
            platform: target.conventions().name().into(),
            account: plan.account.clone(),
            planned_at: consent.planned_at,
            regions: texts(&target.regions),
            infra_id: target.identity.infra_id().map(str::to_owned),
            name: target.name.clone(),
            domain: target.domain.clone(),
            identifier: target.identity.maps().iter().map(|map| TagMap::clone(map)).collect(),
            access: SavedAccess {
                region: access.region.clone(),
                zone_role: access.zone_role.clone(),
                endpoints: access.endpoints.iter().map(|given| (given.service.clone(), given.url.clone())).collect(),
            },
            section: section.and_then(|section| target.conventions().section_to_save(section)),
            flags: SavedFlags {
                bootstrap_only: target.extent == Extent::Bootstrap,
                keep: texts(&target.keep_kinds),
                keep_tags: texts(&target.keep_tags),
                include: texts(&target.included),
                disable_protection: target.protection == Protection::Lift,
                allow_managed,
            },
            delete: delete.collect(),
            // With the plan's own resources among these, one that a reviewer takes out of `delete` stays.
            existing: plan.items.iter().map(|item| &item.resource.id).chain(&consent.existing).cloned().collect(),
        }
    }

    /// The file says which of these platforms it is for.
    pub fn read(platforms: &[&'static dyn Conventions], path: &Path) -> failure::Result<Metadata> {
        let plan = DestroyPlan::parse(&file::read(path, LARGEST_FILE)?);
        if let Some(left_out) = plan.as_ref().ok().and_then(|plan| LeftOut::named(&plan.platform)) {
            return Err(Failure::bad_input(format!("{}: {}", file::name(path), left_out.sentence())));
        }
        plan.and_then(|plan| plan.checked(platforms)).map_err(|why| {
            Failure::bad_input(format!("{} is not a destroy's plan: {why:.400}", file::name(path)))
                .remedy("`tagsweep destroy --dry-run --out FILE` writes one.")
        })
    }

    fn parse(bytes: &[u8]) -> Result<DestroyPlan, String> {
        let text = file::decode(bytes)?;
        let header: Header = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        match header.version {
            _ if header.document.as_deref() != Some(DOCUMENT) => {
                Err(format!("its field document is not \"{DOCUMENT}\""))
            }
            Some(VERSION) => serde_json::from_str(&text).map_err(|error| error.to_string()),
            Some(version) => Err(format!("it has version {version}, and this tagsweep reads {VERSION}")),
            None => Err("it has no version".into()),
        }
    }

    /// Every value passes the same check as the flag or the field that it came from.
    fn checked(self, platforms: &[&'static dyn Conventions]) -> Result<Metadata, String> {
        let platform = platforms.iter().find(|conventions| conventions.name() == self.platform);
        let conventions = *platform.ok_or_else(|| format!("the platform {} is not supported", self.platform))?;
        if let Some(garbled) = self.existing.iter().find(|id| is_garbled(id)) {
            return Err(format!("\"{garbled}\" {NOT_UTF_8}"));
        }
        let identity = identity::from_tags(conventions, self.identifier, self.infra_id.as_deref())
            .map_err(|why| format!("its identifier {why}"))?;
        let section =
            self.section.map(|saved| checked_section(conventions, &saved, self.infra_id.as_deref())).transpose()?;
        let regions = all(&self.regions, |text| conventions.check_region(text))?;
        let kind = |text: &str| {
            conventions
                .kinds()
                .iter()
                .map(|kind| kind.name)
                .find(|name| *name == text)
                .ok_or("is no kind of resource".to_owned())
        };
        let planned: HashSet<_> = self.delete.into_iter().map(|entry| entry.id).collect();
        let target = Target {
            name: self.name,
            domain: all(self.domain.as_slice(), super::domain)?.pop(),
            extent: if self.flags.bootstrap_only { Extent::Bootstrap } else { Extent::Whole },
            keep_kinds: all(&self.flags.keep, kind)?,
            keep_tags: all(&self.flags.keep_tags, checks::tag)?,
            included: all(&self.flags.include, |text| checks::include_value_on(conventions, text))?,
            protection: if self.flags.disable_protection { Protection::Lift } else { Protection::Respect },
            consent: Some(Consent {
                lists_every_delete: true,
                planned,
                existing: self.existing.into_iter().collect(),
                planned_at: self.planned_at,
            }),
            ..Target::new(identity, regions.iter().map(|region| region.as_str().into()).collect())
        };
        let account = one(&self.account, |text| conventions.check_account(text))?;
        let approval = Some(Approval { account, allow_managed: self.flags.allow_managed });
        Ok(Metadata { target, access: self.access.checked(conventions)?, section, approval })
    }
}

impl SavedAccess {
    fn checked(&self, conventions: &dyn Conventions) -> Result<Access, String> {
        let has_region = conventions.has_regions() || !self.region.is_empty();
        let region = has_region.then(|| one(&self.region, |text| conventions.check_region(text))).transpose()?;
        let mut access = Access::in_region(region.unwrap_or_default());
        access.zone_role = all(self.zone_role.as_slice(), |text| conventions.check_role(text))?.pop();
        for (service, url) in &self.endpoints {
            let endpoint =
                conventions.check_endpoint(service, url).map_err(|why| format!("the URL for {service} {why}"));
            access.endpoints.push(endpoint?);
        }
        Ok(access)
    }
}

fn checked_section(
    conventions: &dyn Conventions,
    saved: &serde_json::Value,
    infra_id: Option<&str>,
) -> Result<Object, String> {
    let section = Object::parse(&saved.to_string()).map_err(|_| "its section is not an object")?;
    conventions.read_section(&section, infra_id)?;
    Ok(section)
}

fn texts(values: &[impl ToString]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}

fn one<T>(text: &str, check: impl Fn(&str) -> Result<T, String>) -> Result<T, String> {
    check(text).map_err(|why| format!("\"{text:.80}\" {why}"))
}

fn all<T>(texts: &[String], check: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    texts.iter().map(|text| one(text, &check)).collect()
}
