//! Turns an HTTP request of any AWS protocol into a service, an action and parameters.

mod json;
mod reply;
mod routes;
mod xml;

use std::collections::BTreeMap;

use bytes::Bytes;

pub(crate) use json::without_nulls;
pub(crate) use reply::{Outcome, Reply, encode, unknown_action};
pub(crate) use xml::{Xml, elements, text_of, xml};

use crate::aws::world::{Key, Place};
pub(crate) use crate::common::Failure;

/// The AWS service that a call is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Service {
    Ec2,
    AutoScaling,
    Elb,
    ElbV2,
    Efs,
    S3,
    Iam,
    Route53,
    Sts,
    Tagging,
    CloudFront,
    Sqs,
    EventBridge,
    SecretsManager,
    Ssm,
    Logs,
    Kms,
    Rds,
    Eks,
    CloudTrail,
    Pricing,
    /// A service that is not simulated.
    Unknown,
}

impl Service {
    /// Whether each call is a POST of a JSON object, with its action in a header.
    pub(crate) fn is_json_rpc(self) -> bool {
        use Service::*;
        matches!(self, Tagging | Sqs | EventBridge | SecretsManager | Ssm | Logs | Kms | CloudTrail | Pricing)
    }
}

/// A request in the same form for every protocol.
pub struct Request {
    pub service: Service,
    pub action: String,
    /// The region of the signature.
    pub region: String,
    pub host: String,
    /// Empty when the request is not signed.
    pub access_key: String,
    /// The form or the JSON object, the query string and the labels of the path.
    pub params: BTreeMap<String, String>,
    pub body: Bytes,
    /// The caller's account in the signing region, once the gate has found it.
    pub place: Place,
}

impl Request {
    pub fn parse(request: &http::Request<Bytes>) -> Self {
        let header = |name: &str| request.headers().get(name).and_then(|value| value.to_str().ok());
        let credential = header("authorization").and_then(|value| value.split("Credential=").nth(1));
        let scope: Vec<&str> = credential.unwrap_or_default().split('/').collect();
        let (access_key, region, signing_name) = match scope[..] {
            [key, _date, region, name, ..] => (key, region, name),
            _ => ("", crate::aws::REGION, "sts"),
        };
        let mut params = BTreeMap::new();
        for (name, value) in form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()) {
            // EFS sends a list by repeating the name.
            let count = params.keys().filter(|other: &&String| other.starts_with("tagKeys.")).count();
            let name = if name == "tagKeys" { format!("tagKeys.{}", count + 1) } else { name.into_owned() };
            params.insert(name, value.into_owned());
        }
        if header("content-type").is_some_and(|value| value.contains("x-www-form-urlencoded")) {
            params.extend(form_urlencoded::parse(request.body()).into_owned());
        }
        params.extend(header("x-amz-expected-bucket-owner").map(|owner| ("ExpectedOwner".into(), owner.into())));
        params.extend(header("if-match").map(|version| ("IfMatch".into(), version.into())));
        let service = match signing_name {
            "ec2" => Service::Ec2,
            "autoscaling" => Service::AutoScaling,
            "elasticloadbalancing" if params.get("Version").is_some_and(|it| it == "2012-06-01") => Service::Elb,
            "elasticloadbalancing" => Service::ElbV2,
            "elasticfilesystem" => Service::Efs,
            "s3" => Service::S3,
            "iam" => Service::Iam,
            "route53" => Service::Route53,
            "sts" => Service::Sts,
            "tagging" => Service::Tagging,
            "cloudfront" => Service::CloudFront,
            "sqs" => Service::Sqs,
            "events" => Service::EventBridge,
            "secretsmanager" => Service::SecretsManager,
            "ssm" => Service::Ssm,
            "logs" => Service::Logs,
            "kms" => Service::Kms,
            "rds" => Service::Rds,
            "cloudtrail" => Service::CloudTrail,
            "pricing" => Service::Pricing,
            "eks" => Service::Eks,
            _ => Service::Unknown,
        };
        if service.is_json_rpc() {
            params.extend(json::parameters(request.body()));
        }
        let (method, path) = (request.method().as_str(), request.uri().path());
        let action = routes::action(service, method, path, &mut params)
            .or_else(|| header("x-amz-target")?.rsplit('.').next())
            .or_else(|| params.get("Action").map(String::as_str))
            .map_or_else(|| format!("{method} {}", request.uri()), String::from);
        let body = request.body().clone();
        let host = request.uri().host().or(header("host")).unwrap_or_default().into();
        Self { service, action, region: region.into(), host, access_key: access_key.into(), params, body, place: 0 }
    }

    pub fn is_write(&self) -> bool {
        !["Describe", "List", "Get", "Lookup", "Assume", "Simulate"].iter().any(|verb| self.action.starts_with(verb))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn required(&self, name: &str) -> Outcome<&str> {
        self.get(name).ok_or_else(|| missing(name))
    }

    /// The values of `prefix.1`, `prefix.2` and so on.
    pub fn list(&self, prefix: &str) -> Vec<&str> {
        (1..).map_while(|index| self.params.get(&format!("{prefix}.{index}")).map(String::as_str)).collect()
    }

    /// A list that must name between one and `most` things.
    pub fn batch(&self, prefix: &str, most: usize) -> Outcome<Vec<&str>> {
        checked_batch(self.list(prefix), prefix, most)
    }

    /// The prefixes `prefix.1`, `prefix.2` and so on of a list of structures.
    pub fn structures(&self, prefix: &str) -> Vec<String> {
        let is_present = |item: &String| {
            let start = format!("{item}.");
            self.params.range(start.clone()..).next().is_some_and(|(name, _)| name.starts_with(&start))
        };
        (1..).map(|index| format!("{prefix}.{index}")).take_while(is_present).collect()
    }

    pub fn member(&self, structure: &str, name: &str) -> Option<&str> {
        self.params.get(&format!("{structure}.{name}")).map(String::as_str)
    }

    /// A list of tags, which must not be empty.
    pub fn tags(&self, prefix: &str) -> Outcome<Vec<(&str, Option<&str>)>> {
        let tag = |item: &String| (self.member(item, "Key").unwrap_or_default(), self.member(item, "Value"));
        checked_batch(self.structures(prefix).iter().map(tag).collect(), prefix, 50)
    }

    /// Tags that are sent as one JSON object, which must not be empty.
    pub fn tag_map(&self, name: &str) -> Outcome<Vec<(&str, Option<&str>)>> {
        let prefix = format!("{name}.");
        let tags = self.params.iter().filter_map(|(name, value)| Some((name.strip_prefix(&prefix)?, Some(&**value))));
        checked_batch(tags.collect(), name, 50)
    }

    /// Whether a boolean parameter is given and true.
    pub fn is_set(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    /// The page size that was asked for, which must be at most `most`.
    pub fn size(&self, name: &str, default: usize, most: usize) -> Outcome<usize> {
        let Some(text) = self.get(name) else {
            return Ok(default);
        };
        let invalid = || Failure::violation("ValidationError", format!("{name} must be 1 to {most}, not {text}"));
        text.parse().ok().filter(|size| (1..=most).contains(size)).ok_or_else(invalid)
    }

    /// Where the page starts, from the token in the parameter `name`.
    pub fn start(&self, name: &str) -> Outcome<Key> {
        parse_token(self.get(name))
    }

    pub fn xml(&self) -> Outcome<roxmltree::Document<'_>> {
        let document = str::from_utf8(&self.body).ok().and_then(|text| roxmltree::Document::parse(text).ok());
        document.ok_or_else(|| Failure::new("MalformedXML", "The XML you provided was not well-formed"))
    }

    /// How many elements of that name the body has, without the cost of parsing it.
    pub fn count(&self, element: &str) -> usize {
        String::from_utf8_lossy(&self.body).matches(&format!("<{element}>")).count()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

fn missing(name: &str) -> Failure {
    Failure::violation("MissingParameter", format!("The request must contain the parameter {name}"))
}

pub(crate) fn checked_batch<T>(items: Vec<T>, name: &str, most: usize) -> Outcome<Vec<T>> {
    match items.len() {
        0 => Err(missing(name)),
        count if count > most => Err(Failure::violation("ValidationError", format!("{name}: {count} exceeds {most}"))),
        _ => Ok(items),
    }
}

pub(crate) fn parse_token(token: Option<&str>) -> Outcome<Key> {
    token.map_or(Ok(0), str::parse).map_err(|_| Failure::violation("InvalidNextToken", "The token is not valid"))
}

/// Takes one page, and the item that the next page starts with.
pub(crate) fn page<T>(mut items: impl Iterator<Item = T>, size: usize) -> (Vec<T>, Option<T>) {
    (items.by_ref().take(size).collect(), items.next())
}
