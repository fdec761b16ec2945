//! The one path of every call to a vCenter.

mod connection;
mod fault;
mod properties;
mod reply;
mod request;
mod session;
mod tasks;
pub mod xml;

use std::sync::Arc;

pub use connection::Connection;
pub use fault::{Category, Fault, GIVE_LOGIN, Result, unless_gone};
use futures::future::join;
use http::Method;
pub use properties::{Object, Wanted};
pub use request::{Request, Service};
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use tasks::{Attempt, Task};
use tokio::sync::OnceCell;

use self::connection::Authority;
use self::request::{Authentication, Payload};
use self::session::{Protocol, Session};
use self::tasks::Tasks;
use self::xml::{Element, ObjectRef};

/// The objects through which the core service is reached.
pub struct Managers {
    pub root_folder: ObjectRef,
    pub property_collector: ObjectRef,
    pub views: ObjectRef,
    pub custom_fields: ObjectRef,
    /// Only `doctor` needs it.
    pub authorization: Option<ObjectRef>,
}

/// The calls that are made to one vCenter.
pub struct Client {
    pub managers: Managers,
    connection: Arc<Connection>,
    soap: Session,
    rest: Session,
    vsan_version: OnceCell<String>,
    tasks: Tasks,
}

impl Client {
    /// Asks the vCenter what it is, which takes no login.
    pub async fn new(connection: Connection) -> Result<Client> {
        let request =
            Request::core("RetrieveServiceContent", &ObjectRef::new("ServiceInstance", "ServiceInstance"), []);
        let response = connection.send(&request, Authority::Fixed(Authentication::None)).await?.xml;
        if response.text_at("returnval/about/apiType") == "HostAgent" {
            let message = format!("{} is an ESXi host; name the vCenter that manages it", connection.name());
            return Err(Fault::new(Category::Refused, "", message));
        }
        let manager = |name: &str| {
            let found = response.at("returnval").and_then(|content| content.at(name));
            found.map(Element::as_ref_to_object).ok_or_else(|| Fault::incomplete(request.action, name))
        };
        let connection = Arc::new(connection);
        Ok(Client {
            managers: Managers {
                root_folder: manager("rootFolder")?,
                property_collector: manager("propertyCollector")?,
                views: manager("viewManager")?,
                custom_fields: manager("customFieldsManager")?,
                authorization: manager("authorizationManager").ok(),
            },
            soap: Session::new(connection.clone(), Protocol::Soap { session_manager: manager("sessionManager")? }),
            rest: Session::new(connection.clone(), Protocol::Rest),
            connection,
            vsan_version: OnceCell::new(),
            tasks: Tasks::default(),
        })
    }

    pub fn name(&self) -> &str {
        self.connection.name()
    }

    pub fn user(&self) -> &str {
        &self.connection.login.user
    }

    /// Proves the password with one login. REST's follows when it is needed, so a wrong password is tried once.
    pub async fn log_in(&self) -> Result {
        self.soap.key().await.map(drop)
    }

    pub async fn log_out(&self) {
        join(self.soap.close(), self.rest.close()).await;
    }

    /// Calls a SOAP method, and gives its response.
    pub async fn call(&self, request: &Request) -> Result<Element> {
        Ok(self.connection.send(request, Authority::Session(&self.soap)).await?.xml)
    }

    /// Makes a call to the REST API, and gives its `value`.
    pub async fn rest<T: DeserializeOwned>(
        &self,
        action: &'static str,
        method: Method,
        path: String,
        body: Option<Value>,
    ) -> Result<T> {
        let request = Request::rest(action, method, path, body);
        let reply = self.connection.send(&request, Authority::Session(&self.rest)).await?;
        serde_json::from_value(reply.json).map_err(|_| Fault::incomplete(action, "value of the usual form"))
    }

    /// CNS, in the version that the vCenter says it speaks.
    pub async fn volume_service(&self) -> Result<Service> {
        let read = || async {
            let payload = Payload::File { path: "/sdk/vsanServiceVersions.xml" };
            let request = Request { action: "read the version of CNS", payload, is_sent_once: false };
            let file = self.connection.send(&request, Authority::Fixed(Authentication::None)).await?.xml;
            let vsan = file.all("namespace").find(|namespace| namespace.text_at("name") == "urn:vsan");
            vsan.map(|vsan| vsan.text_at("version").to_owned()).ok_or(Fault::incomplete(request.action, "version"))
        };
        Ok(Service::Volumes(self.vsan_version.get_or_try_init(read).await?.clone()))
    }
}
