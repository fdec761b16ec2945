//! `tagsweep list`: the clusters of one account, or of all that a config names.

use std::sync::Arc;

use futures::future::join_all;
use tagsweep_api::{Access, Cloud, Conventions};

use super::accounts::{self, Account};
use super::args::{Format, ListArgs};
use super::context::Context;
use super::{find, values};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Existing};
use crate::input::checks;
use crate::input::reaper_config::{AccountSection, ReaperConfig};
use crate::limits::Limits;
use crate::model::{Abort, Cluster, UsageQuery};
use crate::reap::matches_id_or_name;
use crate::report::list::{ClusterList, ClusterLists, SortKey, UnreadAccount, csv, html, text};
use crate::report::{Page, Words, json};
use crate::terminal::{Progress, Scale};
use crate::words::count;

/// One account to list.
struct Place {
    conventions: &'static dyn Conventions,
    cloud: Arc<dyn Cloud>,
    account: Option<String>,
    regions: Vec<String>,
    access: Access,
    usage: UsageQuery,
}

pub async fn run(context: &Context<'_>, args: &ListArgs) -> Result<Exit> {
    if let Some(page) = &args.report {
        files::check_output(page, args.config.as_deref())?;
    }
    let config = context.read_config(args.config.as_deref()).await?;
    let lists = list_all(context, args, &config).await?;
    let page = args.report.as_deref().map(|path| files::write(path, &html::page(&lists), Existing::Replace));
    show(context, args, &lists);

    let unwritten = page.and_then(Result::err);
    lists.errors.iter().map(|unread| &unread.error).chain(&unwritten).for_each(|failure| context.complain(failure));
    let is_complete = lists.errors.is_empty() && lists.accounts.iter().all(|list| list.is_complete);
    Ok(if is_complete && unwritten.is_none() { Exit::Done } else { Exit::Incomplete })
}

async fn list_all(context: &Context<'_>, args: &ListArgs, config: &ReaperConfig) -> Result<ClusterLists> {
    let platforms = accounts::platforms_in(context, config);
    let regions = values::regions(&platforms, &args.place.region)?;
    let named = values::account(&platforms, args.place.account.as_deref())?;
    let is_named = |entry: &&AccountSection| named.as_ref().is_none_or(|id| entry.id.0 == *id);
    let entries: Vec<_> = if config.accounts().is_empty() {
        vec![None]
    } else {
        config.accounts().iter().filter(is_named).map(Some).collect()
    };
    let accounts = accounts::open(context, entries.into_iter()).await?;
    let place = |account| Place::of(account, args, config, &regions, named.as_ref());
    let places: Vec<_> = accounts.into_iter().map(place).collect::<Result<_>>()?;
    let first = places.first().ok_or_else(|| Failure::refused("the config does not list what --account names"))?;
    // With several accounts, a failure is met again and reported for each.
    if let (Err(failure), 1) = (context.load_credentials(&*first.cloud, &first.access).await, places.len()) {
        return Err(failure);
    }

    let platforms: Vec<_> = places.iter().map(|place| Words::new(place.conventions)).collect();
    let (limits, words) = (context.limits(), Words::common_to(&platforms).unwrap_or(context.words()));
    let headline = match &places[..] {
        [only] if only.regions.is_empty() => {
            format!("listing the clusters in {}", Words::new(only.conventions).everywhere())
        }
        [only] => format!("listing the clusters in {}", only.regions.join(", ")),
        _ => format!("listing the clusters of {}", count(places.len(), words.nouns.account)),
    };
    let _progress = Progress::start(context.terminal, words, &headline, Scale::Accounts);
    let listed = join_all(places.iter().map(|place| list_one(context, args, place, &limits))).await;
    gather(places, listed)
}

/// It fails only if no account could be listed, or the run was interrupted.
fn gather(places: Vec<Place>, listed: Vec<std::result::Result<ClusterList, Abort>>) -> Result<ClusterLists> {
    let have_all_failed = listed.iter().all(|list| list.is_err());
    let (mut accounts, mut errors) = (Vec::new(), Vec::new());
    for (Place { account, conventions, .. }, list) in places.into_iter().zip(listed) {
        let words = Words::new(conventions);
        match list {
            Ok(list) => accounts.push(list),
            Err(abort) if have_all_failed || matches!(abort, Abort::Interrupted) => return Err(words.failure(&abort)),
            Err(abort) => {
                let failure = words.failure(&abort);
                let message = format!("{}: {}", words.account(account.as_deref().unwrap_or_default()), failure.message);
                errors.push(UnreadAccount { account, error: Failure { message, ..failure } });
            }
        }
    }
    Ok(ClusterLists::new(accounts, errors))
}

impl Place {
    /// The flags win over the config.
    fn of(
        account: Account<'_>,
        args: &ListArgs,
        config: &ReaperConfig,
        regions: &[String],
        named: Option<&String>,
    ) -> Result<Place> {
        let regions = account.regions(regions, config)?.unwrap_or_default();
        let mut usage = args.usage.query();
        usage.cost |= args.sort == Some(SortKey::Cost);
        let layers = [Some(&config.rules), account.entry.map(|entry| &entry.rules)];
        usage.owner_keys.extend(layers.into_iter().flatten().flat_map(|rules| checks::values(&rules.owner_tags)));
        let (id, access) = (account.id(named)?, account.access(&regions));
        Ok(Place { conventions: account.conventions, cloud: account.cloud, account: id, access, regions, usage })
    }
}

async fn list_one(
    context: &Context<'_>,
    args: &ListArgs,
    Place { conventions, cloud, account, regions, access, usage }: &Place,
    limits: &Limits,
) -> std::result::Result<ClusterList, Abort> {
    let context = &context.on(*conventions);
    let take = find::take(context, &**cloud, access, regions, account.as_deref(), limits.deadline);
    let mut inventory = limits.within(take).await??;
    if let Some(pattern) = &args.pattern {
        let pattern = if pattern.contains(['*', '?']) { pattern.clone() } else { format!("*{pattern}*") };
        let is_wanted = |cluster: &&Cluster| matches_id_or_name(&pattern, cluster);
        inventory.clusters = inventory.clusters.iter().filter(is_wanted).cloned().collect();
    }
    limits.within(inventory.add_usage(usage)).await?;
    let mut list = ClusterList::of(&inventory);
    if let Some(key) = args.sort {
        list.sort(key);
    }
    Ok(list)
}

fn show(context: &Context<'_>, args: &ListArgs, lists: &ClusterLists) {
    match context.common.output {
        Format::Json if args.config.is_some() => context.terminal.print(&json::text(lists)),
        Format::Json => context.terminal.print(&json::text(&lists.accounts[0])),
        Format::Csv => {
            context.terminal.print(&csv::text(&lists.accounts));
            lists.accounts.iter().for_each(|list| context.terminal.tell(Page::default().warnings(&list.warnings)));
        }
        _ => context.show(&text::page(&lists.accounts), args.report.as_deref()),
    }
}
