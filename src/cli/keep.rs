//! `tagsweep keep`: gives a whole cluster a reprieve, or ends one.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tagsweep_api::conventions::OwnTag;

use super::args::KeepArgs;
use super::context::Context;
use super::find;
use crate::failure::{Exit, Failure, Result};
use crate::inventory::{Fit, Inventory};
use crate::model::{Abort, Cluster, JSON_VERSION, Reprieve, Warning};
use crate::own_tags;
use crate::report::{Page, Tone};
use crate::writer::Writer;

/// How long a reap may go on, by the default `--timeout`.
const USUAL_REAP: SignedDuration = SignedDuration::from_hours(1);

pub async fn run(context: &Context<'_>, args: &KeepArgs) -> Result<Exit> {
    let conventions = context.conventions();
    let reason = fitted_reason(context, args)?;
    // A bad date is refused before the first call, but `--for` counts from the moment of the write.
    end_of(args, Timestamp::now())?;
    let inventory = find::inventory_in(context, &*context.open_cloud(None).await?, &args.place).await?;
    let (cluster, mut warnings) = choose(context, &inventory, args).await?;
    if reason.is_some() && reason != args.reason {
        warnings.push(format!("the reason was changed to fit a {}", context.words().nouns.tag));
    }

    let provider = &inventory.lister.provider;
    let writer = Writer::new(provider, context.audit, &cluster.identity);
    let by = provider.caller().map(|caller| conventions.write_text(caller));
    let reprieve = end_of(args, Timestamp::now())?.map(|until| Reprieve { until, by, reason });
    let change = async {
        match &reprieve {
            Some(reprieve) => set(&writer, &cluster, reprieve).await,
            None => clear(&writer, &cluster).await,
        }
    };
    context.worded(context.in_time(change).await?)?;
    let reap_began = cluster.reaping.as_ref().map(|reaping| reaping.at);
    let reap_under_way = reap_began.filter(|at| !args.clear && Timestamp::now().duration_since(*at) < USUAL_REAP);
    warnings.extend(
        reap_under_way
            .map(|at| format!("a reap began to destroy it at {at:.0}, and a reprieve does not stop that run")),
    );
    show(context, &inventory, &cluster, reprieve.as_ref(), &warnings);
    // What could not be read may hold an older reprieve, which would go on counting.
    let may_still_be_kept = args.clear && !inventory.is_complete();
    Ok(if may_still_be_kept || reap_under_way.is_some() { Exit::Incomplete } else { Exit::Done })
}

fn fitted_reason(context: &Context<'_>, args: &KeepArgs) -> Result<Option<String>> {
    let Some(text) = args.reason.as_ref().filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    match context.conventions().write_text(text) {
        fitted if fitted.is_empty() => {
            Err(Failure::bad_input(format!("--reason has no character that a {} can hold", context.words().nouns.tag))
                .remedy("Use letters or digits."))
        }
        fitted => Ok(Some(fitted)),
    }
}

/// When the reprieve is to end, in whole seconds as a tag holds them. `None` for `--clear`.
fn end_of(args: &KeepArgs, now: Timestamp) -> Result<Option<Timestamp>> {
    let Some(end) = args.until.or(args.length.map(|length| now + length)) else { return Ok(None) };
    if end <= now {
        return Err(Failure::bad_input(format!("the reprieve would end at {end:.0}, which has passed"))
            .remedy("To end a reprieve, pass --clear."));
    }
    let rounded_up = end.checked_add(SignedDuration::from_millis(999)).unwrap_or(end);
    Ok(Some(Timestamp::from_second(rounded_up.as_second()).unwrap_or(end)))
}

/// Keeping the wrong cluster would leave the right one to the reaper, so a mere prefix is refused.
async fn choose(context: &Context<'_>, inventory: &Inventory, args: &KeepArgs) -> Result<(Cluster, Vec<String>)> {
    let set = inventory.clusters.iter().find(|set| set.is_set() && *set.id == *args.name);
    let (fit, cluster) = match (find::choose(context, inventory, &args.name).await, set) {
        (Ok((Fit::Prefix, _)), Some(set)) => (Fit::Exact, set.clone()),
        (Err(failure), Some(set)) if failure.exit == Exit::CouldNotLook => (Fit::Exact, set.clone()),
        (chosen, _) => chosen?,
    };
    match fit {
        Fit::Exact => Ok((cluster, Vec::new())),
        Fit::Likely if !args.clear => {
            Ok((cluster, vec![context.words().warning(&Warning::InexactName(args.name.clone()))]))
        }
        _ => Err(Failure::refused(format!("\"{}\" is not the exact name of {}", args.name, cluster.id))
            .remedy(format!("If that is the one, name it {}.", cluster.id))),
    }
}

/// The end goes first, since it is what keeps the cluster.
async fn set(writer: &Writer, cluster: &Cluster, reprieve: &Reprieve) -> std::result::Result<(), Abort> {
    own_tags::set(writer, cluster, OwnTag::KeepUntil, &cluster.conventions().write_time(reprieve.until)).await?;
    for (tag, text) in [(OwnTag::KeptBy, &reprieve.by), (OwnTag::KeepReason, &reprieve.reason)] {
        match text {
            Some(text) => own_tags::set(writer, cluster, tag, text).await?,
            None => own_tags::remove(writer, cluster, tag).await?,
        }
    }
    own_tags::remove_notice(writer, cluster).await
}

/// A notice from before the reprieve goes first, since it would count again without that.
async fn clear(writer: &Writer, cluster: &Cluster) -> std::result::Result<(), Abort> {
    let voids_notice = match cluster.reprieve() {
        Ok(Some(reprieve)) => cluster.announced().is_some_and(|at| at < reprieve.until),
        Ok(None) => false,
        Err(_) => true,
    };
    if voids_notice {
        own_tags::remove_notice(writer, cluster).await?;
    }
    for tag in [OwnTag::KeepReason, OwnTag::KeptBy, OwnTag::KeepUntil] {
        own_tags::remove(writer, cluster, tag).await?;
    }
    Ok(())
}

fn show(
    context: &Context<'_>,
    inventory: &Inventory,
    cluster: &Cluster,
    reprieve: Option<&Reprieve>,
    warnings: &[String],
) {
    let sentence = match reprieve {
        Some(reprieve) => format!("{} is {}", cluster.id, context.words().reprieve(reprieve)),
        None if own_tags::has(cluster, OwnTag::KeepUntil) => {
            format!("The reprieve of {} has been cleared.", cluster.id)
        }
        None => format!("{} had no reprieve.", cluster.id),
    };
    let document = json!({
        "version": JSON_VERSION,
        "account": inventory.account(),
        "infra_id": cluster.id,
        "kept_until": reprieve.map(|reprieve| reprieve.until),
        "kept_by": reprieve.and_then(|reprieve| reprieve.by.as_ref()),
        "keep_reason": reprieve.and_then(|reprieve| reprieve.reason.as_ref()),
        "warnings": warnings,
    });
    context.print(&document, Page::default().warnings(warnings).line(Tone::Good, sentence));
}
