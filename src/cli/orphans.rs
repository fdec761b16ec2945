//! `tagsweep orphans`: what clusters that no longer run have left.

use super::args::OrphansArgs;
use super::context::{Context, access_for};
use super::find;
use crate::failure::{Exit, Result};
use crate::inventory::orphans;
use crate::report::orphans::OrphanList;

pub async fn run(context: &Context<'_>, args: &OrphansArgs) -> Result<Exit> {
    let cloud = context.open_cloud(None).await?;
    let inventory = find::inventory_in(context, &*cloud, &args.place).await?;
    let found = context.in_time(orphans::find(&inventory)).await?;
    let list = OrphanList::of(&inventory, &found, &access_for(&*cloud, &args.place.region).region);
    context.print(&list, &list.page());
    let fails_check = args.check && !list.orphans.is_empty();
    Ok(if fails_check || !list.complete { Exit::Incomplete } else { Exit::Done })
}
