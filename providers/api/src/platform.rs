//! A whole platform, as the engine is handed it.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Cloud, Conventions, Problem, json};

/// What the user has said about reaching a platform.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// `--profile`.
    pub profile: Option<String>,
    /// The platform's part of `metadata.json`, when the command was given that file.
    pub section: Option<json::Object>,
}

/// How much a set of permissions allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rights {
    /// Listing, a dry run and the reaper's report.
    ReadOnly,
    /// Deleting and tagging as well.
    Full,
}

/// One kind of cloud: its conventions, and the way to its accounts.
#[async_trait]
pub trait Platform: Send + Sync {
    fn conventions(&self) -> &'static dyn Conventions;

    /// Reads the user's configuration. Makes no call.
    async fn open(&self, settings: &Settings) -> Result<Arc<dyn Cloud>, Problem>;

    /// The permissions that tagsweep needs, as the document with which the platform grants them.
    fn policy(&self, rights: Rights) -> serde_json::Value;

    /// A file of certificates that the user's configuration trusts beside the system's. The webhook trusts it too.
    async fn ca_bundle(&self, _settings: &Settings) -> Option<PathBuf> {
        None
    }
}
