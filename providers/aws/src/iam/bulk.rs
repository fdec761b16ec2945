//! Reads all roles or all users in one call, which also tells their tags and their policies.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use aws_sdk_iam::types::{AttachedPolicy, EntityType, PolicyDetail, Tag};

use super::tags;
use crate::handler::prelude::*;

/// A page of the bulk call takes about as long as this many single reads.
const WORTH_A_PAGE: usize = 20;
/// IAM cuts a page short by its size, so one that may hold 1,000 entities often has no more than this.
const USUAL_PAGE: usize = 100;

/// What the bulk call has told of one account.
#[derive(Default)]
pub struct BulkReads(Mutex<State>);

/// The part of [`BulkReads`] that its lock guards.
#[derive(Default)]
struct State {
    /// The kinds that have been read in bulk, or tried to be.
    tried: HashSet<EntityType>,
    /// Those of clusters' entities, by the entity's unique ID.
    policies: HashMap<String, Policies>,
}

/// The policies of a role or a user.
#[derive(Default)]
pub struct Policies {
    /// The names of those that are written in it.
    pub inline: Vec<String>,
    /// The ARNs of the managed ones.
    pub attached: Vec<String>,
}

/// One entity of the reply.
struct Details {
    unique_id: String,
    tags: Tags,
    policies: Policies,
}

impl Details {
    fn new(
        unique_id: Option<String>,
        own_tags: Option<Vec<Tag>>,
        inline: Option<Vec<PolicyDetail>>,
        attached: Option<Vec<AttachedPolicy>>,
    ) -> Details {
        let policies = Policies {
            inline: inline.into_iter().flatten().filter_map(|policy| policy.policy_name).collect(),
            attached: attached.into_iter().flatten().filter_map(|policy| policy.policy_arn).collect(),
        };
        Details { unique_id: text(unique_id), tags: tags(own_tags), policies }
    }
}

impl BulkReads {
    /// The policies that it had when it was read, which saves listing them. They are given out once, since IAM refuses
    /// the delete of an entity that has gained another, and they are then listed after all.
    pub fn take_policies(&self, entity: &Resource) -> Option<Policies> {
        self.state().policies.remove(entity.handle::<String>()?)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }
}

/// Caches the tags of all roles or users at once, where many are unknown. If that fails they are read singly.
pub async fn read_tags(client: &RegionClient, query: Query<'_>, kind: EntityType, listed: &[Resource]) {
    let session = &client.session;
    let is_first_time = session.bulk_reads.state().tried.insert(kind.clone());
    // Only these are cached. One that is forgotten while the pages are read must be read after that.
    let unknown: Vec<_> = listed.iter().filter(|entity| !session.tags.knows(entity)).collect();
    let expected_pages = if is_first_time { 1 } else { listed.len().div_ceil(USUAL_PAGE) };
    if unknown.len() <= WORTH_A_PAGE * expected_pages {
        return;
    }
    let details = pages!(
        client,
        iam.get_account_authorization_details().filter(kind.clone()).max_items(1000),
        set_marker(marker),
        |page| {
            let roles = (page.role_detail_list.into_iter().flatten()).map(|role| {
                Details::new(role.role_id, role.tags, role.role_policy_list, role.attached_managed_policies)
            });
            let users = (page.user_detail_list.into_iter().flatten()).map(|user| {
                Details::new(user.user_id, user.tags, user.user_policy_list, user.attached_managed_policies)
            });
            roles.chain(users).collect::<Vec<_>>()
        }
    );
    let mut by_id: HashMap<_, _> = details.into_iter().flatten().map(|it| (it.unique_id.clone(), it)).collect();
    for entity in unknown {
        let Some(details) = entity.handle::<String>().and_then(|id| by_id.remove(id)) else { continue };
        let tagged = session.tags.remember(entity.clone(), Ok(details.tags), query);
        if query.wants(&tagged) {
            session.bulk_reads.state().policies.insert(details.unique_id, details.policies);
        }
    }
}
