//! Reads HTTP requests, and writes replies as SOAP or JSON.

mod element;
pub mod schema;
pub mod soap;

use bytes::Bytes;
pub use element::Element;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::common::{Failure, Wire, Xml};
use crate::vsphere::{SECOND_VCENTER, VCENTER, World};

/// The version that CNS offers, and wants in its `SOAPAction`.
pub const CNS_VERSION: &str = "vSAN 7.0U3";
/// The action of the GET that tells that version.
pub const VERSIONS_ACTION: &str = "vsanServiceVersions";
const COOKIE: &str = "vmware_soap_session";
const XML: &str = "text/xml; charset=utf-8";

/// The APIs of a vCenter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Core,
    Cns,
    Pbm,
    /// The REST API, which also answers for unknown paths.
    Tags,
}

impl Service {
    pub(super) fn namespace(self) -> &'static str {
        match self {
            Service::Core | Service::Tags => "urn:vim25",
            Service::Cns => "urn:vsan",
            Service::Pbm => "urn:pbm",
        }
    }
}

/// A request to any of the services. What it lacks is empty.
pub struct Request {
    pub vcenter: &'static str,
    pub service: Service,
    pub action: String,
    /// The session's key, from where this service looks for it.
    pub session_key: String,
    pub soap_action: String,
    pub content_type: String,
    /// The element of the SOAP method.
    pub method: Element,
    pub authorization: String,
    /// The ID in a REST path.
    pub id: String,
    pub json: Value,
}

impl Request {
    pub fn speaks_cns(&self) -> bool {
        self.soap_action.strip_prefix("urn:vsan/") == Some(CNS_VERSION)
    }
}

/// The content of a successful reply.
pub enum Reply {
    Soap(Xml),
    /// The same, with the key of a new session for the cookie.
    LoggedIn(Xml, String),
    Document(Xml),
    Json(Value),
    Empty,
}

impl Wire for World {
    fn decode(http: &http::Request<Bytes>) -> Request {
        let header = |name| http.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let host = http.uri().host().or(header("host").split(':').next()).unwrap_or_default();
        let mut request = Request {
            vcenter: if host.eq_ignore_ascii_case(SECOND_VCENTER) { SECOND_VCENTER } else { VCENTER },
            service: Service::Tags,
            action: String::new(),
            session_key: session_cookie(header("cookie")).unwrap_or_default().into(),
            soap_action: header("soapaction").trim_matches('"').into(),
            content_type: header("content-type").into(),
            method: Element::default(),
            authorization: header("authorization").into(),
            id: String::new(),
            json: Value::Null,
        };
        match (http.method().as_str(), http.uri().path()) {
            ("POST", "/sdk") => read_soap(&mut request, Service::Core, http.body()),
            ("POST", "/vsanHealth") => read_soap(&mut request, Service::Cns, http.body()),
            ("POST", "/pbm" | "/pbm/sdk") => read_soap(&mut request, Service::Pbm, http.body()),
            ("GET", "/sdk/vsanServiceVersions.xml") => {
                (request.service, request.action) = (Service::Cns, VERSIONS_ACTION.into());
            }
            _ => {
                request.session_key = header("vmware-api-session-id").into();
                read_rest(&mut request, http);
            }
        }
        request
    }

    fn encode(request: &Request, outcome: Result<Reply, Failure>) -> http::Response<String> {
        let head =
            |status: u16, content_type| http::Response::builder().status(status).header("content-type", content_type);
        let soap = |content| soap::response(&request.action, request.service.namespace(), content);
        let reply = match outcome {
            Ok(Reply::Soap(content)) => head(200, XML).body(soap(content)),
            Ok(Reply::LoggedIn(content, key)) => {
                let cookie = format!(r#"{COOKIE}="{key}"; Path=/; HttpOnly; Secure;"#);
                head(200, XML).header("set-cookie", cookie).body(soap(content))
            }
            Ok(Reply::Document(content)) => head(200, XML).body(content.0),
            Ok(Reply::Json(value)) => head(200, "application/json").body(json!({"value": value}).to_string()),
            Ok(Reply::Empty) => http::Response::builder().body(String::new()),
            // These come from the proxy in front of the services.
            Err(failure) if matches!(failure.status, 429 | 502..) => {
                head(failure.status, "text/plain").body(failure.message)
            }
            Err(failure) if request.service == Service::Tags => {
                head(failure.status, "application/json").body(rest_error(&failure))
            }
            Err(failure) => head(500, XML).body(soap::fault_response(&failure)),
        };
        reply.expect("the status and headers are valid")
    }
}

/// The key in the session's cookie, which must have its quotes.
fn session_cookie(cookies: &str) -> Option<&str> {
    let value = cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix(COOKIE))?;
    value.strip_prefix("=\"")?.strip_suffix('"')
}

fn read_soap(request: &mut Request, service: Service, body: &[u8]) {
    let text = String::from_utf8_lossy(body);
    let envelope = roxmltree::Document::parse(&text).map(|it| Element::of(it.root_element())).unwrap_or_default();
    if service == Service::Pbm {
        request.session_key = envelope.text("Header/vcSessionCookie").into();
    }
    let body = envelope.children.into_iter().find(|it| it.name == "Body");
    request.method = body.and_then(|body| body.children.into_iter().next()).unwrap_or_default();
    request.action = request.method.name.clone();
    request.service = service;
}

fn read_rest(request: &mut Request, http: &http::Request<Bytes>) {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let (path, query) = (decoded(http.uri().path()), decoded(http.uri().query().unwrap_or_default()));
    let (collection, id) = path.split_once("/id:").unwrap_or((&path, ""));
    let collection = collection.strip_prefix("/rest/com/vmware/cis/").unwrap_or_default();
    let verb = query.strip_prefix("~action=").unwrap_or(&query);
    let action = match (http.method().as_str(), collection, !id.is_empty(), verb) {
        ("POST", "session", false, "") => "session.create",
        ("DELETE", "session", false, "") => "session.delete",
        ("GET", "tagging/category", false, "") => "category.list",
        ("GET", "tagging/category", true, "") => "category.get",
        ("DELETE", "tagging/category", true, "") => "category.delete",
        ("GET", "tagging/tag", false, "") => "tag.list",
        ("GET", "tagging/tag", true, "") => "tag.get",
        ("PATCH", "tagging/tag", true, "") => "tag.update",
        ("DELETE", "tagging/tag", true, "") => "tag.delete",
        ("POST", "tagging/tag", true, "list-tags-for-category") => "tag.list-tags-for-category",
        (
            "POST",
            "tagging/tag-association",
            false,
            "list-attached-objects-on-tags" | "list-attached-tags-on-objects",
        ) => &format!("tag-association.{verb}"),
        (method, ..) => &format!("{method} {path}"),
    };
    request.action = action.into();
    request.id = id.into();
    request.json = serde_json::from_slice(http.body()).unwrap_or_default();
}

fn rest_error(failure: &Failure) -> String {
    let name = match failure.status {
        400 => "invalid_argument",
        401 => "unauthenticated",
        403 => "unauthorized",
        404 => "not_found",
        _ => "error",
    };
    let message = json!({"args": [], "default_message": soap::sentence(failure), "id": format!("vapi.{name}")});
    json!({"type": format!("com.vmware.vapi.std.errors.{name}"), "value": {"messages": [message]}}).to_string()
}
