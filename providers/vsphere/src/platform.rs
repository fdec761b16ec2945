//! vSphere as the engine is handed it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::future::join_all;
use tagsweep_api::{Access, Cause, Cloud, Conventions, Platform, Problem, Provider, Rights, Settings};
use tagsweep_kit::http::{Network, Transport};
use tagsweep_kit::retry::ConnectionLimit;

use crate::api::{Client, Connection, GIVE_LOGIN};
use crate::conventions::{VCENTER_SEPARATOR, VsphereConventions};
use crate::login::{Login, NamedVCenter, URL_VARIABLE};
use crate::permissions;
use crate::provider::VCenters;

/// Files of further certificates to trust, separated as in `PATH`.
const CA_VARIABLE: &str = "GOVC_TLS_CA_CERTS";

/// The vSphere platform. By default it is reached over the network, with the user's environment.
#[derive(Default)]
pub struct VspherePlatform {
    stand_in: Option<(Arc<dyn Transport>, HashMap<String, String>)>,
}

impl VspherePlatform {
    /// Reached through this transport, such as a simulator, and with these variables in place of the environment.
    pub fn through(transport: Arc<dyn Transport>, variables: HashMap<String, String>) -> VspherePlatform {
        VspherePlatform { stand_in: Some((transport, variables)) }
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value =
            self.stand_in.as_ref().map_or_else(|| std::env::var(name).ok(), |(_, given)| given.get(name).cloned());
        value.filter(|value| !value.is_empty())
    }

    fn transport(&self) -> Result<Arc<dyn Transport>, Problem> {
        if let Some((transport, _)) = &self.stand_in {
            return Ok(transport.clone());
        }
        let files: Vec<PathBuf> = self.variable(CA_VARIABLE).iter().flat_map(std::env::split_paths).collect();
        let network =
            Network::trusting(&files).map_err(|why| Problem::new(Cause::Other, format!("{CA_VARIABLE}: {why}")))?;
        Ok(Arc::new(network))
    }

    /// The file's vCenters or, with no file, the environment's. A file that has its passwords needs no variable.
    fn logins(&self, settings: &Settings) -> Result<Vec<Login>, String> {
        let in_environment = NamedVCenter::in_environment(&|name| self.variable(name));
        let Some(section) = &settings.section else {
            let named = in_environment?.ok_or(format!("{URL_VARIABLE} is not set, so no vCenter is named"))?;
            return Ok(vec![named.into_login()?]);
        };
        let in_file = NamedVCenter::in_section(section)?;
        let fallback = if in_file.iter().all(NamedVCenter::has_password) { None } else { in_environment? };
        in_file.into_iter().map(|named| named.or(fallback.as_ref()).into_login()).collect()
    }
}

#[async_trait]
impl Platform for VspherePlatform {
    fn conventions(&self) -> &'static dyn Conventions {
        &VsphereConventions
    }

    async fn open(&self, settings: &Settings) -> Result<Arc<dyn Cloud>, Problem> {
        let remedy =
            if settings.section.is_some() { GIVE_LOGIN } else { "Set GOVC_URL, GOVC_USERNAME and GOVC_PASSWORD." };
        let logins = self.logins(settings).map_err(|why| Problem::new(Cause::Credentials, why).with_remedy(remedy));
        let setup = logins.and_then(|logins| Ok((logins, self.transport()?)));
        let connections =
            if self.stand_in.is_some() { ConnectionLimit::default() } else { ConnectionLimit::of_process() };
        Ok(Arc::new(Vsphere { setup, connections, reached: Mutex::default(), logged_in: tokio::sync::OnceCell::new() }))
    }

    fn policy(&self, rights: Rights) -> serde_json::Value {
        permissions::role(rights)
    }
}

/// The vCenters of one command. It logs in to each once, however often it is asked to connect.
struct Vsphere {
    /// A failure is told on connecting, so that it does not stop a reap's accounts on other platforms.
    setup: Result<(Vec<Login>, Arc<dyn Transport>), Problem>,
    connections: ConnectionLimit,
    /// Those that may have a session to close.
    reached: Mutex<Vec<Arc<Client>>>,
    logged_in: tokio::sync::OnceCell<Result<(), Problem>>,
}

impl Vsphere {
    fn reached(&self) -> Vec<Arc<Client>> {
        self.reached.lock().expect("no holder panics").clone()
    }

    /// One after another, since linked vCenters share their accounts, and count failed logins together.
    async fn log_in(&self, access: &Access) -> Result<(), Problem> {
        let (logins, transport) = self.setup.clone()?;
        for login in logins {
            let connection = Connection::new(login, transport.clone(), self.connections.clone(), access.rate_share);
            let client = Arc::new(Client::new(connection).await.map_err(|fault| fault.problem())?);
            self.reached.lock().expect("no holder panics").push(client.clone());
            client.log_in().await.map_err(|fault| fault.problem())?;
        }
        Ok(())
    }

    /// The account is all the vCenters together, and any one of them names it too.
    async fn vcenters(&self, named: Option<&str>, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.logged_in.get_or_init(|| self.log_in(access)).await.clone()?;
        let clients = self.reached();
        let names: Vec<_> = clients.iter().map(|client| client.name()).collect();
        let account = named.filter(|named| names.contains(named)).map_or(names.join(VCENTER_SEPARATOR), String::from);
        Ok(Arc::new(VCenters::new(account, clients)))
    }
}

#[async_trait]
impl Cloud for Vsphere {
    fn default_region(&self) -> String {
        String::new()
    }

    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.vcenters(None, access).await
    }

    async fn connect_to(&self, account: &str, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.vcenters(Some(account), access).await
    }

    async fn close(&self) {
        join_all(self.reached().iter().map(|client| client.log_out())).await;
    }
}
