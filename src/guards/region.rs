//! Refuses to pull a cluster's IAM and DNS from under machines in another region.

use std::collections::BTreeSet;
use std::sync::Arc;

use tagsweep_api::{Problem, Resource, Scope};

use crate::discover::{Scout, World, place};
use crate::failure::{Failure, Result};
use crate::gaps;
use crate::identity::{Identity, infra_id};
use crate::ownership::{Command, Judgement, Target};
use crate::words::some_of;

/// Returns a region that holds a namesake, as only clusters with no random ID can have.
pub async fn check_region(
    scout: &Scout,
    world: &World,
    target: &Target,
    judgement: &Judgement,
    warnings: &mut Vec<String>,
) -> Result<Option<Arc<str>>> {
    let identity = &target.identity;
    let is_here = has_presence(identity, world.resources());
    if is_here && identity.infra_id().and_then(infra_id::stem).is_some() {
        return Ok(None);
    }
    let (enabled, named) = (scout.regions().await, judgement.named_regions());
    let others: BTreeSet<_> = enabled.iter().flatten().chain(&named).cloned().collect();
    let others = others.into_iter().filter(|region| !target.regions.contains(region));
    let looks = scout.look_at_all(others.map(Scope::Presence), 0).await;
    let home = looks.iter().find(|look| has_presence(identity, look.resources())).map(|look| place(&look.scope));
    let unread: Vec<_> =
        looks.iter().filter_map(|look| Some((place(&look.scope), &look.essential_gap()?.problem))).collect();
    if !is_here {
        if let Some(region) = home {
            return Err(lives_in(target, region));
        }
        let all_unread = unread.iter().copied().chain(enabled.as_ref().err().map(|why| ("another region", why)));
        for (region, problem) in all_unread {
            check_unread(target, region, problem, named.contains(region))?;
        }
    }
    if let Err(problem) = &enabled {
        warnings.push(format!("could not check whether the cluster lives in another region: {problem}"));
    }
    if !unread.is_empty() {
        let regions: Vec<_> = unread.iter().map(|(region, _)| region).collect();
        warnings.push(format!("could not check whether the cluster lives in {}", some_of(&regions, 6)));
    }
    Ok(home.map(Arc::from))
}

fn has_presence<'a>(identity: &Identity, mut resources: impl Iterator<Item = &'a Arc<Resource>>) -> bool {
    resources.any(|resource| identity.lives_in(resource))
}

fn lives_in(target: &Target, region: &str) -> Failure {
    let not_here = format!("it has no instance or VPC in {}", some_of(&target.regions, 6));
    Failure::refused(format!("{} lives in {region}", target.identity.label()))
        .because((!target.regions.is_empty()).then_some(not_here))
        .because(["its IAM and DNS resources are global, and the cluster still needs them"])
        .remedy(format!("Name the region {region} instead, then run this command again."))
}

/// For a cluster with no machine or VPC in sight. A region that is always closed to us is passed over only if nothing
/// points there, and the user or a resource has told where the cluster was.
fn check_unread(target: &Target, region: &str, problem: &Problem, has_records_there: bool) -> Result {
    let doubt = format!("{} may live in {region}, which could not be read", target.identity.label());
    if has_records_there {
        Err(Failure::refused(doubt)
            .because(["its DNS records point at load balancers there, and it has no instance or VPC elsewhere"])
            .remedy(format!("Use credentials that can read {region}, and name that region.")))
    } else if target.command == Command::Reap {
        // Its verdict has weighed the region, with the gaps that the user accepts.
        Ok(())
    } else if !gaps::is_permanent(problem) {
        Err(Failure::could_not_look(format!("{doubt}; nothing was deleted"), problem))
    } else if target.regions.is_empty() {
        Err(Failure::refused(doubt)
            .because(["only its IAM and DNS resources can be seen, and a running cluster needs them"])
            .remedy("If it was in a region that can be read, name that with --region."))
    } else {
        Ok(())
    }
}
