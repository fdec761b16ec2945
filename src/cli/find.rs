//! `tagsweep list` and `tagsweep recover`, and the choosing of a cluster by name.

use tagsweep_api::Cloud;
use tagsweep_aws::Aws;

use super::args::{Format, RecoverArgs};
use super::{Context, access_for};
use crate::discover::Scout;
use crate::failure::{Exit, Failure, Result};
use crate::identity::marks;
use crate::input::metadata::FILE_NAME;
use crate::inventory::listing::{Listing, Row};
use crate::inventory::matching::{self, Fit};
use crate::inventory::{Cluster, Inventory, recover};
use crate::report::json;
use crate::terminal::{Page, Progress, Tone};
use crate::{files, guards};

pub async fn inventory(
    context: &Context<'_>,
    cloud: &Aws,
    regions: &[String],
    account: Option<&str>,
) -> Result<Inventory> {
    let place = if regions.is_empty() { "every enabled region".into() } else { regions.join(", ") };
    let access = access_for(cloud, regions);
    context.sign_in(cloud, &access).await?;
    let limits = context.limits();
    let _progress = Progress::start(context.terminal, &format!("looking for clusters in {place}"), true);
    let take = async {
        let provider = cloud.connect(&access).await?;
        guards::check_account(provider.account(), account)?;
        Inventory::take(Scout::new(provider, marks::any_cluster(), false), regions, limits.deadline).await
    };
    limits.bound(take).await
}

pub async fn list(context: &Context<'_>, regions: &[String]) -> Result<Exit> {
    let inventory = inventory(context, &*context.cloud().await?, regions, None).await?;
    let listing = Listing::of(&inventory);
    match context.common.output {
        Format::Json => context.terminal.print(&json(&listing)),
        _ => context.terminal.print_page(&listing.page(&inventory.place())),
    }
    Ok(if inventory.is_complete() { Exit::Done } else { Exit::Incomplete })
}

/// Never picks among several: a person does, or the command is refused.
pub async fn choose(context: &Context<'_>, inventory: &Inventory, name: &str) -> Result<(Fit, Cluster)> {
    let found = context.limits().bound(async { Ok(matching::candidates(inventory, name).await) }).await?;
    let (fit, mut clusters) = found.ok_or_else(|| matching::no_such_cluster(inventory, name))?;
    context.terminal.tell(Page::default().warnings(&inventory.warnings));
    if clusters.len() == 1 {
        // Only an infra ID is unique: a name may also be that of a cluster which we could not see.
        let is_certain = inventory.is_complete() || clusters[0].id == name;
        return Ok((if is_certain { fit } else { fit.max(Fit::Likely) }, clusters.remove(0)));
    }
    let (problem, lines) =
        (format!("{} clusters fit \"{name}\"", clusters.len()), clusters.iter().map(|c| Row::of(c).one_line()));
    if !context.terminal.is_interactive(false) {
        return Err(Failure::refused(problem)
            .because(lines)
            .remedy("Name one by its infra ID, with --region if they share it."));
    }
    let mut page = Page::default();
    page.line(Tone::Strong, format!("{problem}:"));
    lines.enumerate().for_each(|(at, line)| _ = page.line(Tone::Plain, format!("  {}. {line}", at + 1)));
    let answer = context.ask(&page, &format!("Which one? [1-{}] ", clusters.len())).await?;
    match answer.parse::<usize>().ok().filter(|number| (1..=clusters.len()).contains(number)) {
        Some(number) => Ok((Fit::Exact, clusters.swap_remove(number - 1))),
        None => Err(Failure::refused("none was chosen")),
    }
}

pub async fn recover(context: &Context<'_>, args: &RecoverArgs) -> Result<Exit> {
    let out = args
        .out
        .as_ref()
        .filter(|path| *path != "-")
        .map(|path| if path.is_dir() { path.join(FILE_NAME) } else { path.clone() });
    if let Some(path) = &out {
        if path.is_file() && !args.force && !files::is_standard_output(path) {
            return Err(Failure::bad_input(format!("{} exists", path.display()))
                .remedy("Choose another name, or pass --force to replace it."));
        }
        files::check_writable(path)?;
    }
    let cloud = context.cloud().await?;
    let inventory = inventory(context, &cloud, &args.region, None).await?;
    let (fit, cluster) = choose(context, &inventory, &args.name).await?;
    let (file, sources) = recover::metadata(&cluster, &access_for(&*cloud, &args.region).region);

    let mut page = Page::default();
    page.line(
        Tone::Strong,
        format!("Found {} in account {}", Row::of(&cluster).one_line(), inventory.scout.provider.account()),
    );
    for (field, source) in sources {
        page.spans([(Tone::Plain, format!("  {field:<22}")), (Tone::Faint, source)]);
    }
    if fit != Fit::Exact {
        page.warnings(&[format!(
            "\"{}\" is not known to be its exact name; check that this is the cluster you mean",
            args.name
        )]);
    }
    page.warnings(recover::warning(&cluster, &inventory).as_slice());
    match &out {
        Some(path) => {
            files::write(path, &json(&file), args.force)?;
            context.terminal.tell(page.line(Tone::Good, format!("Wrote {}.", path.display())));
        }
        None => {
            context.terminal.tell(&page);
            context.terminal.print(&json(&file));
        }
    }
    Ok(Exit::Done)
}
