//! Checks what a set of credentials can reach, list and delete. It makes only reads.

mod impact;
mod listings;

use futures::future::join4;
use tagsweep_api::{Conventions, PermissionCheck, Provider, Rights, Search};

use crate::model::{Abort, Diagnosis, FailedRead, Impact, Permissions};

/// What is to be checked.
pub struct Checkup<'a> {
    pub provider: &'a dyn Provider,
    pub conventions: &'static dyn Conventions,
    /// One cluster's, or every cluster's.
    pub search: Search,
    pub region: &'a str,
    pub rights: Rights,
}

impl Checkup<'_> {
    pub async fn run(&self) -> Result<Diagnosis, Abort> {
        let Checkup { provider, conventions, search, region, rights } = self;
        let (regions, seen, endpoints, permissions) = join4(
            provider.regions(),
            listings::read(*provider, *conventions, search, region),
            provider.check_endpoints(region),
            provider.check_permissions(*rights, region),
        )
        .await;

        let account = provider.account().to_owned();
        let checked_region = (!conventions.lists_all_regions_at_once()).then(|| region.to_string());
        let enabled = regions.as_deref().unwrap_or_default();
        if checked_region.is_some() && !enabled.is_empty() && !enabled.iter().any(|name| **name == **region) {
            return Err(Abort::RegionNotEnabled { account, region: region.to_string() });
        }
        if let Some(problem) = seen.bad_credentials() {
            return Err(problem.clone().into());
        }

        let mut failed_reads = impact::of_reads(&seen, *conventions, search, &|gap| provider.index_covers(gap));
        failed_reads.extend(regions.err().map(|problem| (FailedRead::Regions(problem), Impact::Limited)));
        let weigh = |PermissionCheck { asked, lacks, limits, .. }| {
            let impacts: Vec<_> =
                lacks.iter().map(|lack| impact::of_need(lack.need, &seen, *conventions, search)).collect();
            Permissions { asked, lacks: lacks.into_iter().zip(impacts).collect(), limits }
        };
        Ok(Diagnosis {
            account,
            caller: provider.caller().map(str::to_owned),
            region: checked_region,
            rights: *rights,
            endpoints,
            failed_reads,
            permissions: permissions.map(weigh),
        })
    }
}
