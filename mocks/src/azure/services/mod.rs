//! Carries out requests.

mod delete;
mod graph;
mod login;
mod machines;
mod operations;
mod paging;
mod permissions;
mod read;
mod render;
mod subnets;
mod subscriptions;
mod tags;

use crate::azure::route::Verb;
use crate::azure::wire::{Reply, Request};
use crate::azure::world::State;
use crate::azure::{Kind, Service, World};
use crate::common::{Failure, Key};

/// How a request ends.
type Outcome = Result<Reply, Failure>;

pub(super) fn perform(world: &mut World, request: &Request) -> Outcome {
    if request.route.service == Service::Graph {
        return graph::perform(world, request);
    }
    match request.route.verb {
        Verb::Token => login::token(request),
        Verb::IdentityToken => login::identity_token(world),
        Verb::ListSubscriptions => Ok(subscriptions::list(world)),
        Verb::GetSubscription => Ok(subscriptions::get(request)),
        Verb::ListLocations => Ok(subscriptions::locations(world, request)),
        Verb::GetProvider => subscriptions::provider(world, request),
        Verb::ListPermissions => Ok(permissions::list(world)),
        Verb::ListResources => read::list_every_type(world, request),
        Verb::List => read::list(world, request),
        Verb::Get => read::get(world, request),
        Verb::Delete => delete::delete(world, request),
        Verb::PutSubnet => subnets::put(world, request),
        Verb::PatchMachine => machines::patch(world, request),
        Verb::GetTags => tags::get(world, request),
        Verb::PatchTags => tags::patch(world, request),
        Verb::PollStatus => operations::status(world, request),
        Verb::PollLocation => operations::result(world, request),
        Verb::Unknown => Err(Failure::violation("InvalidResourceType", "There is no such operation.").status(404)),
    }
}

impl World {
    /// The resource with this id, or the 404 that tells which part of the id is missing.
    fn look_up(&self, id: &str) -> Result<Key, Failure> {
        if let Some(key) = self.find(id) {
            return Ok(key);
        }
        let segments: Vec<&str> = id.split('/').collect();
        let lacks_first = |count: usize| self.find(&segments[..count].join("/")).is_none();
        let (code, message) = match segments[..] {
            [_, _, _, "resourcegroups", group, ..] if lacks_first(5) => {
                ("ResourceGroupNotFound", format!("Resource group '{group}' could not be found."))
            }
            _ if segments.len() > 9 && lacks_first(9) => {
                ("ParentResourceNotFound", format!("The parent resource of '{id}' was not found."))
            }
            _ if segments.len() > 9 => ("NotFound", format!("Resource '{id}' not found.")),
            _ => ("ResourceNotFound", format!("The Resource '{id}' was not found.")),
        };
        Err(Failure::new(code, message).status(404))
    }

    /// How the links in a service's replies begin.
    fn origin(&self, service: Service) -> String {
        let own = if service == Service::Graph { "graph.microsoft.com" } else { "management.azure.com" };
        format!("https://{}", self.link_host.as_deref().unwrap_or(own))
    }

    fn etag(&self, key: Key) -> String {
        let value = format!("{key:08x}-0000-4000-8000-{:012x}", self[key].revision);
        if self[key].kind.is_record() { value } else { format!("W/\"{value}\"") }
    }

    fn check_etag(&self, key: Key, request: &Request) -> Result<(), Failure> {
        match request.if_match.as_deref() {
            Some(given) if given != "*" && given != self.etag(key) => {
                Err(Failure::new("PreconditionFailed", "The etag does not match.").status(412))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a write to a group that is being deleted, or to anything in it.
    fn check_group_is_open(&self, key: Key) -> Result<(), Failure> {
        let group = &self[self[key].group.unwrap_or(key)];
        if group.kind == Kind::Group && matches!(group.state, State::Deleting(_)) {
            let message = format!("The resource group '{}' is in deprovisioning state.", group.name);
            return Err(Failure::new("ResourceGroupBeingDeleted", message).status(409));
        }
        Ok(())
    }
}

/// The text between the quotes of a filter such as `PREFIX'text'SUFFIX`.
fn quoted<'f>(filter: &'f str, prefix: &str, suffix: &str) -> Option<&'f str> {
    let literal = filter.strip_prefix(prefix)?.strip_suffix(suffix)?.trim();
    literal.strip_prefix('\'')?.strip_suffix('\'').filter(|text| !text.contains('\''))
}

fn unknown_filter(filter: &str) -> Failure {
    Failure::violation("InvalidFilter", format!("The filter '{filter}' is not supported."))
}
