//! Reads a reply. Only a vCenter's own words can say "gone" or "denied": a proxy's 404 or 403 must not.

use bytes::Bytes;
use http::Response;
use http::header::SET_COOKIE;
use secrecy::SecretString;
use serde_json::Value;

use super::fault::{Category, Fault, Result};
use super::request::{Payload, Reply, Request, SESSION_COOKIE};
use super::xml::Element;

pub fn read(request: &Request, reply: &Response<Bytes>) -> Result<Reply> {
    match request.payload {
        Payload::Soap { .. } => read_soap(request, reply),
        Payload::Rest { .. } => read_rest(request, reply),
        Payload::File { .. } => {
            let root = Element::parse(reply.body()).filter(|root| reply.status().is_success() && root.name != "html");
            Ok(Reply { xml: root.ok_or_else(|| not_a_vcenters(request, reply))?, ..Reply::default() })
        }
    }
}

fn read_soap(request: &Request, reply: &Response<Bytes>) -> Result<Reply> {
    let parts = Element::parse(reply.body()).map(|envelope| envelope.children).unwrap_or_default();
    let content = parts.into_iter().find(|part| part.name == "Body").and_then(|body| body.children.into_iter().next());
    let content = content.ok_or_else(|| not_a_vcenters(request, reply))?;
    if content.name == "Fault" {
        let message = content.text_at("faultstring");
        return Err(match content.at("detail").and_then(|detail| detail.children.first()) {
            Some(detail) => Fault::of_detail(request.action, detail, message),
            None => request.fault(Category::Refused, message),
        });
    }
    if let Some(fault) = ended_session_within(request, &content) {
        return Err(fault);
    }
    Ok(Reply { xml: content, cookie: session_cookie(reply), ..Reply::default() })
}

/// The property collector answers a session that has ended with a 200, in which every property is missing.
fn ended_session_within(request: &Request, response: &Element) -> Option<Fault> {
    let missing = response.at("returnval")?.all("objects").flat_map(|object| object.all("missingSet"));
    let mut faults = missing.filter_map(|it| it.at("fault")).map(|fault| Fault::of_localized(request.action, fault));
    faults.find(|fault| fault.category == Category::SessionEnded)
}

/// Its value, with the quotes that it may have.
fn session_cookie(reply: &Response<Bytes>) -> Option<SecretString> {
    let cookies = reply.headers().get_all(SET_COOKIE).iter().filter_map(|header| header.to_str().ok());
    let mut pairs = cookies.filter_map(|cookie| cookie.split(';').next()?.split_once('='));
    pairs.find(|(name, _)| name.trim() == SESSION_COOKIE).map(|(_, value)| value.into())
}

fn read_rest(request: &Request, reply: &Response<Bytes>) -> Result<Reply> {
    let body: Option<Value> = serde_json::from_slice(reply.body()).ok();
    let status = reply.status().as_u16();
    let is_a_web_page = reply.body().trim_ascii_start().starts_with(b"<");
    let category = match status {
        200..300 if body.is_some() || reply.body().trim_ascii().is_empty() => {
            let json = body.and_then(|mut body| body.get_mut("value").map(Value::take)).unwrap_or_default();
            return Ok(Reply { json, ..Reply::default() });
        }
        401 if !is_a_web_page => Category::SessionEnded,
        403 if !is_a_web_page => Category::Denied,
        404 if !is_a_web_page => Category::NotFound,
        400 if !is_a_web_page => Category::Refused,
        _ => return Err(not_a_vcenters(request, reply)),
    };
    let own_words = body.as_ref().and_then(|body| body["value"]["messages"][0]["default_message"].as_str());
    let words = own_words.or(reply.status().canonical_reason()).unwrap_or_default();
    Err(request.fault(category, format!("{status}: {words}")))
}

fn not_a_vcenters(request: &Request, reply: &Response<Bytes>) -> Fault {
    match reply.status().as_u16() {
        200..300 => request.fault(Category::Transient, "the reply was cut short, or is not a vCenter's"),
        429 => request.fault(Category::Throttled, "429: too many requests"),
        status @ 500.. => request.fault(Category::Transient, format!("the service is unavailable ({status})")),
        status => request.fault(Category::Unreachable, format!("the answer, with status {status}, is not a vCenter's")),
    }
}

#[cfg(test)]
mod tests {
    use http::Method;

    use super::super::xml::ObjectRef;
    use super::*;

    fn category(request: &Request, status: u16, body: &str) -> Option<Category> {
        let reply = Response::builder().status(status).body(Bytes::from(body.to_owned())).unwrap();
        read(request, &reply).err().map(|fault| fault.category)
    }

    #[test]
    fn a_session_that_has_ended_is_not_an_empty_answer() {
        let request = Request::core("RetrievePropertiesEx", &ObjectRef::default(), []);
        let body = r#"<Envelope xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><Body><Response><returnval><objects>
            <missingSet><path>name</path><fault><fault i:type="NotAuthenticated"/></fault></missingSet>
            </objects></returnval></Response></Body></Envelope>"#;
        assert_eq!(category(&request, 200, body), Some(Category::SessionEnded));
        assert_eq!(category(&request, 200, &body.replace("NotAuthenticated", "NoPermission")), None);
        assert_eq!(category(&request, 200, &body[..200]), Some(Category::Transient));
    }

    #[test]
    fn a_proxys_page_means_neither_gone_nor_denied_nor_done() {
        let request = Request::rest("delete a tag", Method::DELETE, String::new(), None);
        assert_eq!(category(&request, 404, r#"{"type": "not_found"}"#), Some(Category::NotFound));
        assert_eq!(category(&request, 200, ""), None);
        for (status, expected) in
            [(404, Category::Unreachable), (403, Category::Unreachable), (200, Category::Transient)]
        {
            assert_eq!(category(&request, status, "<html>Sign in</html>"), Some(expected));
        }
    }
}
