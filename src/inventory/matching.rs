//! Finds the clusters that a person may mean by a name, an infra ID, a domain or a URL.

use futures::future::join_all;
use tagsweep_api::is_under;

use super::{Cluster, Condition, Inventory};
use crate::failure::{Exit, Failure};
use crate::identity::infra_id::{stem, stem_of_name};
use crate::identity::maker::Maker;
use crate::words::{near, some_of};

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Its infra ID, its name or its domain.
    Exact,
    /// The name gives its infra ID's stem, but so would others, and no domain tells which it had.
    Likely,
    Prefix,
}

/// A URL is reduced to its host.
fn normalise(asked: &str) -> String {
    let host = url::Url::parse(asked).ok().and_then(|url| url.host_str().map(str::to_owned));
    let bare = || asked.split([':', '/']).next().unwrap_or_default().to_owned();
    host.unwrap_or_else(bare).trim().trim_end_matches('.').to_lowercase()
}

fn fit(cluster: &Cluster, asked: &str) -> Option<Fit> {
    let (id, name) = (cluster.id.to_lowercase(), cluster.name().to_lowercase());
    let is_its_host = |domain: &String| {
        asked == domain
            || ["api", "api-int"].iter().any(|api| asked == format!("{api}.{domain}"))
            || is_under(asked, &format!("apps.{domain}"))
    };
    let leads_its_domain = cluster.domain.as_ref().is_some_and(|domain| domain.starts_with(&format!("{asked}.")));
    let may_have_had_it = cluster.exact_name().is_none() || leads_its_domain;
    match () {
        () if asked == id || asked == name || cluster.domain.as_ref().is_some_and(is_its_host) => Some(Fit::Exact),
        () if may_have_had_it && stem(&id) == Some(&stem_of_name(asked)) => Some(Fit::Likely),
        () if id.starts_with(asked) || name.starts_with(asked) => Some(Fit::Prefix),
        () => None,
    }
}

/// All the clusters that fit best.
pub async fn candidates(inventory: &Inventory, asked: &str) -> Option<(Fit, Vec<Cluster>)> {
    let asked = normalise(asked.trim());
    let dashed = asked.replace('.', "-");
    let may_fit = |cluster: &&Cluster| {
        let is_cluster = cluster.maker != Maker::Ccoctl && cluster.condition != Condition::WeakLead;
        let is_in_name = stem(&cluster.id).is_some_and(|stem| dashed.contains(stem));
        is_cluster && !asked.is_empty() && (is_in_name || fit(cluster, &asked).is_some())
    };
    let mut clusters: Vec<_> = inventory.clusters.iter().filter(may_fit).cloned().collect();
    let nameless = clusters.iter_mut().filter(|cluster| cluster.domain.is_none());
    join_all(nameless.map(|cluster| cluster.read_records(&inventory.scout, &inventory.world))).await;
    let best = clusters.iter().filter_map(|cluster| fit(cluster, &asked)).min()?;
    // One that is likely may have had the very name that another is known to have.
    let is_as_good =
        |fit: Fit| fit == best || (fit == Fit::Likely && !clusters.iter().any(|c| c.id.eq_ignore_ascii_case(&asked)));
    Some((best, clusters.iter().filter(|cluster| fit(cluster, &asked).is_some_and(is_as_good)).cloned().collect()))
}

pub fn no_such_cluster(inventory: &Inventory, asked: &str) -> Failure {
    let lower = asked.to_lowercase();
    let notes = inventory.clusters.iter().filter(|other| other.id.starts_with(&lower)).filter_map(|other| match other
        .condition
    {
        Condition::WeakLead => {
            Some(format!("a VPC is named {}-vpc, but has no cluster's tag, so it proves nothing", other.id))
        }
        _ if other.maker == Maker::Ccoctl => {
            Some(format!("{} is a ccoctl set, which `destroy --tag` removes", other.id))
        }
        _ => None,
    });
    let clusters =
        || inventory.clusters.iter().filter(|c| c.maker != Maker::Ccoctl && c.condition != Condition::WeakLead);
    let mut close = near(&lower, clusters().map(Cluster::name));
    close.extend(clusters().map(Cluster::name).filter(|name| name.contains(&lower)));
    let mut ids: Vec<&str> = Vec::new();
    for cluster in close.iter().flat_map(|name| clusters().filter(move |cluster| cluster.name() == *name)) {
        if !ids.contains(&cluster.id.as_str()) {
            ids.push(&cluster.id);
        }
    }
    let remedy = match ids.is_empty() {
        true => "`tagsweep list` shows the clusters of every region.".into(),
        false => format!("Did you mean {}?", some_of(&ids, 5)),
    };
    let failure = Failure::new(Exit::CouldNotLook, format!("no cluster fits \"{asked}\" in {}", inventory.place()));
    failure
        .because(notes)
        .because(inventory.warnings.iter().filter(|warning| warning.starts_with("could not read")))
        .remedy(remedy)
}
