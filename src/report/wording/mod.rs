//! Puts the model's reasons, blockers, warnings and refusals into words. No other part of the program does.
//!
//! Every noun that differs between platforms comes from the platform's conventions.

mod aborts;
mod assessments;
mod blockers;
mod commands;
mod costs;
mod events;
mod look_alikes;
mod reasons;
mod reprieves;
mod usage;
mod warnings;

use tagsweep_api::conventions::{Nouns, OwnTag, Tag, TagMap};
use tagsweep_api::{Conventions, Resource, Scope};

pub use assessments::outcome_title;
pub use blockers::cause_name;

use crate::model::{Extent, FailedListing, Identity, REGIONS, Region, Target};
use crate::words::{a, plural, some_of};

/// The ending of most remedies.
const RUN_AGAIN: &str = "then run this command again.";

/// The wording for one platform. What it returns may hold users' text, which is escaped where it is shown.
#[derive(Clone, Copy)]
pub struct Words {
    pub conventions: &'static dyn Conventions,
    pub nouns: Nouns,
}

impl Words {
    pub fn new(conventions: &'static dyn Conventions) -> Words {
        Words { conventions, nouns: conventions.nouns() }
    }

    /// The words for a run as a whole. Over several platforms, the nouns are neutral ones.
    pub fn common_to(platforms: &[Words]) -> Option<Words> {
        let first = *platforms.first()?;
        let is_one_platform = platforms.iter().all(|other| other.conventions.name() == first.conventions.name());
        Some(if is_one_platform { first } else { Words { nouns: Nouns::default(), ..first } })
    }

    /// What people call the kind with this name.
    pub fn kind(&self, name: &str) -> String {
        self.conventions.kind_title(name)
    }

    /// Its kind, its id and its name.
    pub fn resource(&self, resource: &Resource) -> String {
        format!("{} {}", self.kind(resource.kind.name), self.conventions.display_name(resource))
    }

    /// Its infra ID or, with none, its tags.
    pub fn cluster(&self, identity: &Identity) -> String {
        match identity.infra_id() {
            Some(id) => id.to_owned(),
            None => identity.maps().iter().map(|map| tags(map)).collect::<Vec<_>>().join(" or "),
        }
    }

    /// What a destroy is to delete.
    pub fn target(&self, target: &Target) -> String {
        let cluster = self.cluster(&target.identity);
        match target.extent {
            Extent::Whole => cluster,
            Extent::Bootstrap => format!("the bootstrap node of {cluster}"),
            Extent::StaleTags => format!("the stale {} of {cluster}", plural(self.nouns.tag)),
        }
    }

    pub fn account(&self, id: &str) -> String {
        format!("{} {id}", self.nouns.account)
    }

    /// An account, and the regions of it that were searched.
    pub fn searched(&self, account: &str, regions: &[Region]) -> String {
        if !self.conventions.has_regions() {
            return self.account(account);
        }
        let regions = if regions.len() > 3 { format!("{} regions", regions.len()) } else { regions.join(", ") };
        format!("{} ({regions})", self.account(account))
    }

    /// What is searched when no region is named.
    pub fn everywhere(&self) -> String {
        if self.conventions.has_regions() {
            "every enabled region".into()
        } else {
            format!("the {}", self.nouns.account)
        }
    }

    /// What a tag says of a resource, to follow "it is".
    fn tagged(&self, tag: &Tag) -> String {
        self.conventions.meaning_of_tag(&tag.key, &tag.value).unwrap_or_else(|| format!("{} {tag}", self.nouns.tagged))
    }

    /// A scope's name, as JSON gives it.
    pub fn scope_name<'a>(&self, scope: &'a Scope) -> &'a str {
        match scope {
            Scope::Region(region) | Scope::Presence(region) => region,
            Scope::Zones => "DNS",
            Scope::Identity => self.nouns.global,
        }
    }

    /// The scope in which a listing failed.
    fn scope(&self, failure: &FailedListing) -> String {
        match &failure.scope {
            _ if failure.gap.what == REGIONS => "the other regions".into(),
            _ if !self.conventions.has_regions() => self.listed(std::slice::from_ref(failure)),
            Scope::Identity => format!("the {} resources", self.nouns.global),
            scope => self.scope_name(scope).to_owned(),
        }
    }

    /// What failed listings of one kind were to show, and where.
    fn listed(&self, failures: &[FailedListing]) -> String {
        let first = &failures[0];
        if let Some(zone) = &first.zone {
            return format!("the records of the {} {zone}", self.nouns.zone);
        }
        let is_a_kind = self.conventions.kinds().iter().any(|kind| kind.name == first.gap.what);
        let what = if is_a_kind { plural(&self.kind(first.gap.what)) } else { first.gap.what.to_owned() };
        if failures.iter().all(FailedListing::is_global) {
            // A global kind is listed in one place only.
            return if is_a_kind || !self.conventions.has_regions() {
                what
            } else {
                format!("{what} for {}", self.scope(first))
            };
        }
        let places: Vec<_> = failures.iter().map(|failure| self.scope(failure)).collect();
        format!("{what} in {}", some_of(&places, 3))
    }

    fn could_not_list(&self, failures: &[FailedListing]) -> String {
        format!("could not list {}: {}", self.listed(failures), failures[0].problem())
    }

    /// Why a cluster that has no machine here is not taken for dead.
    pub fn may_run_in_other_account(&self) -> String {
        let Nouns { account, container, zone, .. } = self.nouns;
        format!(
            "it has only a {zone} or firewall rules here, for {} that is not its own, and may run in another {account}",
            a(container)
        )
    }

    pub fn own_key(&self, tag: OwnTag) -> String {
        self.conventions.own_key(tag)
    }

    /// The command that removes a `ccoctl` set. `None` on a platform that has no such sets.
    pub fn set_removal(&self, name: &str, region: &str) -> Option<String> {
        let Tag { key, value } = self.conventions.set_mark(name)?;
        let (key, platform) = (commands::for_shell(&key), self.platform_flag());
        Some(format!("tagsweep destroy --tag {key}={value} --region {region}{platform}"))
    }
}

fn tags(map: &TagMap) -> String {
    map.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" and ")
}
