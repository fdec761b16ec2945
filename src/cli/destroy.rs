//! `tagsweep destroy`: gets consent, destroys the cluster, and shows the result.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use tagsweep_api::json::Object;
use tagsweep_api::{Access, Id, Resource};

use super::args::{DestroyArgs, Format, InstallerCommand};
use super::context::Context;
use super::install_dir;
use super::target::{self, Flags, directory};
use crate::destroy::{Checked, Destroyer, GlobalListing, Managed};
use crate::discover::{Lister, Protections, Sharing};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Existing};
use crate::guards::{self, Attendance, Overrule};
use crate::input::destroy_plan::DestroyPlan;
use crate::input::metadata::{FILE_NAME, Metadata};
use crate::inventory::usage_of;
use crate::limits::Limits;
use crate::model::{Abort, Consent, FoundReprieve, Outcome, Target};
use crate::report::destroy::{Length, Report, graph, html, text};
use crate::report::{self, UsageFields, json};
use crate::terminal::{Input, Level, Progress, Scale};
use crate::words::span;

pub async fn run(context: &Context<'_>, args: &DestroyArgs) -> Result<Exit> {
    if args.out.is_some() && !args.dry_run {
        return Err(Failure::bad_input("--out saves a plan, and needs --dry-run"));
    }
    let inputs = inputs_of(args, context.common.dir.as_deref());
    for (output, other) in [(&args.report, &args.out), (&args.out, &args.report)] {
        let others = inputs.iter().chain(other).map(PathBuf::as_path);
        output.as_deref().map_or(Ok(()), |output| files::check_output(output, others))?;
    }
    let result = destroy(context, args).await;
    let is_page_lost = write_page(args, &result).inspect_err(|failure| context.complain(failure)).is_err();
    let report = result?;
    show(context, args, &report);
    if matches!(args.installer, Some(InstallerCommand::Cluster(_))) && report.outcome == Outcome::Destroyed {
        install_dir::clear(directory(context), context.terminal);
        context.terminal.log(Level::Info, "Uninstallation complete!");
    }
    Ok(if report.exit() == Exit::Done && is_page_lost { Exit::Incomplete } else { report.exit() })
}

/// Every file that the arguments name, to read or to write.
pub fn files_of(args: &DestroyArgs, directory: Option<&Path>) -> Vec<PathBuf> {
    inputs_of(args, directory).into_iter().chain(args.out.clone()).chain(args.report.clone()).collect()
}

fn inputs_of(args: &DestroyArgs, directory: Option<&Path>) -> Vec<PathBuf> {
    let source = args.metadata.as_deref().or(directory).unwrap_or(Path::new("."));
    let metadata = if source.is_dir() { source.join(FILE_NAME) } else { source.to_owned() };
    [Some(metadata), args.plan.clone(), args.kubeconfig.clone()].into_iter().flatten().collect()
}

fn write_page(args: &DestroyArgs, result: &Result<Report>) -> Result {
    let Some(path) = &args.report else { return Ok(()) };
    let page = match result {
        Ok(report) => html::page(report),
        Err(failure) => report::html::of_failure("tagsweep destroy", failure),
    };
    files::write(path, &page, Existing::Replace)
}

fn show(context: &Context<'_>, args: &DestroyArgs, report: &Report) {
    let terminal = context.terminal;
    for line in text::page(report, Length::Full).render(false).lines().filter(|line| !line.is_empty()) {
        terminal.record(Level::Info, line);
    }
    let length = if terminal.prints_to_screen() { length_on_screen(args) } else { Length::Full };
    match context.common.output {
        Format::Text | Format::Csv => {
            context.show(&text::page(report, length), args.report.iter().chain(&args.out).map(PathBuf::as_path))
        }
        Format::Json => terminal.print(&json::text(report)),
        Format::Dot => terminal.print(&graph::dot(report)),
        Format::Mermaid => terminal.print(&graph::mermaid(report)),
    }
}

fn length_on_screen(args: &DestroyArgs) -> Length {
    if args.all { Length::Full } else { Length::Short }
}

async fn destroy(context: &Context<'_>, args: &DestroyArgs) -> Result<Report> {
    let file = target::read_file(context, args).await?;
    let in_file = file.as_ref().map(|file| file.target.conventions().name());
    let named = context.common.platform.is_some().then(|| context.conventions().name());
    if let Some((named, in_file)) = named.zip(in_file).filter(|(named, in_file)| named != in_file) {
        return Err(Failure::bad_input(format!("--platform is {named}, but the file is for {in_file}")));
    }
    let context = &file.as_ref().map_or(*context, |file| context.on(file.target.conventions()));
    let mut job = Job::prepare(context, args, file).await?;
    if job.attendance == Attendance::Unattended && !args.dry_run {
        return context.worded(job.destroy(&[]).await);
    }
    let Plan { mut report, saved, consent, protected, reprieve } = context.worded(job.plan().await)?;
    if let Some(path) = &args.out {
        files::write(path, &json::text(&saved), Existing::Replace)?;
    }
    if args.dry_run || report.outcome == Outcome::NothingFound {
        report.dry_run = args.dry_run;
        return Ok(report);
    }
    let despite = if reprieve.is_some() { ", although it is kept" } else { "" };
    let question =
        format!("Destroy {} in {}{despite}?", report.cluster.label, context.words().account(&report.account));
    context.confirm(&text::page(&report, length_on_screen(args)), &question).await?;
    // A yes to a saved plan covers no more than that plan does.
    job.target.consent.get_or_insert(consent);
    job.seen_reprieve = reprieve;
    context.worded(job.destroy(&protected).await)
}

/// Whether a person will be asked. With nobody to ask, only `--yes` or a file that names one cluster is consent.
fn attendance(context: &Context<'_>, args: &DestroyArgs, file: Option<&Metadata>) -> Result<Attendance> {
    let is_piped = [&args.metadata, &args.plan, &args.kubeconfig].into_iter().flatten().any(|path| path == "-");
    let input = if is_piped { Input::File } else { Input::Answers };
    if context.terminal.is_interactive(input) && !args.yes && args.installer.is_none() {
        Ok(Attendance::Attended)
    } else if args.yes || args.dry_run || file.is_some_and(|file| file.target.identity.names_a_cluster()) {
        Ok(Attendance::Unattended)
    } else {
        Err(Failure::refused("no terminal to confirm on; pass --yes").remedy(
            "Only a metadata.json that names one cluster is consent without it. To see the plan first, pass --dry-run.",
        ))
    }
}

/// A cluster that has been chosen, in an account that has been reached.
struct Job<'a> {
    context: &'a Context<'a>,
    args: &'a DestroyArgs,
    lister: Arc<Lister>,
    target: Target,
    access: Access,
    /// The platform's part of `metadata.json`, if a file named the cluster.
    section: Option<Object>,
    attendance: Attendance,
    managed: Managed,
    /// The reprieve that a person was shown before their yes.
    seen_reprieve: Option<FoundReprieve>,
}

/// A plan to show, and what a destroy that follows it takes over.
struct Plan {
    report: Report,
    saved: DestroyPlan,
    consent: Consent,
    protected: Vec<Id>,
    reprieve: Option<FoundReprieve>,
}

impl<'a> Job<'a> {
    /// All that can be refused without a call is refused before the first one.
    async fn prepare(context: &'a Context<'a>, args: &'a DestroyArgs, file: Option<Metadata>) -> Result<Job<'a>> {
        let flags = Flags::check(context.conventions(), args)?;
        let stated = target::stated(context, args, &flags, file)?;
        let attendance = attendance(context, args, stated.as_ref().filter(|_| args.tag.is_empty()))?;
        let cloud = context.open_cloud(stated.as_ref().and_then(|file| file.section.clone())).await?;
        let mut metadata = match stated {
            Some(metadata) => metadata,
            None => target::by_name(context, &*cloud, args, &flags).await?,
        };
        flags.apply(args, &mut metadata);

        let Metadata { target, access, section, approval } = metadata;
        let approved_account = approval.as_ref().map(|approval| approval.account.as_str());
        if let Some((named, approved)) = flags.account.as_deref().zip(approved_account)
            && named != approved
        {
            return Err(Failure::refused(format!("--account is {named}, but the plan is for {approved}")));
        }
        if let Some(consent) = &target.consent {
            let age = Timestamp::now().duration_since(consent.planned_at).try_into().unwrap_or_default();
            context.terminal.log(Level::Info, &format!("the saved plan is {} old", span(age)));
        }
        for endpoint in &access.endpoints {
            let line = format!("the file sends calls for {} to {}", endpoint.service, endpoint.url);
            context.terminal.log(Level::Info, &line);
        }
        let provider =
            context.in_time(guards::connect(&*cloud, &access, approved_account.or(flags.account.as_deref()))).await?;
        let lister = Lister::new(
            context.worded(provider)?,
            context.conventions(),
            target.identity.search(),
            Sharing::OneCluster,
        );
        let allows_managed = args.allow_managed || approval.is_some_and(|approval| approval.allow_managed);
        let managed = if allows_managed { Managed::Allow } else { Managed::Refuse };
        Ok(Job { context, args, lister, target, access, section, attendance, managed, seen_reprieve: None })
    }

    async fn plan(&self) -> std::result::Result<Plan, Abort> {
        let (progress, limits) = (self.progress("listing the resources of"), self.context.limits());
        let destroyer = self.destroyer(&progress, &limits);
        let mut checked = self.check(&destroyer, GlobalListing::Await, Overrule::Any).await?;
        if self.args.dry_run {
            destroyer.check_listings(&checked.state)?;
        }
        let protections = destroyer.read_protection(&mut checked, &Protections::default(), |_| true).await?;
        let (usage, warnings) =
            limits.within(usage_of(&self.lister, &checked.resources(), &self.args.usage.query())).await?;
        checked.warnings.extend(warnings);
        // The plan may be on the screen for an hour, and any tag may change meanwhile.
        checked.state.listings.resources().for_each(|resource| self.lister.provider.forget(resource));

        let consent = checked.consent();
        let reprieve = guards::reprieve_of(&self.target, &checked.state.ownership, Timestamp::now());
        let result = destroyer.dry_run(checked);
        let mut report = Report::of(&result, &self.access.endpoints);
        report.cluster.usage = Some(UsageFields::of(&usage));
        Ok(Plan {
            report,
            saved: DestroyPlan::of(
                &result,
                &consent,
                &self.access,
                self.section.as_ref(),
                self.managed == Managed::Allow,
            ),
            consent,
            protected: protections.protected().map(|(id, _)| id.clone()).collect(),
            reprieve,
        })
    }

    /// What a plan has shown as `protected` is asked about again, as is what `--include` adds. Of the rest, refusals tell.
    async fn destroy(&self, protected: &[Id]) -> std::result::Result<Report, Abort> {
        let (progress, limits) = (self.progress("destroying"), self.context.limits());
        let destroyer = self.destroyer(&progress, &limits);
        let overrule = if self.args.ignore_keep { Overrule::Any } else { Overrule::Only(self.seen_reprieve.clone()) };
        let mut checked = self.check(&destroyer, GlobalListing::MayOverlap, overrule).await?;
        let is_wanted = |resource: &Resource| {
            protected.contains(&resource.id) || self.target.conventions().include_value_of(resource.kind).is_some()
        };
        destroyer.read_protection(&mut checked, &Protections::default(), is_wanted).await?;
        Ok(Report::of(&destroyer.delete(checked).await, &self.access.endpoints))
    }

    async fn check(
        &self,
        destroyer: &Destroyer<'_>,
        global: GlobalListing,
        overrule: Overrule,
    ) -> std::result::Result<Checked, Abort> {
        let mut checked = destroyer.check(self.lister.tick(), global).await?;
        let (target, ownership) = (&self.target, &checked.state.ownership);
        guards::check_same_cluster(target, ownership)?;
        checked.warnings.extend(guards::check_keep_tags(target, ownership, self.attendance)?);
        checked.warnings.extend(guards::keep_tag_on_part(target, ownership));
        checked.warnings.extend(guards::check_reprieve(target, ownership, &overrule)?);
        checked.state.facts.ignores_reprieves = matches!(overrule, Overrule::Any);
        Ok(checked)
    }

    fn progress(&self, doing: &str) -> Progress {
        let words = self.context.words();
        let (target, account) = (words.target(&self.target), words.account(self.lister.account()));
        let region =
            if self.target.conventions().has_regions() { format!(", {}", self.access.region) } else { String::new() };
        let headline = format!("{doing} {target} in {account}{region}");
        Progress::start(self.context.terminal, words, &headline, Scale::OneCluster)
    }

    fn destroyer<'d>(&'d self, progress: &'d Progress, limits: &'d Limits) -> Destroyer<'d> {
        Destroyer {
            lister: &self.lister,
            target: Arc::new(self.target.clone()),
            audit: self.context.audit,
            managed: self.managed,
            presumed_gone: HashSet::new(),
            limits,
            observer: progress,
        }
    }
}
