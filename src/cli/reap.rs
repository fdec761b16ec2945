//! `tagsweep reap`: merges the flags with the config, and writes the files that were asked for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tagsweep_api::{Access, Cloud};
use tagsweep_aws::Aws;

use super::args::{Format, ReapArgs};
use super::{Context, access_for};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::input::config::{AccountEntry, Check, Checked, Config, RulesEntry};
use crate::reap::report::ReapReport;
use crate::reap::rules::{Rules, values};
use crate::reap::saved::SavedPlan;
use crate::reap::{Assignment, Reaper, artifacts};
use crate::report::json;
use crate::terminal::{Level, Progress};
use crate::words::count;

const RATE_SHARE: f64 = 0.5;
/// The process is ended a few seconds after a signal, and the result has to be printed before that.
const POST_AFTER_SIGNAL: Duration = Duration::from_secs(3);

type Render = fn(&ReapReport) -> String;

/// Writes its files and posts its message however it ends, since nobody may be watching.
pub async fn run(context: &Context<'_>, args: &ReapArgs) -> Result<Exit> {
    let (outputs, refusal) = usable_outputs(args);
    let cloud = context.cloud().await;
    let result = match refusal {
        Some(failure) => Err(failure),
        None => reap(context, args, cloud.clone()).await,
    };
    let unstarted = result.as_ref().err().cloned();
    let report = result.unwrap_or_else(|failure| ReapReport::unstarted(failure, !args.yes));

    let unwritten: Vec<_> =
        outputs.iter().filter_map(|(path, render)| files::write(path, &render(&report), true).err()).collect();
    // The message goes before the result, whose reader may be a pager that was left open.
    let undelivered = tokio::select! {
        posted = post(args, cloud.as_deref().ok(), &report) => posted.err(),
        () = soon_after_a_signal(context) => Some("it had not answered when the run had to end".into()),
    };
    if unstarted.is_none() {
        match context.common.output {
            Format::Json => context.terminal.print(&json(&report)),
            _ => context.show(&report.page(), outputs.iter().map(|(path, _)| *path)),
        }
        report.failures().iter().for_each(|failure| context.complain(failure));
    }
    unwritten.iter().for_each(|failure| context.complain(failure));
    undelivered.iter().for_each(|why| context.terminal.log(Level::Warn, &format!("the webhook failed: {why}")));
    match unstarted {
        Some(failure) => Err(failure),
        None if report.exit == Exit::Done && !unwritten.is_empty() => Ok(Exit::Incomplete),
        None => Ok(report.exit),
    }
}

async fn soon_after_a_signal(context: &Context<'_>) {
    context.surroundings.cancel.cancelled().await;
    tokio::time::sleep(POST_AFTER_SIGNAL).await;
}

/// The files that can be written, and why any other cannot.
fn usable_outputs(args: &ReapArgs) -> (Vec<(&Path, Render)>, Option<Failure>) {
    let asked: [(_, Render); 4] = [
        (&args.out, json),
        (&args.junit, artifacts::junit),
        (&args.metrics, artifacts::metrics),
        (&args.report, artifacts::page),
    ];
    let asked: Vec<_> = asked.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render))).collect();
    let (mut usable, mut refusal) = (Vec::new(), None);
    for (at, &(path, render)) in asked.iter().enumerate() {
        let others = asked.iter().enumerate().filter(|(other, _)| *other != at).map(|(_, (path, _))| *path);
        match files::check_output(path, others.chain(args.config.as_deref()).chain(args.plan.as_deref())) {
            Ok(()) => usable.push((path, render)),
            Err(failure) => refusal = refusal.or(Some(failure)),
        }
    }
    (usable, refusal)
}

async fn reap(context: &Context<'_>, args: &ReapArgs, cloud: Result<Arc<Aws>>) -> Result<ReapReport> {
    let (config, plan) = (args.config.clone(), args.plan.clone());
    let config = context.read(move || config.as_deref().map(Config::read).transpose()).await?.unwrap_or_default();
    let plan = context.read(move || plan.as_deref().map(SavedPlan::read).transpose()).await?;
    let cloud = cloud?;
    let assignments = assignments(&*cloud, args, &config, plan.as_ref())?;
    if let Some(first) = assignments.first() {
        // A failure is met again, and reported, for each account.
        let _ = context.sign_in(&cloud, &first.access).await;
    }
    let headline =
        format!("{} {}", if args.yes { "reaping" } else { "looking at" }, count(assignments.len(), "account"));
    let progress = Progress::start(context.terminal, &headline, true);
    let reaper = Reaper {
        cloud: &*cloud,
        destroys: args.yes,
        max_clusters: args.max_clusters.or(config.max_clusters.as_ref().map(|most| most.0)),
        plan,
        limits: &context.limits(),
        observer: &progress,
    };
    Ok(reaper.run(&assignments).await)
}

async fn post(args: &ReapArgs, cloud: Option<&Aws>, report: &ReapReport) -> std::result::Result<(), String> {
    let url = args.webhook.clone().or_else(|| std::env::var("TAGSWEEP_WEBHOOK").ok()).unwrap_or_default();
    match (url.trim(), cloud) {
        ("", _) => Ok(()),
        (url, Some(cloud)) => cloud.post_json(url, artifacts::webhook(report)).await,
        (url, None) => Aws::post_json_unconfigured(url, artifacts::webhook(report)).await,
    }
}

fn assignments(
    cloud: &dyn Cloud,
    args: &ReapArgs,
    config: &Config,
    plan: Option<&SavedPlan>,
) -> Result<Vec<Assignment>> {
    let mut entries: Vec<Option<&AccountEntry>> = config.accounts().iter().map(Some).collect();
    entries.sort_by_key(|entry| entry.map(|entry| &entry.id.0));
    if entries.is_empty() {
        entries.push(None);
    }
    let is_named =
        |entry: &Option<&AccountEntry>| entry.zip(args.account.as_ref()).is_none_or(|(entry, id)| entry.id.0 == *id);
    if !entries.iter().any(is_named) {
        return Err(Failure::refused("--account names an account that the config does not list")
            .remedy("Add it there, or correct the flag."));
    }
    if args.yes && args.account.is_none() && config.accounts().is_empty() {
        return Err(Failure::refused("with --yes, the account must be named")
            .remedy("Pass --account ID, or list it in the config."));
    }
    let (index, shards) = args.shard.unwrap_or((0, 1));
    let flags = rules_of(args);
    let assign = |entry: Option<&AccountEntry>| {
        let account = entry.map(|entry| entry.id.0.clone()).or(args.account.clone());
        let listed = entry.and_then(|entry| entry.regions.as_ref()).or(config.regions.as_ref());
        let regions = match listed {
            _ if !args.region.is_empty() => args.region.clone(),
            Some(listed) => values(listed),
            None => plan.map_or(Vec::new(), |plan| plan.regions(account.as_deref())),
        };
        let saved = plan.and_then(|plan| plan.rules(account.as_deref()));
        let layers = [saved, Some(&config.rules), entry.map(|entry| &entry.rules), Some(&flags)];
        let rules = Rules::from_layers(layers.into_iter().flatten());
        let access = Access {
            role: entry.and_then(|entry| Some(entry.role.as_ref()?.0.clone())),
            external_id: entry.and_then(|entry| entry.external_id.clone()),
            rate_share: args.rate_share.or(config.rate_share.as_ref().map(|share| share.0)).unwrap_or(RATE_SHARE),
            ..access_for(cloud, &regions)
        };
        let saved_gaps = plan.map_or(&[][..], |plan| plan.accepted_gaps(account.as_deref()));
        let gaps: BTreeSet<_> =
            [saved_gaps, &values(&config.accept_gaps), &args.accept_gap].concat().into_iter().collect();
        Assignment { account, access, regions, rules, accepted_gaps: gaps.into_iter().collect() }
    };
    Ok(entries.into_iter().skip(index).step_by(shards).filter(is_named).map(assign).collect())
}

fn rules_of(args: &ReapArgs) -> RulesEntry {
    fn list<C: Check>(values: &[C::Value]) -> Vec<Checked<C>> {
        values.iter().cloned().map(Checked).collect()
    }
    RulesEntry {
        older_than: args.older_than.map(Checked),
        grace: args.grace.map(Checked),
        expiry_tags: list(&args.expiry_tag),
        keep_tags: list(&args.keep_tag),
        keep_names: list(&args.keep_name),
        names: Some(list(&args.name)).filter(|names| !names.is_empty()),
        made_by: Some(list(&args.made_by)).filter(|makers| !makers.is_empty()),
        stale_tags: args.stale_tags.then_some(Checked(true)),
    }
}
