//! Asks the cloud who created a cluster and what it costs. A failure is only a warning.

use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Class, Problem, Provider, Resource, Size};

use super::account::Inventory;
use crate::discover::Lister;
use crate::model::{Owner, OwnerSource, Usage, UsageQuery, Warning};

/// `resources` are one cluster's.
pub async fn usage_of(lister: &Lister, resources: &[Arc<Resource>], query: &UsageQuery) -> (Usage, Vec<Warning>) {
    let (mut usage, mut warnings) = (Usage::of(lister.conventions, resources, &query.owner_keys), Vec::new());
    if query.who && usage.owner.is_none() {
        match creator(&*lister.provider, resources).await {
            Ok(name) => usage.owner = name.map(|name| Owner { name, source: OwnerSource::Log }),
            Err(problem) => warnings.push(Warning::CreatorUnread(problem)),
        }
    }
    if query.cost && usage.size == Size::default() {
        usage.daily_cost = Some(0.0);
    } else if query.cost {
        match lister.provider.daily_cost(resources).await {
            Ok(dollars) => usage.daily_cost = Some(dollars),
            Err(problem) => warnings.push(Warning::PriceUnread(problem)),
        }
    }
    (usage, warnings)
}

/// A person creates the network. A machine may have been created by a controller, so it is asked about second.
async fn creator(provider: &dyn Provider, resources: &[Arc<Resource>]) -> Result<Option<String>, Problem> {
    let machines = resources.iter().filter(|resource| resource.class == Class::Machine);
    let oldest = machines.min_by_key(|machine| machine.created).map(|machine| Resource::clone(machine));
    let network = resources.iter().find(|resource| resource.class == Class::Network);
    // A network with no date is no younger than its machines, which narrows the search.
    let latest = oldest.as_ref().and_then(|machine| machine.created);
    let network = network.map(|network| Resource { created: network.created.or(latest), ..Resource::clone(network) });
    for resource in network.into_iter().chain(oldest) {
        if let Some(name) = provider.creator(&resource).await? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

impl Inventory {
    /// Gives each cluster its owner, its size and its cost. Of each sort of failure, the first becomes a warning.
    pub async fn add_usage(&mut self, query: &UsageQuery) {
        let lister = &self.lister;
        let asked = self.clusters.iter_mut().map(|cluster| async move {
            let members: Vec<_> = cluster.members().cloned().collect();
            let (usage, warnings) = usage_of(lister, &members, query).await;
            cluster.usage = usage;
            warnings
        });
        let all = join_all(asked).await.concat();
        let (of_creators, of_prices): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|warning| matches!(warning, Warning::CreatorUnread(_)));
        self.usage_warnings = of_creators.into_iter().take(1).chain(of_prices.into_iter().take(1)).collect();
    }
}
