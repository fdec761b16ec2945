//! Compares the custom role's actions with what the caller's roles allow on the subscription.

use serde::Deserialize;
use tagsweep_api::{Lack, Need, PermissionCheck, Rights};

use super::needs;
use crate::api::{Request, Result};
use crate::permissions::custom_role;
use crate::subscription::Subscription;
use crate::types::ROLE_ASSIGNMENT;

const LIMITS: [&str; 1] = ["Azure was asked about the subscription as a whole. That leaves out roles on a resource \
                            group, conditions, deny assignments, locks, and deletes in Microsoft Graph."];

/// What one of the caller's roles allows. Its exclusions take nothing from another role.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grant {
    #[serde(default)]
    actions: Vec<String>,
    #[serde(default)]
    not_actions: Vec<String>,
}

impl Grant {
    fn allows(&self, action: &str) -> bool {
        let any_matches = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, action));
        any_matches(&self.actions) && !any_matches(&self.not_actions)
    }

    /// The first exclusion that takes some reads away.
    fn excluded_read(&self) -> Option<&String> {
        self.not_actions.iter().find(|pattern| pattern.ends_with('*') || matches("*/read", pattern))
    }
}

pub async fn check(subscription: &Subscription, rights: Rights) -> Result<PermissionCheck> {
    let path = format!("{}/providers/Microsoft.Authorization/permissions", subscription.path);
    let request = Request::get(path, ROLE_ASSIGNMENT.api_version);
    let grants = subscription.client.list(&request, |grant: Grant| Some(grant)).await?;
    let wanted: Vec<String> =
        serde_json::from_value(custom_role(rights)["Actions"].take()).expect("it is a list of names");
    let lacks = wanted.iter().filter_map(|action| lack_of(action, &grants)).collect();
    Ok(PermissionCheck::new(wanted.len(), lacks, &LIMITS))
}

fn lack_of(action: &str, grants: &[Grant]) -> Option<Lack> {
    let need = needs::of(action);
    let allowing: Vec<_> = grants.iter().filter(|grant| grant.allows(action)).collect();
    if allowing.is_empty() {
        return Some(Lack::missing(action, need));
    }
    if need != Need::SeeEverything {
        return None;
    }
    // It stands for every read, so only a role that excludes none gives all of it.
    let excluded = allowing.iter().map(|grant| grant.excluded_read()).collect::<Option<Vec<_>>>()?;
    Some(Lack::in_doubt(action, need, format!("the role that grants it excludes {}", excluded[0])))
}

/// A `*` stands for any text, and letter case does not count.
fn matches(pattern: &str, action: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern.eq_ignore_ascii_case(action) };
    let has_start = action.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    has_start && (start.len()..=action.len()).filter_map(|at| action.get(at..)).any(|end| matches(rest, end))
}
