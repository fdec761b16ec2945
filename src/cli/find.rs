//! Takes an account's inventory, and chooses a cluster in it by name. `tagsweep recover` is little more than that.

use std::path::{Path, PathBuf};

use tagsweep_api::{Access, Cloud};
use tokio::time::Instant;

use super::args::{PlaceFlags, RecoverArgs};
use super::context::{Context, access_for};
use super::values;
use crate::discover::{Lister, Sharing};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Existing};
use crate::guards;
use crate::input::kubeconfig;
use crate::input::metadata::FILE_NAME;
use crate::inventory::{self, Candidates, Fit, Inventory};
use crate::model::{Abort, Cluster, Warning, marks};
use crate::report::list::one_line;
use crate::report::{self, Page, Tone, json};
use crate::terminal::{Input, Progress, Scale};

/// Every cluster in these regions or, with none, in all that are enabled.
pub async fn inventory(
    context: &Context<'_>,
    cloud: &dyn Cloud,
    regions: &[String],
    account: Option<&str>,
) -> Result<Inventory> {
    let access = access_for(cloud, regions);
    context.load_credentials(cloud, &access).await?;
    let limits = context.limits();
    let place = if regions.is_empty() { context.words().everywhere() } else { regions.join(", ") };
    let headline = format!("listing the clusters in {place}");
    let _progress = Progress::start(context.terminal, context.words(), &headline, Scale::Accounts);
    context.worded(limits.within(take(context, cloud, &access, regions, account, limits.deadline)).await.flatten())
}

/// The same for the place that the flags name.
pub async fn inventory_in(context: &Context<'_>, cloud: &dyn Cloud, place: &PlaceFlags) -> Result<Inventory> {
    let regions = values::regions(&[context.conventions()], &place.region)?;
    let account = values::account(&[context.conventions()], place.account.as_deref())?;
    inventory(context, cloud, &regions, account.as_deref()).await
}

/// The same for any account, and with no display of progress.
pub async fn take(
    context: &Context<'_>,
    cloud: &dyn Cloud,
    access: &Access,
    regions: &[String],
    account: Option<&str>,
    deadline: Instant,
) -> std::result::Result<Inventory, Abort> {
    let (conventions, provider) = (context.conventions(), guards::connect(cloud, access, account).await?);
    let lister = Lister::new(provider, conventions, marks::any_cluster(conventions), Sharing::OneCluster);
    Inventory::take(lister, regions, deadline).await
}

/// The name that was typed or, with a kubeconfig, its server's.
pub async fn name_from(context: &Context<'_>, typed: Option<&str>, kubeconfig: Option<&Path>) -> Result<String> {
    match kubeconfig.map(Path::to_owned) {
        Some(path) => context.read(move || kubeconfig::read_host(&path)).await,
        None => Ok(typed.unwrap_or_default().to_owned()),
    }
}

/// The cluster that a name means, and how sure that is. It never picks among several: a person does.
pub async fn choose(context: &Context<'_>, inventory: &Inventory, name: &str) -> Result<(Fit, Cluster)> {
    let found = context.in_time(inventory::candidates(inventory, name)).await?;
    let Candidates { fit, mut clusters } =
        context.worded(found.ok_or_else(|| inventory::no_such_cluster(inventory, name)))?;
    context.terminal.tell(Page::default().warnings(&context.words().warnings(&inventory.warnings())));
    if clusters.len() > 1 {
        return Ok((Fit::Exact, ask_which(context, name, clusters).await?));
    }
    let cluster = clusters.remove(0);
    // Only an ID is unique: a name may also be that of a cluster which we could not see.
    let is_a_resources_id = inventory.listings.get(name).is_some_and(|found| cluster.identity.can_show_home(found));
    let is_certain = inventory.is_complete() || *cluster.id == *name || is_a_resources_id;
    Ok((if is_certain { fit } else { fit.max(Fit::Likely) }, cluster))
}

async fn ask_which(context: &Context<'_>, name: &str, mut clusters: Vec<Cluster>) -> Result<Cluster> {
    let problem = format!("{} clusters fit \"{name}\"", clusters.len());
    if !context.terminal.is_interactive(Input::Answers) {
        return Err(Failure::refused(problem)
            .because(clusters.iter().map(one_line))
            .remedy("Name one by its infra ID, with --region if they share it."));
    }
    let mut page = Page::default();
    page.line(Tone::Strong, format!("{problem}:"));
    for (number, cluster) in (1..).zip(&clusters) {
        page.line(Tone::Plain, format!("  {number}. {}", one_line(cluster)));
    }
    let answer = context.ask(&page, &format!("Which one? [1-{}] ", clusters.len())).await?;
    match answer.parse::<usize>() {
        Ok(number) if (1..=clusters.len()).contains(&number) => Ok(clusters.swap_remove(number - 1)),
        _ => Err(Failure::refused("none was chosen")),
    }
}

pub async fn recover(context: &Context<'_>, args: &RecoverArgs) -> Result<Exit> {
    let regions = values::regions(&[context.conventions()], &args.place.region)?;
    let out = writable_output(args)?;
    let name = name_from(context, args.name.as_deref(), args.kubeconfig.as_deref()).await?;
    let cloud = context.open_cloud(None).await?;
    let inventory = inventory_in(context, &*cloud, &args.place).await?;
    let (fit, cluster) = choose(context, &inventory, &name).await?;

    let fallback_region = access_for(&*cloud, &regions).region;
    let file = json::text(&inventory::metadata(&cluster, &inventory, &fallback_region));
    let mut warnings = Vec::from_iter((fit != Fit::Exact).then(|| Warning::InexactName(name.clone())));
    warnings.extend(inventory::installer_warning(&cluster, &inventory));
    let mut page = report::recover::page(&cluster, inventory.account(), &warnings);
    match out {
        Some(path) => {
            files::write(&path, &file, if args.force { Existing::Replace } else { Existing::Refuse })?;
            context.terminal.tell(page.line(Tone::Good, format!("Wrote {}.", path.display())));
        }
        None => {
            context.terminal.tell(&page);
            context.terminal.print(&file);
        }
    }
    Ok(Exit::Done)
}

/// The file to write, or `None` for standard output.
fn writable_output(args: &RecoverArgs) -> Result<Option<PathBuf>> {
    let Some(path) = args.out.as_ref().filter(|path| *path != "-") else { return Ok(None) };
    let path = if path.is_dir() { path.join(FILE_NAME) } else { path.clone() };
    if path.is_file() && !args.force && !files::is_standard_output(&path) {
        return Err(Failure::bad_input(format!("{} exists", path.display()))
            .remedy("Choose another name, or pass --force to replace it."));
    }
    files::check_output(&path, args.kubeconfig.as_deref())?;
    Ok(Some(path))
}
