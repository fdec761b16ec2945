//! `tagsweep reap`: merges the flags with the config, and writes the files that were asked for.

use tagsweep_api::{Access, Cloud};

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

type Render = fn(&ReapReport) -> String;

pub async fn run(context: &Context<'_>, args: &ReapArgs) -> Result<Exit> {
    let config = args.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let plan = args.plan.as_deref().map(SavedPlan::read).transpose()?;
    let outputs: [(_, Render); 4] = [
        (&args.out, json),
        (&args.junit, artifacts::junit),
        (&args.metrics, artifacts::metrics),
        (&args.report, artifacts::page),
    ];
    let outputs: Vec<_> = outputs.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render))).collect();
    files::check_outputs(
        outputs.iter().map(|(path, _)| *path),
        args.config.as_deref().into_iter().chain(args.plan.as_deref()),
    )?;
    let webhook =
        args.webhook.clone().or_else(|| std::env::var("TAGSWEEP_WEBHOOK").ok()).filter(|url| !url.trim().is_empty());

    let cloud = context.cloud().await?;
    let assignments = assignments(&*cloud, args, &config, plan.as_ref())?;
    let headline =
        format!("{} {}", if args.yes { "reaping" } else { "looking at" }, count(assignments.len(), "account"));
    let progress = Progress::start(context.terminal, &headline, true);
    let max_clusters = args.max_clusters.or(config.max_clusters.as_ref().map(|most| most.0));
    let reaper = Reaper {
        cloud: &*cloud,
        destroys: args.yes,
        max_clusters,
        plan,
        limits: &context.limits(),
        observer: &progress,
    };
    let report = reaper.run(&assignments).await;
    drop(progress);

    let unwritten: Vec<_> =
        outputs.iter().filter_map(|(path, render)| files::write(path, &render(&report), true).err()).collect();
    match context.common.output {
        Format::Json => context.terminal.print(&json(&report)),
        _ => context.terminal.print_page(&report.page()),
    }
    report.failures().iter().chain(&unwritten).for_each(|failure| context.complain(failure));
    if let Some(url) = webhook
        && let Err(why) = cloud.post_json(url.trim(), artifacts::webhook(&report)).await
    {
        context.terminal.log(Level::Warn, &format!("the webhook failed: {why}"));
    }
    Ok(if report.exit == Exit::Done && !unwritten.is_empty() { Exit::Incomplete } else { report.exit })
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
        let regions =
            if args.region.is_empty() { listed.map_or(Vec::new(), |list| values(list)) } else { args.region.clone() };
        let saved = plan.and_then(|plan| plan.rules(account.as_deref()));
        let layers = [saved, Some(&config.rules), entry.map(|entry| &entry.rules), Some(&flags)];
        let rules = Rules::from_layers(layers.into_iter().flatten());
        let access = Access {
            role: entry.and_then(|entry| Some(entry.role.as_ref()?.0.clone())),
            external_id: entry.and_then(|entry| entry.external_id.clone()),
            rate_share: args.rate_share.or(config.rate_share.as_ref().map(|share| share.0)).unwrap_or(RATE_SHARE),
            ..access_for(cloud, &regions)
        };
        Assignment { account, access, regions, rules }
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
