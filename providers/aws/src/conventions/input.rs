//! The forms of AWS's regions, accounts and roles, and the `aws` part of `metadata.json`.

use std::ops::RangeInclusive;

use serde_json::{Value, json};
use tagsweep_api::conventions::{Field, FieldSource, InputConventions, OWNED, Recovered, Section};
use tagsweep_api::json::Object;
use tagsweep_api::text::{self, is_placeholder};
use tagsweep_api::{Access, Endpoint};

use super::AwsConventions;
use super::tags::{CLUSTER_API, CLUSTER_UUID, KUBERNETES};

impl InputConventions for AwsConventions {
    fn name(&self) -> &'static str {
        "aws"
    }

    fn check_region(&self, text: &str) -> Result<String, String> {
        let text = text.trim();
        if is_region(text) {
            Ok(text.to_owned())
        } else if is_placeholder(text) {
            Err("is a variable or placeholder that was never filled in".into())
        } else {
            Err("is not a region's name, such as us-east-1".into())
        }
    }

    /// Also takes the form in which the console shows it, `1234-5678-9012`.
    fn check_account(&self, text: &str) -> Result<String, String> {
        let digits = text.trim().replace('-', "");
        if is_number(&digits, 12..=12) { Ok(digits) } else { Err("is not an account's id, which has 12 digits".into()) }
    }

    fn check_role(&self, text: &str) -> Result<String, String> {
        let arn = text.trim();
        match arn.splitn(6, ':').collect::<Vec<_>>()[..] {
            ["arn", _, "iam", "", account, name]
                if self.check_account(account).is_ok() && name.starts_with("role/") =>
            {
                Ok(arn.to_owned())
            }
            _ => Err("is not a role's ARN, such as arn:aws:iam::123456789012:role/NAME".into()),
        }
    }

    fn role_is_in(&self, role: &str, account: &str) -> bool {
        role.contains(&format!("::{account}:"))
    }

    fn read_section(&self, aws: &Object, _infra_id: Option<&str>) -> Result<Section, String> {
        let region = aws.checked("region", |text| self.check_region(text))?;
        let mut access = Access::in_region(region.ok_or("the field aws.region is missing or empty")?);
        let identifier = aws.tag_maps("identifier")?.ok_or("the field aws.identifier is missing")?;
        let domain = aws.checked("clusterDomain", text::domain)?;
        access.zone_role = aws.checked("hostedZoneRole", |text| self.check_role(text))?;
        for entry in aws.objects("serviceEndpoints")?.unwrap_or_default() {
            access.endpoints.push(endpoint(&entry)?);
        }
        Ok(Section::new(access, identifier, domain))
    }

    fn write_section(&self, cluster: Recovered<'_>) -> Value {
        let owned = |prefix: &str| json!({format!("{prefix}{}", cluster.infra_id): OWNED});
        let mut identifier = vec![owned(KUBERNETES)];
        identifier.extend(cluster.uuid.map(|uuid| json!({CLUSTER_UUID: uuid})));
        identifier.push(owned(CLUSTER_API));

        let mut section = json!({"region": cluster.region, "identifier": identifier});
        if let Some(domain) = cluster.domain {
            section["clusterDomain"] = json!(domain);
        }
        section
    }

    fn check_endpoint(&self, service: &str, url: &str) -> Result<Endpoint, String> {
        usable_endpoint(service, url)
    }

    fn section_fields(&self) -> &'static [Field] {
        use FieldSource::{Domain, Identifier, NotRecovered, Region};
        &[
            Field { name: "region", source: Region },
            Field { name: "identifier", source: Identifier },
            Field { name: "clusterDomain", source: Domain },
            Field { name: "hostedZoneRole", source: NotRecovered("add it if the private zone is in another account") },
            Field { name: "serviceEndpoints", source: NotRecovered("add them if the install used any") },
        ]
    }
}

/// Two to four words and a number, joined by dashes.
fn is_region(text: &str) -> bool {
    let Some((words, number)) = text.rsplit_once('-') else { return false };
    let words: Vec<_> = words.split('-').collect();
    let is_word = |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    (2..=4).contains(&words.len()) && words.iter().all(is_word) && is_number(number, 1..=2)
}

fn is_number(text: &str, digits: RangeInclusive<usize>) -> bool {
    digits.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The URL is shown in logs and reports, so it may hold no user, password or query.
fn endpoint(entry: &Object) -> Result<Endpoint, String> {
    let field = |name| entry.text(name)?.ok_or_else(|| format!("the field aws.serviceEndpoints.{name} is missing"));
    let (service, url) = (field("name")?, field("url")?);
    usable_endpoint(&service, &url).map_err(|why| format!("aws.serviceEndpoints.url for {service:.80} {why}"))
}

fn usable_endpoint(service: &str, url: &str) -> Result<Endpoint, String> {
    // The installer takes a URL without a scheme.
    let url = if url.contains("://") { url.to_owned() } else { format!("https://{url}") };
    let is_usable = url::Url::parse(&url).is_ok_and(|parsed| {
        ["http", "https"].contains(&parsed.scheme())
            && parsed.username().is_empty()
            && parsed.password().is_none()
            && parsed.query().is_none()
    });
    if !is_usable || is_placeholder(&url) {
        return Err("must be an http or https URL, with no user or query".into());
    }
    Ok(Endpoint { service: service.to_owned(), url })
}
