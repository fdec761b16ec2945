//! AWS as the engine is handed it.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tagsweep_api::{Cloud, Conventions, Platform, Problem, Rights, Settings};

use crate::conventions::AwsConventions;
use crate::{Aws, permissions, session};

/// The AWS platform. By default it is reached with the user's configuration.
#[derive(Default)]
pub struct AwsPlatform {
    stand_in: Option<Arc<Aws>>,
}

impl AwsPlatform {
    /// Reached through this cloud, such as a simulated one, whatever the user's configuration says.
    pub fn through(cloud: Arc<Aws>) -> AwsPlatform {
        AwsPlatform { stand_in: Some(cloud) }
    }
}

#[async_trait]
impl Platform for AwsPlatform {
    fn conventions(&self) -> &'static dyn Conventions {
        &AwsConventions
    }

    async fn open(&self, settings: &Settings) -> Result<Arc<dyn Cloud>, Problem> {
        match &self.stand_in {
            Some(cloud) => Ok(cloud.clone()),
            None => Ok(Arc::new(Aws::from_environment(settings.profile.clone()).await?)),
        }
    }

    fn policy(&self, rights: Rights) -> serde_json::Value {
        permissions::policy(rights != Rights::Full)
    }

    async fn ca_bundle(&self, settings: &Settings) -> Option<PathBuf> {
        session::ca_bundle(settings.profile.clone()).await
    }
}
