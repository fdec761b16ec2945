//! Google Cloud as the engine is handed it.

use std::sync::Arc;

use async_trait::async_trait;
use tagsweep_api::conventions::InputConventions;
use tagsweep_api::{Access, Cause, Cloud, Conventions, Platform, Problem, Provider, Rights, Settings};
use tagsweep_kit::http::{Network, Transport};
use tagsweep_kit::retry::ConnectionLimit;

use crate::api::{Client, Credentials, Hosts};
use crate::conventions::{GcpConventions, Install};
use crate::permissions;
use crate::project::Project;

/// Sends every call to this URL, such as a simulator's.
const ENDPOINT_VARIABLE: &str = "TAGSWEEP_GCP_ENDPOINT";
const PROJECT_VARIABLES: [&str; 3] = ["GOOGLE_CLOUD_PROJECT", "GOOGLE_PROJECT", "CLOUDSDK_CORE_PROJECT"];
/// It only stands in for the region of a cluster that has nothing regional left.
const DEFAULT_REGION: &str = "us-central1";

/// The GCP platform. By default it is reached over the network, with the user's credentials.
#[derive(Default)]
pub struct GcpPlatform {
    stand_in: Option<Arc<dyn Transport>>,
}

impl GcpPlatform {
    /// Reached through this transport, such as a simulator, with a dummy token. The environment is ignored.
    pub fn through(transport: Arc<dyn Transport>) -> GcpPlatform {
        GcpPlatform { stand_in: Some(transport) }
    }
}

#[async_trait]
impl Platform for GcpPlatform {
    fn conventions(&self) -> &'static dyn Conventions {
        &GcpConventions
    }

    async fn open(&self, settings: &Settings) -> Result<Arc<dyn Cloud>, Problem> {
        let install = settings.section.as_ref().map(Install::read).transpose();
        let install = install.map_err(|why| Problem::new(Cause::Other, why))?;
        let endpoint = install.as_ref().and_then(|install| install.private_endpoint.clone());
        let hosts = endpoint.map_or(Hosts::Public, Hosts::PrivateEndpoint);
        if let Some(transport) = self.stand_in.clone() {
            let connections = ConnectionLimit::default();
            let credentials = Credentials::of_token("test").map(Arc::new).map_err(|fault| fault.problem());
            return Ok(Arc::new(Gcp { transport, hosts, connections, credentials, install, default_project: None }));
        }
        Ok(Arc::new(Gcp {
            transport: Arc::new(Network::new().map_err(|why| Problem::new(Cause::Other, why))?),
            hosts: variable(ENDPOINT_VARIABLE).map(checked_endpoint).transpose()?.unwrap_or(hosts),
            connections: ConnectionLimit::of_process(),
            credentials: Credentials::from_environment().await.map(Arc::new).map_err(|fault| fault.problem()),
            install,
            default_project: PROJECT_VARIABLES.into_iter().find_map(variable),
        }))
    }

    fn policy(&self, rights: Rights) -> serde_json::Value {
        permissions::custom_role(rights)
    }
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

fn checked_endpoint(text: String) -> Result<Hosts, Problem> {
    let is_plain =
        |url: &url::Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.path() == "/";
    match url::Url::parse(&text).ok().filter(is_plain) {
        Some(url) => Ok(Hosts::One(url.origin().ascii_serialization())),
        None => Err(Problem::new(Cause::Other, format!("{ENDPOINT_VARIABLE} is not a URL such as http://HOST:PORT"))),
    }
}

/// Google Cloud, with the credentials of whoever runs the program.
struct Gcp {
    transport: Arc<dyn Transport>,
    hosts: Hosts,
    connections: ConnectionLimit,
    /// A failure is told for each project, so that it does not stop a reap's accounts on other platforms.
    credentials: Result<Arc<Credentials>, Problem>,
    /// What `metadata.json` says, if there is one.
    install: Option<Install>,
    /// The one that the environment names.
    default_project: Option<String>,
}

impl Gcp {
    /// The file's project wins over a named one, so that the guard on accounts sees the difference.
    async fn project(&self, named: Option<&str>, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        let credentials = self.credentials.clone()?;
        credentials.headers().await.map_err(|fault| fault.problem())?;
        let in_file = self.install.as_ref().map(|install| install.project.as_str());
        let chosen = in_file.or(named).or(self.default_project.as_deref()).or(credentials.project());
        let chosen = chosen.ok_or_else(|| {
            Problem::new(Cause::Other, "no project is named, and the credentials belong to none")
                .with_remedy("Pass --project ID, or set GOOGLE_CLOUD_PROJECT.")
        })?;
        let id = GcpConventions.check_account(chosen).map_err(|why| {
            Problem::new(Cause::Other, format!("the default project, \"{chosen:.80}\", {why}"))
                .with_remedy("Pass --project ID.")
        })?;
        let (transport, hosts, connections) = (self.transport.clone(), self.hosts.clone(), self.connections.clone());
        let client = Client::new(credentials, transport, hosts, connections, access.rate_share);
        Ok(Arc::new(Project::new(id, client, self.install.clone())))
    }
}

#[async_trait]
impl Cloud for Gcp {
    fn default_region(&self) -> String {
        DEFAULT_REGION.into()
    }

    /// Google is not called yet: a project that does not exist fails its first listing.
    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.project(None, access).await
    }

    async fn connect_to(&self, account: &str, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.project(Some(account), access).await
    }
}
