//! Asks IAM's policy simulator about each action of the policy that `iam-policy` prints.

use std::sync::Arc;

use aws_sdk_iam::types::{ContextEntry, ContextKeyTypeEnum, EvaluationResult, PolicyEvaluationDecisionType};
use tagsweep_api::{Cause, Lack, PermissionCheck, Problem, Rights};

use super::needs;
use crate::fault::{Category, Result};
use crate::permissions::policy;
use crate::session::{RegionClient, Session};

/// No policy can deny it.
const ALWAYS_ALLOWED: &str = "sts:GetCallerIdentity";
const LIMITS: [&str; 2] = [
    "IAM's simulator was asked about all resources at once. It ignores what depends on a resource's name or tags, \
     and the policies of buckets, keys, endpoints and sessions.",
    "The endpoints of the kinds that the tag index finds were not probed, nor a hosted zone role's permissions.",
];

pub async fn check(
    session: &Arc<Session>,
    rights: Rights,
    region: &str,
) -> std::result::Result<PermissionCheck, Problem> {
    let client = session.iam_client().with_fewer_attempts();
    let principal = principal(&client).await?;
    let (looking, wanted) = (actions(true), actions(rights == Rights::ReadOnly));

    let mut lacks = Vec::new();
    for of_service in wanted.chunk_by(|a, b| service_of(a) == service_of(b)) {
        let region = match service_of(&of_service[0]) {
            "iam" | "pricing" => session.partition.iam_region,
            "route53" | "cloudfront" => session.partition.route53_region,
            _ => region,
        };
        let results = simulate(&client, &principal, of_service, region).await.map_err(|fault| fault.problem())?;
        for action in of_service {
            let result = results.iter().find(|result| result.eval_action_name.eq_ignore_ascii_case(action));
            lacks.extend(lacks_of(action, looking.contains(action), result));
        }
    }
    Ok(PermissionCheck::new(wanted.len(), lacks, &LIMITS))
}

/// The policy's actions, sorted.
fn actions(read_only: bool) -> Vec<String> {
    let policy = policy(read_only);
    let statements = policy["Statement"].as_array().into_iter().flatten();
    let named = statements.flat_map(|statement| statement["Action"].as_array()).flatten();
    let mut actions: Vec<String> = named.filter_map(|action| action.as_str().map(str::to_owned)).collect();
    actions.retain(|action| action != ALWAYS_ALLOWED);
    actions.sort();
    actions
}

fn service_of(action: &str) -> &str {
    action.split(':').next().unwrap_or_default()
}

/// The ARN of the caller's IAM user or role.
async fn principal(client: &RegionClient) -> std::result::Result<String, Problem> {
    let caller = client.session.caller_arn();
    let resource = caller.splitn(6, ':').nth(5).unwrap_or_default();
    match resource.split('/').collect::<Vec<_>>()[..] {
        ["user", ..] => Ok(caller.to_owned()),
        ["assumed-role", role, ..] => role_arn(client, role).await.map_err(|fault| fault.problem()),
        _ => Err(Problem::new(Cause::Unsupported, format!("IAM simulates only IAM users and roles, not {caller}"))),
    }
}

/// A session's ARN leaves out its role's path. If the role cannot be read, it is taken to have none.
async fn role_arn(client: &RegionClient, name: &str) -> Result<String> {
    let without_path = format!("arn:{}:iam::{}:role/{name}", client.session.partition.name, client.session.account());
    match send!(client, iam.get_role().role_name(name)) {
        Ok(reply) => Ok(reply.role.map_or(without_path, |role| role.arn)),
        Err(fault) if fault.category == Category::Denied => Ok(without_path),
        Err(fault) => Err(fault),
    }
}

/// IAM refuses a batch whose actions take different types of resource, and those are then asked about singly.
async fn simulate(
    client: &RegionClient,
    principal: &str,
    actions: &[String],
    region: &str,
) -> Result<Vec<EvaluationResult>> {
    match simulate_together(client, principal, actions, region).await {
        Err(fault) if fault.has_code(&["InvalidInput"]) => {
            let mut results = Vec::new();
            for one in actions.chunks(1) {
                results.extend(simulate_together(client, principal, one, region).await?);
            }
            Ok(results)
        }
        result => result,
    }
}

/// Without a region in the context, a policy that allows only some regions would seem to deny everything.
async fn simulate_together(
    client: &RegionClient,
    principal: &str,
    actions: &[String],
    region: &str,
) -> Result<Vec<EvaluationResult>> {
    let context = ContextEntry::builder()
        .context_key_name("aws:RequestedRegion")
        .context_key_type(ContextKeyTypeEnum::String)
        .context_key_values(region)
        .build();
    pages!(
        client,
        iam.simulate_principal_policy()
            .policy_source_arn(principal)
            .set_action_names(Some(actions.to_vec()))
            .context_entries(context.clone()),
        set_marker(marker),
        |page| page.evaluation_results
    )
}

/// One lack for each need of an action that is not allowed.
fn lacks_of(action: &str, only_looks: bool, result: Option<&EvaluationResult>) -> Vec<Lack> {
    let doubt = match result {
        Some(result) if result.eval_decision == PolicyEvaluationDecisionType::Allowed => return Vec::new(),
        Some(denial) => doubt_about(denial),
        None => Some("IAM's simulator gave no result".to_owned()),
    };
    let lack = |need| match &doubt {
        Some(why) => Lack::in_doubt(action, need, why),
        None => Lack::missing(action, need),
    };
    needs::of(action, only_looks).into_iter().map(lack).collect()
}

/// Why a real call may be allowed although the simulated one is not.
fn doubt_about(denial: &EvaluationResult) -> Option<String> {
    let is_implicit = denial.eval_decision == PolicyEvaluationDecisionType::ImplicitDeny;
    let is_by_organization = denial.organizations_decision_detail().is_some_and(|it| !it.allowed_by_organizations);
    match denial.missing_context_values() {
        [] if is_implicit && is_by_organization => {
            Some("the simulator blames a service control policy, which it may misjudge if that has conditions".into())
        }
        [] => None,
        keys => Some(format!("a policy has a condition on {}", keys.join(", "))),
    }
}
