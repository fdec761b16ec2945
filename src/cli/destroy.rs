//! `tagsweep destroy`, in all its ways of naming a cluster.

use std::path::Path;
use std::sync::Arc;

use tagsweep_api::{Access, Cloud};

use super::args::{DestroyArgs, Format, InstallerCommand};
use super::{Context, access_for, find, install_dir};
use crate::destroy::Destroyer;
use crate::discover::Scout;
use crate::failure::{Exit, Failure, Result};
use crate::identity::{Identity, TagMap};
use crate::input::metadata::{FILE_NAME, Metadata};
use crate::inventory::matching::Fit;
use crate::ownership::{Extent, Target};
use crate::report::{self, Endpoint, Outcome, Report, graph, html, text};
use crate::terminal::{Level, Page, Progress};
use crate::{files, guards};

pub async fn run(context: &Context<'_>, args: &DestroyArgs) -> Result<Exit> {
    let source = args.metadata.as_deref().unwrap_or(directory(context));
    let source = if source.is_dir() { source.join(FILE_NAME) } else { source.to_owned() };
    files::check_outputs(args.report.as_deref(), [&*source])?;
    let result = destroy(context, args).await;
    if let Some(path) = &args.report {
        let page =
            result.as_ref().map_or_else(|failure| html::of_failure("tagsweep destroy", failure), html::of_destroy);
        files::write(path, &page, true)
            .unwrap_or_else(|failure| context.terminal.log(Level::Warn, &failure.sentence()));
    }
    let report = result?;
    let page = text::page(&report);
    page.render(false)
        .lines()
        .filter(|line| !line.is_empty())
        .for_each(|line| context.terminal.record(Level::Info, line));
    match context.common.output {
        Format::Text => context.terminal.print_page(&page),
        Format::Json => context.terminal.print(&report::json(&report)),
        Format::Dot => context.terminal.print(&graph::dot(&report)),
        Format::Mermaid => context.terminal.print(&graph::mermaid(&report)),
    }
    if matches!(args.installer, Some(InstallerCommand::Cluster(_))) && report.outcome == Outcome::Destroyed {
        install_dir::clear(directory(context), context.terminal);
        context.terminal.log(Level::Info, "Uninstallation complete!");
    }
    Ok(report.exit())
}

fn directory<'a>(context: &'a Context<'_>) -> &'a Path {
    context.common.dir.as_deref().unwrap_or(Path::new("."))
}

/// The cluster as the arguments state it, or `None` when it has to be found by name.
fn stated(context: &Context<'_>, args: &DestroyArgs) -> Result<Option<Metadata>> {
    let has_choice = args.metadata.is_some() || args.cluster.is_some() || !args.tag.is_empty();
    let metadata = match (&args.installer, &args.metadata) {
        (Some(_), _) if has_choice => {
            return Err(Failure::bad_input(
                "this subcommand takes the cluster from --dir, not from --metadata, --cluster or --tag",
            ));
        }
        (Some(_), _) => {
            install_dir::open_log(directory(context), context.terminal, args.dry_run)?;
            Metadata::read(&directory(context).join(FILE_NAME))?
        }
        _ if has_choice && context.common.dir.is_some() => {
            return Err(Failure::bad_input("--dir is only for `destroy cluster` and `destroy bootstrap`"));
        }
        _ if !has_choice => {
            return Err(Failure::bad_input("say which cluster to destroy").remedy(
                "Pass --metadata FILE, --cluster NAME or --tag KEY=VALUE, or run `tagsweep destroy cluster --dir DIR`.",
            ));
        }
        (None, Some(path)) => Metadata::read(path)?,
        (None, None) if args.cluster.is_some() => return Ok(None),
        (None, None) => of_tags(&args.tag, args.region.as_deref().expect("--tag requires it"))?,
    };
    match args.region.as_ref().filter(|region| **region != metadata.access.region) {
        Some(region) => {
            Err(Failure::bad_input(format!("--region is {region}, but the file says {}", metadata.access.region)))
        }
        None => Ok(Some(metadata)),
    }
}

fn of_tags(tags: &[String], region: &str) -> Result<Metadata> {
    let map = |tag: &String| {
        let (key, value) =
            tag.split_once('=').ok_or_else(|| Failure::bad_input(format!("--tag {tag} is not KEY=VALUE")))?;
        Ok(TagMap::from([(key.to_owned(), value.to_owned())]))
    };
    let identity = Identity::new(tags.iter().map(map).collect::<Result<_>>()?, None);
    let identity = identity.map_err(|why| Failure::bad_input(format!("--tag {why}")))?;
    Ok(Metadata { target: Target::new(identity, vec![region.into()]), access: Access::in_region(region) })
}

async fn by_name(context: &Context<'_>, cloud: &dyn Cloud, args: &DestroyArgs) -> Result<Metadata> {
    let (name, regions) = (args.cluster.as_deref().unwrap_or_default(), Vec::from_iter(args.region.clone()));
    let inventory = find::inventory(context, cloud, &regions, args.account.as_deref()).await?;
    let (fit, cluster) = find::choose(context, &inventory, name).await?;
    if fit != Fit::Exact && !args.dry_run {
        let doubt = format!("\"{name}\" is not the exact name of {}", cluster.id);
        if !context.terminal.is_interactive(false) {
            return Err(Failure::refused(doubt).remedy(format!("If that is the one, pass --cluster {}.", cluster.id)));
        }
        context.confirm(&Page::default(), &format!("{doubt}. Is that the one you mean?")).await?;
    }
    let home: Vec<_> = cluster.regions.iter().map(ToString::to_string).chain(regions).collect();
    Ok(Metadata { target: cluster.target(), access: access_for(cloud, &home) })
}

async fn destroy(context: &Context<'_>, args: &DestroyArgs) -> Result<Report> {
    let stated = stated(context, args)?;
    let is_piped_in = args.metadata.as_ref().is_some_and(|path| path == "-");
    let asks = context.terminal.is_interactive(is_piped_in) && !args.yes && !args.dry_run && args.installer.is_none();
    let names_a_cluster = |metadata: &Metadata| args.tag.is_empty() && metadata.target.identity.names_a_cluster();
    if !(asks || args.yes || args.dry_run || stated.as_ref().is_some_and(names_a_cluster)) {
        return Err(Failure::refused(
            "nobody can be asked, and only a metadata file that names a cluster is consent enough",
        )
        .remedy("See the plan with --dry-run, then pass --yes."));
    }
    let cloud = context.cloud().await?;
    let Metadata { mut target, mut access } = match stated {
        Some(metadata) => metadata,
        None => by_name(context, &*cloud, args).await?,
    };
    target.domain = args.cluster_domain.clone().or(target.domain);
    let later = args
        .installer
        .iter()
        .map(|(InstallerCommand::Cluster(keeping) | InstallerCommand::Bootstrap(keeping))| keeping);
    for keeping in later.chain([&args.keeping]) {
        target.keep_kinds.extend(&keeping.keep);
        target.keep_tags.extend(keeping.keep_tag.iter().cloned());
    }
    if matches!(args.installer, Some(InstallerCommand::Bootstrap(_))) {
        target.extent = Extent::Bootstrap;
    }
    access.zone_role = args.hosted_zone_role.clone().or(access.zone_role);
    access.endpoints.iter().for_each(|e| {
        context.terminal.log(Level::Info, &format!("the file sends calls for {} to {}", e.service, e.url))
    });

    let provider = context.limits().bound(async { Ok(cloud.connect(&access).await?) }).await?;
    guards::check_account(provider.account(), args.account.as_deref())?;
    let job = Job {
        context,
        args,
        scout: Scout::new(provider, target.identity.search(), false),
        target: Arc::new(target),
        access,
    };
    if args.dry_run || asks {
        let plan = job.run(true).await?;
        if args.dry_run || plan.outcome == Outcome::NothingFound {
            return Ok(Report { dry_run: args.dry_run, ..plan });
        }
        context
            .confirm(&text::page(&plan), &format!("Destroy {} in account {}?", plan.cluster.label, plan.account))
            .await?;
    }
    job.run(false).await
}

struct Job<'a> {
    context: &'a Context<'a>,
    args: &'a DestroyArgs,
    scout: Arc<Scout>,
    target: Arc<Target>,
    access: Access,
}

impl Job<'_> {
    /// Always starts with a fresh look: a plan may have been on the screen for an hour.
    async fn run(&self, only_plan: bool) -> Result<Report> {
        let (verb, what) = (if only_plan { "looking for" } else { "destroying" }, self.target.label());
        let headline = format!("{verb} {what} in account {}, {}", self.scout.provider.account(), self.access.region);
        let progress = Progress::start(self.context.terminal, &headline, false);
        let destroyer = Destroyer {
            scout: &self.scout,
            target: self.target.clone(),
            lift_protection: self.args.disable_protection,
            allow_managed: self.args.allow_managed,
            limits: &self.context.limits(),
            observer: &progress,
        };
        let cleared = destroyer.survey(self.scout.tick(), only_plan).await?;
        if self.args.dry_run {
            destroyer.check_scan(&cleared)?;
        }
        let items = &cleared.situation.judgement.items;
        let unmatched =
            self.target.keep_tags.iter().filter(|tag| !items.values().any(|judged| tag.matches(&judged.resource)));
        let unmatched: Vec<_> =
            unmatched.map(|tag| format!("--keep-tag {tag} matches nothing of the cluster's")).collect();
        let mut report = if only_plan { destroyer.preview(cleared) } else { destroyer.execute(cleared).await };
        report.warnings.extend(unmatched.into_iter().filter(|_| only_plan));
        let endpoints = self
            .access
            .endpoints
            .iter()
            .map(|endpoint| Endpoint { name: endpoint.service.clone(), url: endpoint.url.clone() });
        Ok(Report { endpoints: endpoints.collect(), ..report })
    }
}
