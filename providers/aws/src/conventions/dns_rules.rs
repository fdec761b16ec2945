//! The records that kops and external-dns write in Route 53.

use std::net::IpAddr;

use tagsweep_api::Resource;
use tagsweep_api::conventions::DnsRules;

use super::makers::kops;
use super::{AwsConventions, external_dns};
use crate::ec2::address::AddressDetails;
use crate::ec2::instance::InstanceDetails;
use crate::ec2::interface::InterfaceDetails;
use crate::route53;

impl DnsRules for AwsConventions {
    fn domain_in_id<'a>(&self, infra_id: &'a str) -> Option<&'a str> {
        kops::domain_of(infra_id)
    }

    fn domain_shown_by<'a>(&self, record: &'a Resource) -> Option<&'a str> {
        kops::cluster_of_record(&record.name)
    }

    fn is_machine_record(&self, infra_id: &str, record: &Resource) -> bool {
        kops::is_masters_record(infra_id, &record.name)
    }

    fn addresses_of<'a>(&self, machine: &'a Resource) -> &'a [IpAddr] {
        machine.handle::<InstanceDetails>().map_or(&[], |details| &details.addresses)
    }

    fn addresses_held_by(&self, resource: &Resource) -> Vec<IpAddr> {
        let elastic = resource.handle::<AddressDetails>().and_then(|details| details.address);
        let assigned = resource.handle::<InterfaceDetails>().and_then(|details| details.public_address);
        self.addresses_of(resource).iter().copied().chain(elastic).chain(assigned).collect()
    }

    fn is_placeholder(&self, address: IpAddr) -> bool {
        kops::PLACEHOLDERS.contains(&address)
    }

    fn is_ownership_record(&self, record: &Resource) -> bool {
        external_dns::is_ownership_record(record)
    }

    fn is_about(&self, ownership_record: &Resource, record: &Resource) -> bool {
        external_dns::is_about(ownership_record, record)
            && route53::set_identifier(ownership_record) == route53::set_identifier(record)
    }

    fn names_as_owner(&self, infra_id: &str, ownership_record: &Resource) -> bool {
        external_dns::has_owner(ownership_record, &kops::owner_id(infra_id))
            && external_dns::names_described_by(ownership_record).any(|name| kops::is_masters_record(infra_id, name))
    }

    fn calls_to_read(&self, zone: &Resource) -> Option<usize> {
        route53::pages_of(zone)
    }
}
