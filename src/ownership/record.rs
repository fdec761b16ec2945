//! A DNS record, as the rules about records look at it.

use std::net::IpAddr;
use std::sync::Arc;

use tagsweep_api::Relation::PartOf;
use tagsweep_api::{Detail, Host, Id, Resource};

use crate::model::{Evidence, Listings, Proof};

/// A record, with its zone.
pub struct Record<'a> {
    pub resource: &'a Arc<Resource>,
    pub record_type: &'a str,
    pub targets: &'a [Host],
    pub zone: &'a Arc<Resource>,
}

impl<'a> Record<'a> {
    pub fn of(listings: &'a Listings, resource: &'a Arc<Resource>) -> Option<Record<'a>> {
        let Detail::Record { record_type, targets } = &resource.detail else { return None };
        Some(Record { resource, record_type, targets, zone: listings.get(resource.linked(PartOf).next()?)? })
    }

    pub fn name(&self) -> &'a str {
        &self.resource.name
    }

    pub fn is_private(&self) -> bool {
        matches!(self.zone.detail, Detail::Zone { private: true, .. })
    }

    /// Its targets, if it has some and all are IP addresses.
    pub fn addresses(&self) -> Option<Vec<IpAddr>> {
        let addresses: Option<Vec<_>> = self.targets.iter().map(|target| target.name.parse().ok()).collect();
        addresses.filter(|addresses| !addresses.is_empty())
    }

    /// That this record must go before the resource with this id.
    pub fn proved_by(&self, id: &Id, evidence: Evidence) -> Proof {
        Proof { record: self.resource.id.clone(), proved_by: id.clone(), evidence }
    }
}
