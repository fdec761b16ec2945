//! The command line that Hive gives its deprovision pods, as a destroy.

use tagsweep_api::Conventions;

use super::args::{DestroyArgs, HiveArgs};
use super::target::identity_of_tags;
use super::values::checked;
use crate::failure::{Failure, Result};
use crate::input;
use crate::platforms::{HIVE_COMMAND, LeftOut, USUAL};

/// It never asks, so it takes only tags that each name one cluster.
pub fn as_destroy(conventions: &'static dyn Conventions, args: HiveArgs) -> Result<DestroyArgs> {
    if let Some(left_out) = LeftOut::named(USUAL) {
        return Err(Failure::bad_input(left_out.sentence()));
    }
    if conventions.name() != USUAL {
        return Err(Failure::bad_input(format!("{HIVE_COMMAND} takes no --platform; use `tagsweep destroy --tag`")));
    }
    if !args.dry_run && !identity_of_tags(conventions, &args.tags)?.names_a_cluster() {
        return Err(Failure::refused("this command never asks, and not all of these tags name a cluster")
            .remedy("See the plan with --dry-run, then use `tagsweep destroy --tag ... --yes`."));
    }
    let given = |text: String| Some(text).filter(|text| !text.trim().is_empty());
    let domain = given(args.cluster_domain).map(|text| checked("--cluster-domain", &text, input::domain));
    Ok(DestroyArgs {
        cluster_domain: domain.transpose()?,
        hosted_zone_role: given(args.hosted_zone_role),
        tag: args.tags,
        region: Some(args.region),
        dry_run: args.dry_run,
        ignore_keep: args.ignore_keep,
        all: true,
        yes: true,
        ..DestroyArgs::default()
    })
}
