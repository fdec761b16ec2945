//! Azure as the engine is handed it.

use std::sync::Arc;

use async_trait::async_trait;
use tagsweep_api::conventions::InputConventions;
use tagsweep_api::{Access, Cause, Cloud, Conventions, Platform, Problem, Provider, Rights, Settings};
use tagsweep_kit::http::Transport;
use tagsweep_kit::retry::ConnectionLimit;

use crate::api::{Category, Client, Environment, Fault, Service};
use crate::conventions::{AzureConventions, Install};
use crate::credentials::{Credentials, Source, variable};
use crate::subscription::Subscription;
use crate::{permissions, routing, tenant};

/// Names the cloud where no `metadata.json` does.
const CLOUD_VARIABLE: &str = "AZURE_ENVIRONMENT";

/// The Azure platform. By default it is reached over the network, with the user's credentials.
#[derive(Default)]
pub struct AzurePlatform {
    stand_in: Option<Arc<dyn Transport>>,
}

impl AzurePlatform {
    /// Reached through this transport, such as a simulator, with a dummy secret. The environment is ignored.
    pub fn through(transport: Arc<dyn Transport>) -> AzurePlatform {
        AzurePlatform { stand_in: Some(transport) }
    }
}

#[async_trait]
impl Platform for AzurePlatform {
    fn conventions(&self) -> &'static dyn Conventions {
        &AzureConventions
    }

    async fn open(&self, settings: &Settings) -> Result<Arc<dyn Cloud>, Problem> {
        let install = settings.section.as_ref().map(Install::read).transpose().map_err(bad_setting)?;
        let in_file = install.map(|install| install.environment);
        if let Some(transport) = self.stand_in.clone() {
            let connections = ConnectionLimit::default();
            return Ok(Arc::new(Azure { transport, connections, source: Ok(Source::dummy()), environment: in_file }));
        }
        let named = variable(CLOUD_VARIABLE).filter(|_| in_file.is_none()).map(|name| Environment::named(&name));
        let named = named.transpose().map_err(|why| bad_setting(format!("{CLOUD_VARIABLE} {why}")))?;
        let transport = routing::from_environment().map_err(bad_setting)?;
        let (source, connections) = (Source::from_environment().await, ConnectionLimit::of_process());
        Ok(Arc::new(Azure { transport, connections, source, environment: in_file.or(named) }))
    }

    fn policy(&self, rights: Rights) -> serde_json::Value {
        permissions::custom_role(rights)
    }
}

fn bad_setting(message: String) -> Problem {
    Problem::new(Cause::Other, message)
}

/// Azure, with the credentials of whoever runs the program.
struct Azure {
    transport: Arc<dyn Transport>,
    connections: ConnectionLimit,
    /// A failure is told for each subscription, so that it does not stop a reap's accounts on other platforms.
    source: Result<Source, String>,
    /// If nothing names the cloud, the region tells it.
    environment: Option<Environment>,
}

impl Azure {
    async fn subscription(&self, named: Option<&str>, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        let unusable = |why| Fault::new(Category::NoCredentials, why).problem();
        let environment = self.environment.unwrap_or(Environment::of_region(&access.region));
        let credentials = Credentials::new(self.source.clone().map_err(unusable)?, environment, self.transport.clone());
        credentials.token(Service::ResourceManager).await.map_err(|fault| fault.problem())?;
        let (transport, connections) = (self.transport.clone(), self.connections.clone());
        let client = Client::new(environment, credentials, transport, connections, access.rate_share);
        let id = match named {
            Some(id) => id.to_owned(),
            None => default_subscription(&client).await?,
        };
        Ok(Arc::new(Subscription::new(id, client)))
    }
}

/// The one that goes with the credentials, or else the only one that they can see.
async fn default_subscription(client: &Client) -> Result<String, Problem> {
    let unclear = |message: String| bad_setting(message).with_remedy("Pass --subscription ID.");
    if let Some(own) = client.credentials.subscription().await {
        let malformed = |why| unclear(format!("the credentials' subscription, \"{own:.40}\", {why}"));
        return AzureConventions.check_account(&own).map_err(malformed);
    }
    match &tenant::subscriptions(client).await.map_err(|fault| fault.problem())?[..] {
        [only] => Ok(only.clone()),
        all => Err(unclear(format!("no subscription is named, and the credentials can see {}", all.len()))),
    }
}

#[async_trait]
impl Cloud for Azure {
    fn default_region(&self) -> String {
        self.environment.unwrap_or(Environment::Public).usual_region().into()
    }

    /// A subscription that does not exist fails its first listing.
    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.subscription(None, access).await
    }

    async fn connect_to(&self, account: &str, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.subscription(Some(account), access).await
    }
}
