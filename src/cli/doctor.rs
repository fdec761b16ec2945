//! `tagsweep doctor`: what these credentials can reach, list and delete.

use tagsweep_api::Rights;

use super::args::DoctorArgs;
use super::context::{Context, access_for};
use super::values;
use crate::doctor::Checkup;
use crate::failure::{Exit, Failure, Result};
use crate::guards;
use crate::input::metadata::Metadata;
use crate::model::marks;
use crate::report::doctor::DoctorReport;
use crate::terminal::{Progress, Scale};

pub async fn run(context: &Context<'_>, args: &DoctorArgs) -> Result<Exit> {
    let file = read_file(context, args).await?;
    let context = &file.as_ref().map_or(*context, |file| context.on(file.target.conventions()));
    let conventions = context.conventions();
    let regions = values::regions(&[conventions], args.region.as_slice())?;
    let account = values::account(&[conventions], args.account.as_deref())?;
    if let Some((region, file)) = regions.first().zip(file.as_ref())
        && *region != file.access.region
    {
        return Err(Failure::bad_input(format!("--region is {region}, but the file says {}", file.access.region)));
    }

    let cloud = context.open_cloud(file.as_ref().and_then(|file| file.section.clone())).await?;
    let (access, search) = match file {
        Some(file) => (file.access, file.target.identity.search()),
        None => (access_for(&*cloud, &regions), marks::any_cluster(conventions)),
    };
    context.load_credentials(&*cloud, &access).await?;

    let rights = if args.read_only { Rights::ReadOnly } else { Rights::Full };
    let check = async {
        let _progress = Progress::start(context.terminal, context.words(), "checking the access", Scale::Accounts);
        let provider = guards::connect(&*cloud, &access, account.as_deref()).await?;
        Checkup { provider: &*provider, conventions, search, region: &access.region, rights }.run().await
    };
    let diagnosis = context.worded(context.in_time(check).await?)?;
    let report = DoctorReport::of(&diagnosis, context.words());
    context.print(&report, &report.page());
    Ok(report.exit())
}

/// The `metadata.json` that the arguments name, if they name one.
async fn read_file(context: &Context<'_>, args: &DoctorArgs) -> Result<Option<Metadata>> {
    let Some(path) = args.metadata.clone() else { return Ok(None) };
    let platforms = context.choices().all;
    let file = context.read(move || Metadata::read_for(&platforms, &path)).await?;
    let (named, in_file) = (context.conventions().name(), file.target.conventions().name());
    if context.common.platform.is_some() && named != in_file {
        return Err(Failure::bad_input(format!("--platform is {named}, but the file is for {in_file}")));
    }
    Ok(Some(file))
}
