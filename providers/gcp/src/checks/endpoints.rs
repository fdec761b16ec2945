//! Makes one read at each of Google's APIs that the provider calls.

use futures::FutureExt;
use futures::future::join_all;
use http::Method;
use serde::de::IgnoredAny;
use tagsweep_api::EndpointCheck;

use crate::api::{Request, Result, Service};
use crate::project::Project;
use crate::{compute, filestore, iam, storage};

pub async fn check(project: &Project) -> Vec<EndpointCheck> {
    let path = format!("projects/{}/managedZones", project.id);
    let one_zone = Request::new(Service::Dns, Method::GET, "managedZones.list", path).query("maxResults", 1);
    join_all([
        probe(project, Service::Compute, compute::regions(project)).boxed(),
        probe(project, Service::Dns, project.client.call::<IgnoredAny>(&one_zone)).boxed(),
        probe(project, Service::Storage, storage::list(project)).boxed(),
        probe(project, Service::Filestore, filestore::list(project)).boxed(),
        probe(project, Service::Iam, iam::accounts::list(project)).boxed(),
        probe(project, Service::ResourceManager, iam::bindings::list(project, &project.id)).boxed(),
    ])
    .await
}

async fn probe<T>(project: &Project, service: Service, read: impl Future<Output = Result<T>>) -> EndpointCheck {
    let failure = read.await.err().map(|fault| fault.problem());
    EndpointCheck::new(project.client.origin(service), failure)
}
