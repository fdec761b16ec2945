//! What people type and store for a platform: regions, accounts, roles, and its part of `metadata.json`.
//!
//! A check's error is a predicate, written to follow the name of the field or flag: "is not a region's name".

use std::sync::Arc;

use super::TagMap;
use crate::{Access, Resource, json};

/// What a platform's part of `metadata.json` says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section {
    /// Its region is the cluster's.
    pub access: Access,
    /// A resource is the cluster's if it has all the tags of any one map.
    pub identifier: Vec<TagMap>,
    pub domain: Option<String>,
}

impl Section {
    pub fn new(access: Access, identifier: Vec<TagMap>, domain: Option<String>) -> Section {
        Section { access, identifier, domain }
    }
}

/// What `recover` has found out, for the platform to write as its part of `metadata.json`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Recovered<'a> {
    pub infra_id: &'a str,
    pub account: &'a str,
    pub region: &'a str,
    pub uuid: Option<&'a str>,
    pub domain: Option<&'a str>,
    /// What the cluster owns or shares.
    pub resources: &'a [Arc<Resource>],
    /// The nearest public zone above its domain, unless several have that name.
    pub base_zone: Option<&'a Resource>,
}

impl<'a> Recovered<'a> {
    pub fn new(infra_id: &'a str, account: &'a str, region: &'a str) -> Recovered<'a> {
        Recovered { infra_id, account, region, uuid: None, domain: None, resources: &[], base_zone: None }
    }
}

/// One field of a platform's part of `metadata.json`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name within the part.
    pub name: &'static str,
    pub source: FieldSource,
}

/// Where `recover` gets a field from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldSource {
    Account,
    Region,
    Identifier,
    Domain,
    /// The cluster's resources tell it, in the way that the text says.
    Resources(&'static str),
    /// Nothing in an account tells it. The text says when to add it by hand.
    NotRecovered(&'static str),
}

/// The forms of a platform's input.
pub trait InputConventions {
    /// The platform's name, which is also that of its part of `metadata.json`.
    fn name(&self) -> &'static str;

    /// Checks the form of a region's name only, since clouds open new regions all the time.
    fn check_region(&self, text: &str) -> Result<String, String>;

    /// Returns the id as [`Provider::account`](crate::Provider::account) gives it.
    fn check_account(&self, text: &str) -> Result<String, String>;

    /// Whether a text that another platform has refused was probably meant as one of this platform's accounts.
    fn looks_like_account(&self, text: &str) -> bool {
        self.check_account(text).is_ok()
    }

    /// Whether the account is chosen by the platform's part of `metadata.json`, and not by the credentials.
    fn file_names_account(&self) -> bool {
        false
    }

    /// Checks a role to assume.
    fn check_role(&self, _text: &str) -> Result<String, String> {
        Err(format!("cannot be used, since {} has no roles to assume", self.name()))
    }

    /// Whether a role that has passed `check_role` belongs to this account.
    fn role_is_in(&self, _role: &str, _account: &str) -> bool {
        true
    }

    /// Reads the platform's part. `infra_id` is the file's `infraID`. The error is a whole clause that names the field.
    fn read_section(&self, section: &json::Object, infra_id: Option<&str>) -> Result<Section, String>;

    /// Writes the platform's part, so that `read_section` reads it.
    fn write_section(&self, cluster: Recovered<'_>) -> serde_json::Value;

    /// What a saved plan must hold of the platform's part, beside the `Access`. It must have no secret, and
    /// `read_section` must read it.
    fn section_to_save(&self, _section: &json::Object) -> Option<serde_json::Value> {
        None
    }

    /// Checks an endpoint that a saved plan gives, as `read_section` checks those of `metadata.json`.
    fn check_endpoint(&self, _service: &str, _url: &str) -> Result<crate::Endpoint, String> {
        Err("is an endpoint, and this platform takes none".into())
    }

    /// The fields of the platform's part, in the order in which `recover` explains them.
    fn section_fields(&self) -> &'static [Field] {
        &[]
    }
}
