//! Decides where each service's requests go.

use std::sync::Arc;

use aws_config::SdkConfig;
use aws_types::service_config::ServiceConfigKey;
use tagsweep_api::{Access, Cause, Endpoint, Problem};
use tagsweep_kit::retry::EndpointHealth;

use super::redacted::Redacted;
use super::{Service, ServiceEndpoint};

/// The endpoints that the metadata file and the configuration name.
pub struct Endpoints {
    config: Redacted<SdkConfig>,
    /// From `aws.serviceEndpoints`. They are the cluster's, so other regions do not use them. A URL may hold a
    /// password.
    given: Redacted<Vec<Endpoint>>,
    home: String,
}

/// The names under which `openshift-install` accepts an endpoint for a service, best first.
fn names(service: Service) -> Vec<&'static str> {
    match service {
        Service::ElbV2 => vec![service.id(), Service::Elb.id(), service.prefix()],
        Service::Tagging => vec![service.id(), "tagging"],
        _ => vec![service.id(), service.prefix()],
    }
}

impl Endpoints {
    pub fn new(config: &SdkConfig, access: &Access) -> Endpoints {
        Endpoints {
            config: Redacted::new(config.clone()),
            given: Redacted::new(access.endpoints.clone()),
            home: access.region.clone(),
        }
    }

    /// The metadata file's endpoint, else the one configured for the service, else the one for all services.
    pub fn url(&self, service: Service, region: &str) -> Option<String> {
        let applies = region == self.home || matches!(service, Service::Iam | Service::Route53 | Service::CloudFront);
        let given = names(service).into_iter().find_map(|name| self.given.iter().find(|given| given.service == name));
        let key = ServiceConfigKey::builder().service_id(service.id()).env("AWS_ENDPOINT_URL").profile("endpoint_url");
        given
            .filter(|_| applies)
            .map(|given| given.url.clone())
            .or_else(|| self.config.service_config()?.load_config(key.build().ok()?))
            .or_else(|| self.config.endpoint_url().map(str::to_owned))
    }

    /// Refuses a URL that the SDK could not use. The error never quotes it, since it may hold a password.
    pub fn check(&self) -> Result<(), Problem> {
        let is_usable = |url: &str| {
            let has_host = url::Url::parse(url).is_ok_and(|url| ["http", "https"].contains(&url.scheme()));
            has_host && url.parse::<http::Uri>().is_ok_and(|uri| uri.query().is_none())
        };
        let is_broken = |service: &&Service| self.url(**service, &self.home).is_some_and(|url| !is_usable(&url));
        // Every command starts with STS, so a URL for all services is reported as that service's.
        let Some(service) = [Service::Sts].iter().chain(Service::ALL).find(is_broken) else { return Ok(()) };
        Err(Problem::new(Cause::Other, format!("the endpoint for {} is not an http or https URL", service.id()))
            .with_remedy("Correct AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_<SERVICE> or the profile's endpoint_url."))
    }
}

/// `url` is the configured endpoint, or `None` for AWS's own.
pub fn service_endpoint(service: Service, region: &Arc<str>, url: Option<String>) -> ServiceEndpoint {
    let description = match url {
        // The origin leaves out any password.
        Some(url) => {
            url::Url::parse(&url).map_or("the configured endpoint".into(), |u| u.origin().ascii_serialization())
        }
        None => format!("{} in {region}", service.id()),
    };
    ServiceEndpoint { service, region: region.clone(), description, health: EndpointHealth::default() }
}

/// The region that a named STS endpoint wants signatures for, which need not be the cluster's.
pub fn signing_region(url: Option<&str>) -> Option<String> {
    let url = url::Url::parse(url?).ok()?;
    match url.host_str()?.split('.').collect::<Vec<_>>()[..] {
        ["sts", "amazonaws", "com"] => Some("us-east-1".into()),
        ["sts" | "sts-fips", region, "amazonaws", ..] => Some(region.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::signing_region;

    #[test]
    fn sts_is_signed_for_the_region_of_its_host() {
        for (url, region) in [
            ("https://sts.amazonaws.com", Some("us-east-1")),
            ("https://sts-fips.us-west-2.amazonaws.com/", Some("us-west-2")),
            ("https://sts.cn-north-1.amazonaws.com.cn", Some("cn-north-1")),
            ("https://sts.example.com", None),
            ("https://ec2.us-west-2.amazonaws.com", None),
        ] {
            assert_eq!(signing_region(Some(url)).as_deref(), region, "{url}");
        }
    }
}
