//! Finds the clusters that a person may mean by a name, an infra ID, a domain, a URL or a resource's ID.

use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::infra_id::{stem, stem_of_name};
use tagsweep_api::{Relation, Resource, is_under};

use super::account::{Inventory, read_records};
use crate::model::{Abort, Cluster, Condition, InfraId, NoSuchCluster};
use crate::words::near;

/// How well a name fits a cluster, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Its infra ID, its name, its domain, or a machine or a container that it owns.
    Exact,
    /// The name gives its infra ID's stem, but so would others, and no domain tells which it had.
    Likely,
    Prefix,
}

/// The clusters that fit a name best. There is at least one.
pub struct Candidates {
    pub fit: Fit,
    pub clusters: Vec<Cluster>,
}

/// The clusters that `asked` fits best. `None` if it fits none.
pub async fn candidates(inventory: &Inventory, asked: &str) -> Option<Candidates> {
    let asked = host_or_name(asked.trim());
    if let Some(found) = by_resource(inventory, &asked) {
        return Some(found);
    }
    let dashed = asked.replace('.', "-");
    // Its domain may be known only from its records, which are read for these few.
    let may_fit = |cluster: &&Cluster| {
        let is_in_the_name = stem(&cluster.id).is_some_and(|stem| dashed.contains(stem));
        is_a_cluster(cluster) && !asked.is_empty() && (is_in_the_name || fit(cluster, &asked).is_some())
    };
    let mut clusters: Vec<_> = inventory.clusters.iter().filter(may_fit).cloned().collect();
    let without_domain = clusters.iter_mut().filter(|cluster| cluster.domain.is_none());
    join_all(without_domain.map(|cluster| read_records(cluster, &inventory.lister, &inventory.listings))).await;

    let best = clusters.iter().filter_map(|cluster| fit(cluster, &asked)).min()?;
    let is_an_infra_id = clusters.iter().any(|cluster| cluster.id.eq_ignore_ascii_case(&asked));
    // One that is likely may have had the very name that another is known to have.
    let is_as_good = |fit: Fit| fit == best || (fit == Fit::Likely && !is_an_infra_id);
    clusters.retain(|cluster| fit(cluster, &asked).is_some_and(is_as_good));
    Some(Candidates { fit: best, clusters })
}

/// The clusters that have the machine or the container with this ID. One that only borrows it is no exact fit.
fn by_resource(inventory: &Inventory, id: &str) -> Option<Candidates> {
    let resource = inventory.listings.get(id)?;
    let having = |has_it: &dyn Fn(&Cluster) -> bool| -> Vec<Cluster> {
        let all = inventory.clusters.iter().filter(|cluster| is_a_cluster(cluster));
        all.filter(|cluster| cluster.identity.can_show_home(resource) && has_it(cluster)).cloned().collect()
    };
    let owners = having(&|cluster| cluster.members().any(|member| member.id == resource.id));
    let borrowers = having(&|cluster| {
        let is_inside = |member: &Arc<Resource>| member.linked(Relation::In).any(|around| *around == resource.id);
        cluster.members().any(is_inside)
    });
    let best = [(Fit::Exact, owners), (Fit::Likely, borrowers)].into_iter().find(|(_, clusters)| !clusters.is_empty());
    best.map(|(fit, clusters)| Candidates { fit, clusters })
}

/// The error for a name that fits no cluster, with what comes close to it.
pub fn no_such_cluster(inventory: &Inventory, asked: &str) -> Abort {
    let lower = asked.to_lowercase();
    let ids_beginning_with_it = |is_wanted: fn(&Cluster) -> bool| {
        let wanted = inventory.clusters.iter().filter(|other| is_wanted(other) && other.id.starts_with(&lower));
        wanted.map(|other| other.id.clone()).collect()
    };
    Abort::NoSuchCluster(Box::new(NoSuchCluster {
        asked: asked.to_owned(),
        account: inventory.account().to_owned(),
        regions: inventory.regions.clone(),
        similar: with_similar_names(inventory, &lower),
        weak_leads: ids_beginning_with_it(|other| other.condition == Condition::WeakLead),
        sets: ids_beginning_with_it(Cluster::is_set),
        unread: inventory.unread_warnings(),
    }))
}

fn with_similar_names(inventory: &Inventory, asked: &str) -> Vec<InfraId> {
    let clusters = || inventory.clusters.iter().filter(|cluster| is_a_cluster(cluster));
    let mut names = near(asked, clusters().map(Cluster::name));
    names.extend(clusters().map(Cluster::name).filter(|name| name.contains(asked)));
    let mut ids = Vec::new();
    for cluster in names.iter().flat_map(|name| clusters().filter(move |cluster| cluster.name() == *name)) {
        if !ids.contains(&cluster.id) {
            ids.push(cluster.id.clone());
        }
    }
    ids
}

fn is_a_cluster(cluster: &Cluster) -> bool {
    !cluster.is_set() && cluster.condition != Condition::WeakLead
}

/// A URL is reduced to its host.
fn host_or_name(asked: &str) -> String {
    let host = url::Url::parse(asked).ok().and_then(|url| url.host_str().map(str::to_owned));
    let before_port_or_path = || asked.split([':', '/']).next().unwrap_or_default().to_owned();
    host.unwrap_or_else(before_port_or_path).trim().trim_end_matches('.').to_lowercase()
}

fn fit(cluster: &Cluster, asked: &str) -> Option<Fit> {
    let (id, name) = (cluster.id.to_lowercase(), cluster.name().to_lowercase());
    let is_its_host = |domain: &String| {
        asked == domain
            || cluster.conventions().domain_of_entry_point(asked) == Some(domain)
            || is_under(asked, &format!("apps.{domain}"))
    };
    let begins_its_domain = cluster.domain.as_ref().is_some_and(|domain| domain.starts_with(&format!("{asked}.")));
    let may_have_been_its_name = cluster.exact_name().is_none() || begins_its_domain;
    if asked == id || asked == name || cluster.domain.as_ref().is_some_and(is_its_host) {
        Some(Fit::Exact)
    } else if may_have_been_its_name && stem(&id) == Some(&stem_of_name(asked)) {
        Some(Fit::Likely)
    } else {
        (id.starts_with(asked) || name.starts_with(asked)).then_some(Fit::Prefix)
    }
}
