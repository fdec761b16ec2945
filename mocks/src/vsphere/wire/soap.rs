//! The pieces of SOAP replies: typed values, references and faults.

use crate::common::{Failure, Xml, xml};

impl Xml {
    /// An element with an `xsi:type`.
    pub(in crate::vsphere) fn typed(self, name: &str, schema_type: &str, inner: Xml) -> Self {
        self.node_with(name, ("xsi:type", schema_type), inner)
    }

    /// An element that names a managed object.
    pub(in crate::vsphere) fn reference(self, name: &str, object_type: &str, id: &str) -> Self {
        self.node_with(name, ("type", object_type), Xml::escaped(id))
    }

    /// A fault with its message, as a task or a result holds it.
    pub(in crate::vsphere) fn fault(self, name: &str, fault: &Failure) -> Self {
        self.node(name, xml![].typed("fault", fault.code, details(fault)).text("localizedMessage", sentence(fault)))
    }
}

/// A reference where any type of value may stand, so that it needs both kinds of type.
pub fn typed_reference(name: &str, object_type: &str, id: &str) -> Xml {
    Xml(format!(r#"<{name} type="{object_type}" xsi:type="ManagedObjectReference">{id}</{name}>"#))
}

/// The failure's message names the object, and becomes a field of the fault.
pub fn object_not_found(object_type: &str, id: &str) -> Failure {
    Failure::new("ManagedObjectNotFound", format!("{object_type}:{id}"))
}

/// The failure's message is the privilege, and becomes a field of the fault.
pub fn no_permission(privilege: &str) -> Failure {
    Failure::new("NoPermission", privilege).status(403)
}

pub fn not_authenticated() -> Failure {
    Failure::new("NotAuthenticated", "The session is not authenticated.").status(401)
}

pub fn invalid_request(message: impl Into<String>) -> Failure {
    Failure::violation("InvalidRequest", message)
}

fn details(fault: &Failure) -> Xml {
    match fault.code {
        "NoPermission" => xml![].reference("object", "Folder", "group-d1").text("privilegeId", &fault.message),
        "ManagedObjectNotFound" => {
            let (object_type, id) = fault.message.split_once(':').unwrap_or_default();
            xml![].reference("obj", object_type, id)
        }
        _ => xml![],
    }
}

pub fn sentence(fault: &Failure) -> String {
    match fault.code {
        "NoPermission" => "Permission to perform this operation was denied.".into(),
        "ManagedObjectNotFound" => {
            format!("The object 'vim.{}' has already been deleted or has not been completely created", fault.message)
        }
        _ => fault.message.clone(),
    }
}

pub fn response(method: &str, namespace: &str, content: Xml) -> String {
    envelope(xml![].node_with(&format!("{method}Response"), ("xmlns", namespace), content))
}

pub fn fault_response(fault: &Failure) -> String {
    let (code, details) = (fault.code, details(fault).0);
    let detail = Xml(format!(r#"<{code}Fault xmlns="urn:vim25" xsi:type="{code}">{details}</{code}Fault>"#));
    let content = xml!["faultcode" => "ServerFaultCode", "faultstring" => sentence(fault)].node("detail", detail);
    envelope(xml![].node("soapenv:Fault", content))
}

fn envelope(Xml(body): Xml) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/"
 xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<soapenv:Body>{body}</soapenv:Body>
</soapenv:Envelope>"#
    )
}
