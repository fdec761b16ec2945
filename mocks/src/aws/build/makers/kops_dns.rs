//! How a kops cluster's API is reached: its balancer, its masters' addresses and the records that hold them.

use super::{Install, Site};
use crate::aws::world::Key;
use crate::aws::{Kind, Stage};

/// What kops writes into a record until the masters have booted.
const PLACEHOLDER_V4: &str = "203.0.113.123";
const PLACEHOLDER_V6: &str = "fd00:dead:add::";

/// The choices that decide which records a kops cluster has.
#[derive(Clone, Copy, Debug, Default)]
pub struct KopsDns {
    /// `api` is an alias for a balancer, and not the masters' public addresses.
    pub api_balancer: bool,
    /// The internal names have AAAA records, and not A records.
    pub ipv6: bool,
    /// external-dns keeps the records, and has a TXT record beside each that holds addresses.
    pub external_dns: bool,
}

/// The sort of address that a record holds.
#[derive(Clone, Copy, PartialEq)]
enum Address {
    Private,
    Public,
    Ipv6,
}

impl Install<'_> {
    pub(super) fn kops_api(&mut self, site: &Site, masters: &[Key]) {
        let (spec, name) = (self.spec, &self.spec.infra_id);
        for &master in masters {
            let addresses = [Address::Private, Address::Public, Address::Ipv6].map(|sort| self.address(master, sort));
            let id = self.builder.id(master);
            self.builder.world.set_addresses(&id, &addresses.each_ref().map(String::as_str));
        }
        let balancer = spec.kops_dns.api_balancer.then(|| self.kops_balancer(site));
        // The members of a cluster with any other name find each other by gossip.
        if *name != spec.domain() || name.ends_with(".k8s.local") {
            return;
        }

        // The base domain has a zone, but the cluster's own name may have a nearer one.
        self.builder.public_zone(&spec.base_domain);
        let zone = self.builder.public_zone(name);
        self.cluster.public_zone = self.builder.id(zone);
        match balancer {
            Some(balancer) => _ = self.builder.alias(zone, &format!("api.{name}"), "A", balancer, ""),
            None => self.address_record(zone, "api", Address::Public, masters),
        }
        let internal = if spec.kops_dns.ipv6 { Address::Ipv6 } else { Address::Private };
        self.address_record(zone, "api.internal", internal, masters);
        self.address_record(zone, "kops-controller.internal", internal, masters);
    }

    fn kops_balancer(&mut self, site: &Site) -> Key {
        let name = &self.spec.infra_id;
        let group = self.builder.group(&format!("api-elb.{name}"), site.vpc);
        self.builder.rule(site.control_group, "443", Some(group), "");
        let short_name = format!("{:.20}-{}", name.replace('.', "-"), self.builder.hex(6));
        let (links, targets) = ([&site.public[..], &[group]].concat(), [format!("tcp-{short_name}")]);
        let balancer = self.builder.balancer(&format!("net/api-{short_name}"), "internet-facing", &links, &targets);
        self.cluster.api_load_balancer = self.builder.id(balancer);
        balancer
    }

    /// Only a private address repeats: the first master of every VPC has the same one.
    fn address(&self, master: Key, sort: Address) -> String {
        let earlier = self.builder.world.users(self.vpc(), Kind::Instance).filter(|&other| other < master).count();
        match sort {
            Address::Private => format!("10.0.0.{}", 10 + earlier),
            Address::Public => format!("198.18.{}.{}", master / 256, master % 256),
            Address::Ipv6 => format!("2001:db8::{master:x}"),
        }
    }

    /// A record of the masters' addresses, whose name is `label` under the cluster's.
    fn address_record(&mut self, zone: Key, label: &str, sort: Address, masters: &[Key]) {
        let (spec, name) = (self.spec, format!("{label}.{}", self.spec.infra_id));
        let (record_type, placeholder, note_prefix) = match sort {
            Address::Ipv6 => ("AAAA", PLACEHOLDER_V6, "aaaa-"),
            _ => ("A", PLACEHOLDER_V4, ""),
        };
        let booted = if spec.stage == Stage::Failed { &[] } else { masters };
        let addresses: Vec<String> = booted.iter().map(|&master| self.address(master, sort)).collect();
        let values = if booted.is_empty() { placeholder.to_owned() } else { addresses.join("\n") };

        let mut records = vec![self.builder.plain_record(zone, &name, record_type, &values)];
        if spec.kops_dns.external_dns {
            let text = format!("\"heritage=external-dns,external-dns/owner=kops-{}\"", spec.infra_id);
            records.push(self.builder.plain_record(zone, &format!("{note_prefix}{name}"), "TXT", &text));
        }
        // By these links the audit lets the records stay for as long as a master does.
        for record in records {
            booted.iter().for_each(|&master| self.builder.world.link(record, master));
        }
    }
}
