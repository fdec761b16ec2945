//! Makes one read at Resource Manager and one at Microsoft Graph.

use futures::future::join;
use http::Method;
use tagsweep_api::EndpointCheck;

use crate::api::{Request, Service};
use crate::subscription::Subscription;

pub async fn check(subscription: &Subscription) -> Vec<EndpointCheck> {
    let one_application = Request::graph(Method::GET, "/v1.0/applications").query("$top", 1);
    let (regions, application) = join(subscription.regions(), subscription.client.send(&one_application)).await;
    let host = |service| subscription.client.environment.host(service);
    vec![
        EndpointCheck::new(host(Service::ResourceManager), regions.err().map(|fault| fault.problem())),
        EndpointCheck::new(host(Service::Graph), application.err().map(|fault| fault.problem())),
    ]
}
