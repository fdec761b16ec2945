//! `tagsweep destroy`, in all its ways of naming a cluster.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tagsweep_api::{Access, Cloud, Gap, Id, Scope};
use tagsweep_aws::Aws;

use super::args::{DestroyArgs, Format, InstallerCommand};
use super::{Context, access_for, find, install_dir};
use crate::destroy::{Cleared, Destroyer};
use crate::discover::Scout;
use crate::execute::Limits;
use crate::failure::{Exit, Failure, Result};
use crate::identity::{Identity, TagMap};
use crate::input::metadata::{FILE_NAME, Metadata};
use crate::inventory::matching::Fit;
use crate::ownership::{Consent, Extent, Target};
use crate::protection::Protections;
use crate::report::{self, Endpoint, Outcome, Report, graph, html, text};
use crate::terminal::{Level, Page, Progress};
use crate::{files, gaps, guards};

pub async fn run(context: &Context<'_>, args: &DestroyArgs) -> Result<Exit> {
    let source = args.metadata.as_deref().unwrap_or(directory(context));
    let source = if source.is_dir() { source.join(FILE_NAME) } else { source.to_owned() };
    args.report.iter().try_for_each(|report| files::check_output(report, [&*source]))?;
    let result = destroy(context, args).await;
    let unwritten = args.report.as_ref().and_then(|path| {
        let page =
            result.as_ref().map_or_else(|failure| html::of_failure("tagsweep destroy", failure), html::of_destroy);
        files::write(path, &page, true).err()
    });
    unwritten.iter().for_each(|failure| context.complain(failure));
    let report = result?;
    let page = text::page(&report);
    page.render(false)
        .lines()
        .filter(|line| !line.is_empty())
        .for_each(|line| context.terminal.record(Level::Info, line));
    match context.common.output {
        Format::Text => context.show(&page, args.report.as_deref()),
        Format::Json => context.terminal.print(&report::json(&report)),
        Format::Dot => context.terminal.print(&graph::dot(&report)),
        Format::Mermaid => context.terminal.print(&graph::mermaid(&report)),
    }
    if matches!(args.installer, Some(InstallerCommand::Cluster(_))) && report.outcome == Outcome::Destroyed {
        install_dir::clear(directory(context), context.terminal);
        context.terminal.log(Level::Info, "Uninstallation complete!");
    }
    Ok(if report.exit() == Exit::Done && unwritten.is_some() { Exit::Incomplete } else { report.exit() })
}

fn directory<'a>(context: &'a Context<'_>) -> &'a Path {
    context.common.dir.as_deref().unwrap_or(Path::new("."))
}

/// The cluster as the arguments state it, or `None` when it has to be found by name.
async fn stated(context: &Context<'_>, args: &DestroyArgs) -> Result<Option<Metadata>> {
    let has_choice = args.metadata.is_some() || args.cluster.is_some() || !args.tag.is_empty();
    let read = async |path: PathBuf| context.read(move || Metadata::read(&path)).await;
    let metadata = match (&args.installer, &args.metadata) {
        (Some(_), _) if has_choice => {
            return Err(Failure::bad_input(
                "this subcommand takes the cluster from --dir, not from --metadata, --cluster or --tag",
            ));
        }
        (Some(_), _) => {
            install_dir::open_log(directory(context), context.terminal, args.dry_run)?;
            read(directory(context).join(FILE_NAME)).await?
        }
        _ if has_choice && context.common.dir.is_some() => {
            return Err(Failure::bad_input("--dir is only for `destroy cluster` and `destroy bootstrap`"));
        }
        _ if !has_choice => {
            return Err(Failure::bad_input("say which cluster to destroy").remedy(
                "Pass --metadata FILE, --cluster NAME or --tag KEY=VALUE, or run `tagsweep destroy cluster --dir DIR`.",
            ));
        }
        (None, Some(path)) => read(path.clone()).await?,
        (None, None) if args.cluster.is_some() => return Ok(None),
        (None, None) => {
            let region = args.region.as_deref().expect("--tag requires it");
            let target = Target::new(identity_of_tags(&args.tag)?, vec![region.into()]);
            Metadata { target, access: Access::in_region(region) }
        }
    };
    match args.region.as_ref().filter(|region| **region != metadata.access.region) {
        Some(region) => {
            Err(Failure::bad_input(format!("--region is {region}, but the file says {}", metadata.access.region)))
        }
        None => Ok(Some(metadata)),
    }
}

pub fn identity_of_tags(tags: &[String]) -> Result<Identity> {
    let map = |tag: &String| {
        let (key, value) =
            tag.split_once('=').ok_or_else(|| Failure::bad_input(format!("the tag {tag} is not KEY=VALUE")))?;
        Ok(TagMap::from([(key.to_owned(), value.to_owned())]))
    };
    let identity = Identity::new(tags.iter().map(map).collect::<Result<_>>()?, None);
    identity.map_err(|why| Failure::bad_input(format!("the command line {why}")))
}

async fn by_name(context: &Context<'_>, cloud: &Aws, args: &DestroyArgs) -> Result<Metadata> {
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
    let mut target = cluster.target();
    if target.regions.is_empty() {
        target.regions.extend(regions.iter().map(|region| region.as_str().into()));
    }
    let has_failed =
        |(scope, gap): &&(Scope, Gap)| matches!(scope, Scope::Region(_)) && !gaps::is_permanent(&gap.problem);
    target.failed_regions = inventory.unread.iter().filter(has_failed).cloned().collect();
    let home: Vec<_> = target.regions.iter().map(ToString::to_string).collect();
    Ok(Metadata { target, access: access_for(cloud, &home) })
}

async fn destroy(context: &Context<'_>, args: &DestroyArgs) -> Result<Report> {
    let stated = stated(context, args).await?;
    let is_piped_in = args.metadata.as_ref().is_some_and(|path| path == "-");
    let is_attended = context.terminal.is_interactive(is_piped_in) && !args.yes && args.installer.is_none();
    let asks = is_attended && !args.dry_run;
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
        None => by_name(context, &cloud, args).await?,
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
    let scout = Scout::new(provider, target.identity.search(), false);
    let mut job = Job { context, args, scout, target, access, is_attended };
    if !(args.dry_run || asks) {
        return job.destroy(&[]).await;
    }
    let Plan { report, consent, protected } = job.plan().await?;
    if args.dry_run || report.outcome == Outcome::NothingFound {
        return Ok(Report { dry_run: args.dry_run, ..report });
    }
    let question = format!("Destroy {} in account {}?", report.cluster.label, report.account);
    context.confirm(&text::page(&report), &question).await?;
    job.target.consent = Some(consent);
    job.destroy(&protected).await
}

/// A cluster that has been chosen, in an account that has been reached.
struct Job<'a> {
    context: &'a Context<'a>,
    args: &'a DestroyArgs,
    scout: Arc<Scout>,
    target: Target,
    access: Access,
    /// Whether a person sees the plan before anything is deleted.
    is_attended: bool,
}

/// A plan to show, and what a destroy that follows it takes over.
struct Plan {
    report: Report,
    consent: Consent,
    protected: Vec<Id>,
}

impl Job<'_> {
    async fn plan(&self) -> Result<Plan> {
        let (progress, limits) = (self.progress("looking for"), self.context.limits());
        let destroyer = self.destroyer(&progress, &limits);
        let mut cleared = self.survey(&destroyer, true).await?;
        if self.args.dry_run {
            destroyer.check_listings(&cleared.situation)?;
        }
        let protections = destroyer.read_protection(&mut cleared, &Protections::default(), |_| true).await?;
        // The plan may be on the screen for an hour, and any tag may change meanwhile.
        cleared.situation.world.resources().for_each(|resource| self.scout.provider.forget(resource));
        let (consent, protected) = (cleared.consent(), protections.protected().map(|(id, _)| id.clone()).collect());
        Ok(Plan { report: self.with_endpoints(destroyer.preview(cleared)), consent, protected })
    }

    /// What a plan has shown as `protected` is asked about again. Of the rest, refusals tell.
    async fn destroy(&self, protected: &[Id]) -> Result<Report> {
        let (progress, limits) = (self.progress("destroying"), self.context.limits());
        let destroyer = self.destroyer(&progress, &limits);
        let mut cleared = self.survey(&destroyer, false).await?;
        destroyer.read_protection(&mut cleared, &Protections::default(), |id| protected.contains(id)).await?;
        Ok(self.with_endpoints(destroyer.execute(cleared).await))
    }

    async fn survey(&self, destroyer: &Destroyer<'_>, whole: bool) -> Result<Cleared> {
        let mut cleared = destroyer.survey(self.scout.tick(), whole).await?;
        guards::check_keep_tags(&self.target, &cleared.situation.judgement, self.is_attended, &mut cleared.warnings)?;
        Ok(cleared)
    }

    fn progress(&self, verb: &str) -> Progress {
        let (what, account) = (self.target.label(), self.scout.provider.account());
        Progress::start(
            self.context.terminal,
            &format!("{verb} {what} in account {account}, {}", self.access.region),
            false,
        )
    }

    fn destroyer<'a>(&'a self, progress: &'a Progress, limits: &'a Limits) -> Destroyer<'a> {
        Destroyer {
            scout: &self.scout,
            target: Arc::new(self.target.clone()),
            lift_protection: self.args.disable_protection,
            allow_managed: self.args.allow_managed,
            presumed_gone: HashSet::new(),
            limits,
            observer: progress,
        }
    }

    fn with_endpoints(&self, report: Report) -> Report {
        let endpoints = self.access.endpoints.iter().map(|e| Endpoint { name: e.service.clone(), url: e.url.clone() });
        Report { endpoints: endpoints.collect(), ..report }
    }
}
