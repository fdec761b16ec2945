//! Lists a scope: all its kinds at once, then the links between them.

use std::sync::Arc;

use futures::future::{join, join_all};
use tagsweep_api::{Gap, Listing, Scope, Search};

use crate::handler::{Query, ScopeListing};
use crate::kinds::{self, Handlers};
use crate::session::{RegionClient, Session};
use crate::{route53, tag_index};

pub async fn scope(session: &Arc<Session>, zones: Option<&Arc<Session>>, scope: &Scope, search: &Search) -> Listing {
    let mut listing = match scope {
        Scope::Region(region) => indexed(&session.client(region), kinds::REGIONAL, search, false).await,
        Scope::Presence(region) => list(&session.client(region), kinds::PRESENCE, Query::Tagged(search)).await,
        Scope::Identity => indexed(&session.iam_client(), kinds::IDENTITY, search, true).await,
        Scope::Zones => {
            let mut listing = list(&session.route53_client(), kinds::DNS, Query::All(search)).await;
            if let Some(other) = zones.filter(|other| other.account() != session.account()) {
                let remote = list(&other.route53_client(), kinds::DNS, Query::All(search)).await;
                listing.resources.extend(remote.resources.into_iter().map(route53::in_other_account));
                listing.gaps.extend(remote.gaps);
            }
            listing
        }
    };
    if let Scope::Region(region) | Scope::Presence(region) = scope {
        listing.resources.iter_mut().for_each(|resource| resource.region = Some(region.clone()));
    }
    listing
}

async fn indexed(client: &RegionClient, handlers: Handlers, search: &Search, global: bool) -> Listing {
    let (mut listing, hints) =
        join(list(client, handlers, Query::All(search)), tag_index::hints(client, search, global)).await;
    match hints {
        Ok(hints) => tag_index::add_unlisted(client, search, hints, &mut listing).await,
        Err(fault) => {
            listing.gaps.push(Gap { what: Gap::TAG_INDEX, essential: false, problem: fault.listing_problem() })
        }
    }
    listing
}

async fn list(client: &RegionClient, handlers: Handlers, query: Query<'_>) -> Listing {
    let results = join_all(handlers.iter().map(|handler| async move {
        // A rare kind's failure stops no destroy, so the others should not wait long for it.
        let client = if handler.resource_type().rare { client.with_fewer_attempts() } else { client.clone() };
        handler.list(&client, query).await
    }));
    let results = results.await;
    let resources = Vec::with_capacity(results.iter().flatten().map(Vec::len).sum());
    let mut listed = ScopeListing { resources, gaps: Vec::new() };
    for (handler, result) in handlers.iter().zip(results) {
        let resource_type = handler.resource_type();
        match result {
            Ok(resources) => listed.resources.extend(resources.into_iter().filter(|resource| !resource.id.is_empty())),
            Err(fault) => listed.gaps.push(Gap::of(&resource_type.kind, !resource_type.rare, fault.listing_problem())),
        }
    }
    handlers.iter().for_each(|handler| handler.relate(&mut listed));
    Listing { resources: listed.resources, gaps: listed.gaps }
}
