//! Decides where each service's requests go.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use aws_config::SdkConfig;
use aws_types::service_config::ServiceConfigKey;
use tagsweep_api::{Access, Endpoint};

use super::{Line, Service};

pub struct Endpoints {
    config: SdkConfig,
    /// From `aws.serviceEndpoints`. They are the cluster's, so other regions do not use them.
    given: Vec<Endpoint>,
    home: String,
    /// Whether each place has ever answered.
    answered: Mutex<HashMap<String, Arc<AtomicBool>>>,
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
        let (given, home) = (access.endpoints.clone(), access.region.clone());
        Endpoints { config: config.clone(), given, home, answered: Mutex::default() }
    }

    /// The metadata file's endpoint, else the one configured for the service, else the one for all services.
    pub fn url(&self, service: Service, region: &str) -> Option<String> {
        let applies = region == self.home || matches!(service, Service::Iam | Service::Route53);
        let given = names(service).into_iter().find_map(|name| self.given.iter().find(|given| given.service == name));
        let key = ServiceConfigKey::builder().service_id(service.id()).env("AWS_ENDPOINT_URL").profile("endpoint_url");
        given
            .filter(|_| applies)
            .map(|given| given.url.clone())
            .or_else(|| self.config.service_config()?.load_config(key.build().ok()?))
            .or_else(|| self.config.endpoint_url().map(str::to_owned))
    }

    pub fn line(&self, service: Service, region: &Arc<str>, url: Option<String>) -> Line {
        let place = match url {
            // The origin leaves out any password.
            Some(url) => {
                url::Url::parse(&url).map_or("the configured endpoint".into(), |u| u.origin().ascii_serialization())
            }
            None => format!("{} in {region}", service.id()),
        };
        let answered = self.answered.lock().expect("no holder panics").entry(place.clone()).or_default().clone();
        Line { service, region: region.clone(), place, answered }
    }
}
