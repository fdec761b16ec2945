//! Implements the engine's `Provider`, by handing each request to its kind or service.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use tagsweep_api::{
    Batch, EndpointCheck, Gap, Id, Listing, Operation, Outcome, PermissionCheck, Problem, Provider, Resource, Rights,
    Scope, Search, Tags,
};

use crate::fault::Result;
use crate::handler::{DeleteClient, Query, TagAction, TagChange, each, text};
use crate::session::{RegionClient, Session};
use crate::{autoscaling, checks, ec2, efs, eks, elb, iam, kinds, listing, lookup, rds, route53, s3, tag_index};

/// One account, as the engine sees it.
pub struct Account {
    pub session: Arc<Session>,
    /// The account that holds a shared zone, when that is another.
    pub zone_session: Option<Arc<Session>>,
}

impl Account {
    /// The account and region that calls about this resource go to.
    fn client(&self, resource: &Resource) -> RegionClient {
        match (&resource.region, &self.zone_session) {
            (Some(region), _) => self.session.client(region),
            (None, Some(other)) if route53::is_in_other_account(resource) => other.route53_client(),
            (None, _) if resource.kind.service == route53::SERVICE => self.session.route53_client(),
            (None, _) => self.session.iam_client(),
        }
    }
}

#[async_trait]
impl Provider for Account {
    fn account(&self) -> &str {
        self.session.account()
    }

    async fn regions(&self) -> std::result::Result<Vec<Arc<str>>, Problem> {
        let client = self.session.client(&self.session.home);
        let reply = send!(client, ec2.describe_regions()).map_err(|fault| fault.problem())?;
        let enabled = reply.regions.into_iter().flatten().filter(|r| r.opt_in_status() != Some("not-opted-in"));
        let mut names: Vec<Arc<str>> = enabled.map(|region| text(region.region_name).into()).collect();
        names.sort();
        Ok(names)
    }

    async fn list(&self, scope: &Scope, search: &Search) -> Listing {
        listing::list_scope(&self.session, self.zone_session.as_ref(), scope, search).await
    }

    async fn list_preliminary(&self, region: &str, search: &Search) -> Option<Listing> {
        if search.marks.is_empty() {
            return None;
        }
        Some(listing::list_preliminary(&self.session.client(region), search).await)
    }

    async fn list_rest(&self, region: &str, search: &Search) -> Listing {
        listing::list_rest(&self.session.client(region), search).await
    }

    fn note_machines_ended(&self, region: &str) {
        // The index may not yet show what the last machine made, so the services are asked once more.
        self.session.lookups.resume_searches(region);
    }

    async fn prepare_listing(&self, region: &str, search: &Search) {
        tag_index::search_ahead(&self.session.client(region), search).await;
    }

    async fn records(&self, zone: &Resource, under: Option<&str>) -> std::result::Result<Vec<Resource>, Problem> {
        route53::record::list(&self.client(zone), zone, under).await.map_err(|fault| fault.problem())
    }

    fn forget(&self, resource: &Resource) {
        let session = self.client(resource).session;
        session.tags.forget(&resource.id);
        session.lookups.forget(&resource.id);
    }

    async fn apply(&self, operation: &Operation, batch: &Batch) -> Vec<Outcome> {
        let client = &self.client(batch.head());
        let handler = kinds::handler(batch.head().kind);
        let outcomes = match operation {
            &Operation::Delete { lift_protection } => {
                handler.delete_batch(&DeleteClient { client, lift_protection }, batch).await
            }
            Operation::Empty => one_by_one(batch, |bucket| s3::contents::empty(client, &bucket.name)).await,
            Operation::Separate => one_by_one(batch, |volume| ec2::volume::separate(client, volume)).await,
            Operation::Tag { key, value } => {
                one_by_one(batch, |resource| {
                    change_tag(client, resource, TagChange { key, value, action: TagAction::Add })
                })
                .await
            }
            Operation::Untag { key, value } => {
                one_by_one(batch, |resource| {
                    change_tag(client, resource, TagChange { key, value, action: TagAction::Remove })
                })
                .await
            }
        };
        batch.iter().for_each(|resource| self.forget(resource));
        outcomes
    }

    async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        let client = &self.client(batch.head());
        let handler = kinds::handler(batch.head().kind);
        let pieces = batch.split(ec2::FILTER_VALUES).into_iter().map(|piece| async move {
            match list_only(client, &piece).await {
                Ok(listed) => {
                    let listed: HashMap<_, _> = listed.iter().map(|resource| (&resource.id, resource)).collect();
                    let outcome = |polled: &Arc<Resource>| match listed.get(&polled.id) {
                        Some(current) => handler.progress(current),
                        None => Outcome::Done,
                    };
                    piece.iter().map(outcome).collect()
                }
                // A failed listing is never an empty one, whatever its code says.
                Err(fault) if fault.is_not_found() => vec![Outcome::Again(fault.problem()); piece.len()],
                Err(fault) => vec![fault.failure(); piece.len()],
            }
        });
        join_all(pieces).await.concat()
    }

    async fn current_tags(&self, batch: &Batch) -> std::result::Result<HashMap<Id, Tags>, Problem> {
        let client = &self.client(batch.head());
        batch.iter().for_each(|resource| self.forget(resource));
        let mut tags = HashMap::new();
        for piece in batch.split(ec2::FILTER_VALUES) {
            for listed in list_only(client, &piece).await.map_err(|fault| fault.problem())? {
                match (listed.tags, listed.obstacle) {
                    (None, Some(why_unreadable)) => return Err(*why_unreadable),
                    (read, _) => tags.insert(listed.id, read.unwrap_or_default()),
                };
            }
        }
        Ok(tags)
    }

    async fn protection(&self, resource: &Resource) -> std::result::Result<Option<&'static str>, Problem> {
        kinds::handler(resource.kind)
            .protection(&self.client(resource), resource)
            .await
            .map_err(|fault| fault.listing_problem())
    }

    fn index_covers(&self, gap: &Gap) -> bool {
        tag_index::covers(gap)
    }

    async fn has_control_plane(&self, cluster: &str, region: &str) -> std::result::Result<bool, Problem> {
        let client = self.session.client(region).with_fewer_attempts();
        eks::has_cluster(&client, cluster).await.map_err(|fault| fault.listing_problem())
    }

    async fn check_endpoints(&self, region: &str) -> Vec<EndpointCheck> {
        checks::endpoints::check(&self.session, region).await
    }

    async fn check_permissions(&self, rights: Rights, region: &str) -> std::result::Result<PermissionCheck, Problem> {
        checks::permissions::check(&self.session, rights, region).await
    }

    fn caller(&self) -> Option<&str> {
        Some(self.session.caller_arn())
    }

    async fn creator(&self, resource: &Resource) -> std::result::Result<Option<String>, Problem> {
        let client = self.client(resource).with_fewer_attempts();
        crate::cloudtrail::creator(&client, resource).await.map_err(|fault| fault.listing_problem())
    }

    async fn daily_cost(&self, resources: &[Arc<Resource>]) -> std::result::Result<f64, Problem> {
        crate::pricing::daily_cost(&self.session, resources).await
    }

    async fn zones_bound_to(&self, vpc: &Resource) -> std::result::Result<Vec<Id>, Problem> {
        let client = self.session.route53_client().with_fewer_attempts();
        route53::zone::bound_to(&client, vpc).await.map_err(|fault| fault.listing_problem())
    }
}

/// Those of a batch that still exist, as they are now. Others of their kind may be among them.
async fn list_only(client: &RegionClient, batch: &Batch) -> Result<Vec<Resource>> {
    let Some(lookup) = kinds::lookup(batch.head().kind) else {
        return kinds::handler(batch.head().kind).list(client, Query::Only(batch)).await;
    };
    let found = each(batch.ids(), |arn| async move { lookup::read(client, lookup, &arn).await });
    Ok(found.await?.into_iter().flatten().collect())
}

/// For an operation that has no batch call.
async fn one_by_one<'a, F: Future<Output = Result>>(batch: &'a Batch, act: impl Fn(&'a Resource) -> F) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for resource in batch.iter() {
        // Boxed, or the largest of these would set the size of every delete that is waiting its turn.
        outcomes.push(match Box::pin(act(resource)).await {
            Ok(()) => Outcome::Done,
            Err(fault) => fault.outcome(kinds::handler(resource.kind).resource_type()),
        });
    }
    outcomes
}

async fn change_tag(client: &RegionClient, resource: &Resource, change: TagChange<'_>) -> Result {
    if let Some(lookup) = kinds::lookup(resource.kind) {
        return lookup.change_tag(client, resource, change).await;
    }
    match resource.kind.service {
        autoscaling::SERVICE => autoscaling::change_tag(client, resource, change).await,
        efs::SERVICE => efs::change_tag(client, resource, change).await,
        elb::SERVICE => elb::change_tag(client, resource, change).await,
        iam::SERVICE => iam::change_tag(client, resource, change).await,
        rds::SERVICE => rds::change_tag(client, resource, change).await,
        route53::SERVICE => route53::change_tag(client, resource, change).await,
        s3::SERVICE => s3::change_tag(client, resource, change).await,
        _ => ec2::change_tag(client, resource, change).await,
    }
}
