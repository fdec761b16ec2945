//! One request to any of a vCenter's services: how it is written, and how its reply is read.

use base64::Engine;
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE};
use http::{HeaderValue, Method};
use secrecy::{ExposeSecret, SecretString};

use super::fault::{Category, Fault, Result};
use super::xml::{Element, ObjectRef, group, value};
use crate::login::Login;

pub const SESSION_COOKIE: &str = "vmware_soap_session";
/// The version of the core API whose types the provider knows.
const CORE_ACTION: &str = "urn:vim25/7.0.3.0";
const POLICIES_ACTION: &str = "urn:pbm/2.0";
const ENVELOPE: &str = concat!(
    r#"<?xml version="1.0" encoding="UTF-8"?><e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" "#,
    r#"xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xsd="http://www.w3.org/2001/XMLSchema">"#
);

/// One of a vCenter's SOAP services. They share a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Service {
    Core,
    /// Cloud Native Storage (CNS), in this version of the vSAN API.
    Volumes(String),
    /// The core service, asked in that version. Only so does it give the result of a task of CNS.
    VolumeTasks(String),
    /// Policy Based Management (PBM).
    Policies,
}

/// What is sent.
pub enum Payload {
    Soap {
        service: Service,
        arguments: Vec<Element>,
    },
    /// `path` follows `/rest/com/vmware/cis/`.
    Rest {
        method: Method,
        path: String,
        body: Option<serde_json::Value>,
    },
    /// A small XML file, which needs no session.
    File {
        path: &'static str,
    },
}

/// A request, without its session. It may hold a password, so nothing but its action and target is ever shown.
pub struct Request {
    /// A SOAP method's name, or a few words.
    pub action: &'static str,
    pub payload: Payload,
    /// Whether a server error ends the call, which would otherwise be repeated.
    pub is_sent_once: bool,
}

/// How a request shows who sends it.
#[derive(Clone, Copy)]
pub enum Authentication<'a> {
    None,
    Session(&'a SecretString),
    Password(&'a Login),
}

/// A successful reply.
#[derive(Default)]
pub struct Reply {
    /// A SOAP reply's response, or a file's root.
    pub xml: Element,
    /// A REST reply's `value`.
    pub json: serde_json::Value,
    /// The session that a SOAP login has opened.
    pub cookie: Option<SecretString>,
}

impl Request {
    pub fn soap(
        service: Service,
        method: &'static str,
        object: &ObjectRef,
        arguments: impl IntoIterator<Item = Element>,
    ) -> Request {
        let arguments = [object.as_element("_this")].into_iter().chain(arguments).collect();
        Request { action: method, payload: Payload::Soap { service, arguments }, is_sent_once: false }
    }

    pub fn core(method: &'static str, object: &ObjectRef, arguments: impl IntoIterator<Item = Element>) -> Request {
        Request::soap(Service::Core, method, object, arguments)
    }

    pub fn rest(action: &'static str, method: Method, path: String, body: Option<serde_json::Value>) -> Request {
        Request { action, payload: Payload::Rest { method, path, body }, is_sent_once: false }
    }

    pub fn is_rest(&self) -> bool {
        matches!(self.payload, Payload::Rest { .. })
    }

    /// What it is sent to, for the log.
    pub fn target(&self) -> &str {
        match &self.payload {
            Payload::Soap { arguments, .. } => &arguments[0].text,
            Payload::Rest { path, .. } => path,
            Payload::File { path } => path,
        }
    }

    pub fn fault(&self, category: Category, message: impl Into<String>) -> Fault {
        Fault::new(category, self.action, message)
    }

    pub fn to_http(&self, origin: &str, authentication: Authentication<'_>) -> Result<http::Request<Bytes>> {
        let head = http::Request::builder();
        let built = match &self.payload {
            Payload::File { path } => head.uri(format!("{origin}{path}")).body(Bytes::new()),
            Payload::Soap { service, arguments } => {
                soap_to_http(origin, service, self.action, arguments, authentication)
            }
            Payload::Rest { method, path, body } => {
                let head = head.method(method).uri(format!("{origin}/rest/com/vmware/cis/{path}"));
                let head = match authentication {
                    Authentication::None => head,
                    Authentication::Session(key) => {
                        head.header("vmware-api-session-id", secret_header(key.expose_secret()))
                    }
                    Authentication::Password(Login { user, password, .. }) => {
                        let pair = format!("{user}:{}", password.expose_secret());
                        let encoded = base64::engine::general_purpose::STANDARD.encode(pair);
                        head.header(AUTHORIZATION, secret_header(&format!("Basic {encoded}")))
                    }
                };
                let body = body.as_ref().map(|body| body.to_string()).unwrap_or_default();
                head.header(CONTENT_TYPE, "application/json").body(body.into())
            }
        };
        built.map_err(|_| self.fault(Category::Refused, "the request cannot be written in HTTP"))
    }
}

fn soap_to_http(
    origin: &str,
    service: &Service,
    method: &str,
    arguments: &[Element],
    authentication: Authentication<'_>,
) -> http::Result<http::Request<Bytes>> {
    let (path, namespace, action) = match service {
        Service::Core => ("/sdk", "urn:vim25", CORE_ACTION.to_owned()),
        Service::Volumes(version) => ("/vsanHealth", "urn:vsan", format!("urn:vsan/{version}")),
        Service::VolumeTasks(version) => ("/sdk", "urn:vim25", format!("urn:vsan/{version}")),
        Service::Policies => ("/pbm", "urn:pbm", POLICIES_ACTION.to_owned()),
    };
    let mut head = http::Request::post(format!("{origin}{path}"))
        .header(CONTENT_TYPE, "text/xml; charset=utf-8")
        .header("SOAPAction", action);
    let mut header = String::new();
    if let Authentication::Session(cookie) = authentication {
        head = head.header(COOKIE, secret_header(&format!("{SESSION_COOKIE}={}", cookie.expose_secret())));
        if *service == Service::Policies {
            let unquoted = cookie.expose_secret().trim_matches('"');
            header = group("e:Header", [value("vcSessionCookie", unquoted)]).to_string();
        }
    }
    let arguments: String = arguments.iter().map(Element::to_string).collect();
    let body = format!(r#"<e:Body><{method} xmlns="{namespace}">{arguments}</{method}></e:Body>"#);
    head.body(format!("{ENVELOPE}{header}{body}</e:Envelope>").into())
}

/// A session key that is no header's value gives an empty one, which the vCenter refuses.
fn secret_header(text: &str) -> HeaderValue {
    let mut header = HeaderValue::from_str(text).unwrap_or(HeaderValue::from_static(""));
    header.set_sensitive(true);
    header
}
