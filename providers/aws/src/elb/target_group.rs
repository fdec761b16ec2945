//! Target groups. They do not block their VPC, but go before it, since it is the proof of whose an untagged one is.

use std::collections::HashMap;

use tagsweep_api::Id;

use super::{SERVICE, with_v2_tags};
use crate::handler::prelude::*;

pub struct TargetGroup;

static SPEC: Spec =
    Spec::common(Kind::new("target-group", SERVICE, Class::Plumbing), "elasticloadbalancing:targetgroup")
        .in_use(&["ResourceInUse"])
        .gone(&["TargetGroupNotFound"]);

#[derive(PartialEq)]
struct Balancers(Vec<String>);

#[async_trait]
impl Handler for TargetGroup {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, ask: Ask<'_>) -> Result<Vec<Resource>> {
        let listed = pages!(cx, elbv2.describe_target_groups().page_size(400), set_marker(next_marker), |page| page
            .target_groups)?;
        let listed = listed.into_iter().map(|group| {
            let made = Resource::new(&SPEC.kind, text(group.target_group_arn)).named(text(group.target_group_name));
            made.link(In, group.vpc_id).with_handle(Balancers(group.load_balancer_arns.unwrap_or_default()))
        });
        with_v2_tags(cx, ask, listed.collect()).await
    }

    fn relate(&self, scope: &mut Listed) {
        scope.link_back(&SPEC, Uses, |Balancers(arns)| arns.clone());
    }

    async fn delete(&self, cx: &Deleter<'_>, group: &Resource) -> Result<Outcome> {
        send!(cx, elbv2.delete_target_group().target_group_arn(&*group.id)).map(done)
    }
}

pub fn by_balancer(scope: &Listed) -> HashMap<String, Vec<Id>> {
    let mut groups: HashMap<String, Vec<Id>> = HashMap::new();
    for group in scope.of(&SPEC) {
        let balancers = group.handle().into_iter().flat_map(|Balancers(arns)| arns);
        balancers.for_each(|arn| groups.entry(arn.clone()).or_default().push(group.id.clone()));
    }
    groups
}
