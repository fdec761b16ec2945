//! Makes one read at each of a vCenter's services.

use futures::future::join4;
use tagsweep_api::EndpointCheck;

use crate::api::{Client, Fault};
use crate::objects::{attributes, policies, tags, volumes};

pub async fn check(client: &Client) -> Vec<EndpointCheck> {
    let (core, tags, volumes, policies) = join4(
        attributes::definitions(client),
        tags::all_ids(client, tags::TagObject::Category),
        volumes::list(client),
        policies::list(client),
    )
    .await;
    let checked = |service: &str, failure: Option<Fault>| {
        EndpointCheck::new(format!("{} ({service})", client.name()), failure.map(|fault| fault.problem()))
    };
    vec![
        checked("inventory", core.err()),
        checked("tags", tags.err()),
        checked("CNS", volumes.err()),
        checked("storage policies", policies.err()),
    ]
}
