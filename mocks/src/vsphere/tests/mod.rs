//! The simulator's own rules, checked through its wire protocols.

mod reads;
mod writes;

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde_json::Value;

use crate::common::Xml;
use crate::vsphere::accounts::INFRA_ID;
use crate::vsphere::wire::Element;
use crate::vsphere::{Cluster, ClusterSpec, Sim, USER, VCENTER, password};

/// A service's path, namespace and `SOAPAction`.
type Endpoint = [&'static str; 3];

const CORE: Endpoint = ["/sdk", "urn:vim25", "urn:vim25/7.0.3.0"];
const CNS: Endpoint = ["/vsanHealth", "urn:vsan", "urn:vsan/vSAN 7.0U3"];
const CNS_TASKS: Endpoint = ["/sdk", "urn:vim25", CNS[2]];
const PBM: Endpoint = ["/pbm", "urn:pbm", "urn:pbm/2.0"];
const COLLECTOR: (&str, &str) = ("PropertyCollector", "propertyCollector");
const VOLUMES: (&str, &str) = ("CnsVolumeManager", "cns-volume-manager");

/// A client that is logged in to both APIs of a vCenter.
struct Client {
    sim: Sim,
    host: &'static str,
    cookie: String,
    rest_key: String,
}

async fn small(spec: ClusterSpec) -> (Client, Cluster) {
    let sim = Sim::new(1.0);
    let cluster = sim.add_cluster(&spec);
    (Client::log_in(&sim, VCENTER).await, cluster)
}

fn spec() -> ClusterSpec {
    ClusterSpec::small(INFRA_ID)
}

/// The last part of an audit's ID, which is the one that the APIs use.
fn short(id: &str) -> &str {
    id.rsplit('/').next().unwrap()
}

/// The name of the fault in a reply, or the empty string.
fn fault_in(element: &Element) -> String {
    match element.name.as_str() {
        "fault" if !element.schema_type.is_empty() => element.schema_type.clone(),
        "detail" => element.children[0].schema_type.clone(),
        _ => element.children.iter().map(fault_in).collect(),
    }
}

impl Client {
    async fn log_in(sim: &Sim, host: &'static str) -> Self {
        let mut client = Self { sim: sim.clone(), host, cookie: String::new(), rest_key: String::new() };
        let credentials = Xml::default().text("userName", USER).text("password", password(host));
        client.soap(CORE, "Login", ("SessionManager", "SessionManager"), &credentials.0).await;
        client.cookie = sim.with(|world| world.session_keys().pop().unwrap());
        client.rest_key = client.rest("POST", "session", Value::Null).await.1.as_str().unwrap().into();
        client
    }

    async fn soap(
        &self,
        [path, namespace, action]: Endpoint,
        method: &str,
        (kind, id): (&str, &str),
        arguments: &str,
    ) -> Element {
        let Self { host, cookie, .. } = self;
        let body = format!(
            r#"<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"
            xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
            <e:Header><vcSessionCookie>{cookie}</vcSessionCookie></e:Header>
            <e:Body><{method} xmlns="{namespace}"><_this type="{kind}">{id}</_this>{arguments}</{method}></e:Body>
            </e:Envelope>"#
        );
        let request = http::Request::post(format!("https://{host}{path}"))
            .header("content-type", "text/xml; charset=utf-8")
            .header("soapaction", action)
            .header("cookie", format!("vmware_soap_session=\"{cookie}\""));
        let reply = self.sim.handle(request.body(Bytes::from(body)).unwrap()).await;
        let mut envelope = Element::of(roxmltree::Document::parse(reply.body()).unwrap().root_element());
        envelope.children.remove(0).children.remove(0)
    }

    async fn rest(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let credentials = BASE64_STANDARD.encode(format!("{USER}:{}", password(self.host)));
        let request = http::Request::builder()
            .method(method)
            .uri(format!("https://{}/rest/com/vmware/cis/{path}", self.host))
            .header("authorization", format!("Basic {credentials}"))
            .header("vmware-api-session-id", &self.rest_key);
        let reply = self.sim.handle(request.body(Bytes::from(body.to_string())).unwrap()).await;
        (reply.status().as_u16(), serde_json::from_str::<Value>(reply.body()).unwrap_or_default()["value"].take())
    }

    async fn read(&self, endpoint: Endpoint, (kind, id): (&str, &str), path: &str) -> Element {
        let arguments = format!(
            r#"<specSet><propSet><type>{kind}</type><pathSet>{path}</pathSet></propSet>
            <objectSet><obj type="{kind}">{id}</obj></objectSet></specSet><options/>"#
        );
        self.soap(endpoint, "RetrievePropertiesEx", COLLECTOR, &arguments).await
    }

    /// Runs a task to its end, and gives the name of any fault.
    async fn task(&self, endpoint: Endpoint, method: &str, this: (&str, &str), arguments: &str) -> String {
        let started = self.soap(endpoint, method, this, arguments).await;
        if started.name == "Fault" {
            return fault_in(&started);
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
        fault_in(
            &self.read(if endpoint == CNS { CNS_TASKS } else { CORE }, started.reference("returnval"), "info").await,
        )
    }

    async fn on_vm(&self, method: &str, vm: &str, arguments: &str) -> String {
        self.task(CORE, method, ("VirtualMachine", short(vm)), arguments).await
    }

    async fn destroy_vm(&self, vm: &str) {
        self.on_vm("PowerOffVM_Task", vm, "").await;
        assert_eq!(self.on_vm("Destroy_Task", vm, "").await, "");
    }

    async fn delete_volume(&self, volume: &str) -> String {
        let arguments = format!("<volumeIds><id>{}</id></volumeIds><deleteDisk>true</deleteDisk>", short(volume));
        self.task(CNS, "CnsDeleteVolume", VOLUMES, &arguments).await
    }

    async fn delete_policy(&self, policy: &str) -> String {
        let arguments = format!("<profileId><uniqueId>{}</uniqueId></profileId>", short(policy));
        fault_in(&self.soap(PBM, "PbmDelete", ("PbmProfileProfileManager", "ProfileManager"), &arguments).await)
    }
}
