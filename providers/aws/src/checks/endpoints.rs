//! Makes one small read at each endpoint that every destroy calls.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::join_all;
use tagsweep_api::EndpointCheck;

use crate::session::{Service, ServiceEndpoint, Session};

/// The future of one read's [`EndpointCheck`]: `probe!(client, ec2.describe_regions())`.
macro_rules! probe {
    ($client:expr, $service:ident.$($call:tt)*) => {
        async {
            let failure = send!($client, $service.$($call)*).err().map(|fault| fault.problem());
            EndpointCheck::new(name_of(&$client.$service().endpoint), failure)
        }
        .boxed()
    };
}

pub async fn check(session: &Arc<Session>, region: &str) -> Vec<EndpointCheck> {
    let regional = session.client(region).with_fewer_attempts();
    let iam = session.iam_client().with_fewer_attempts();
    let dns = session.route53_client().with_fewer_attempts();
    let mut probes = vec![
        probe!(regional, sts.get_caller_identity()),
        probe!(regional, ec2.describe_regions()),
        probe!(regional, autoscaling.describe_auto_scaling_groups().max_records(1)),
        probe!(regional, elbv2.describe_load_balancers().page_size(1)),
        probe!(regional, efs.describe_file_systems().max_items(1)),
        probe!(regional, s3_standard.list_buckets().max_buckets(1)),
        probe!(iam, iam.list_roles().max_items(1)),
        probe!(dns, route53.list_hosted_zones().max_items(1)),
    ];
    // The tag index has no FIPS endpoint, and no run asks for one.
    if !regional.uses_fips_host(Service::Tagging) {
        probes.push(probe!(regional, tagging.get_resources().resources_per_page(1)));
    }
    join_all(probes).await
}

/// The description of a custom endpoint is only its URL, which several services may share.
fn name_of(endpoint: &ServiceEndpoint) -> String {
    let ServiceEndpoint { service, description, .. } = endpoint;
    if description.contains("://") { format!("{} at {description}", service.id()) } else { description.clone() }
}
