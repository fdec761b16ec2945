//! A VPC with public and private subnets, as the installer lays it out.

use super::{Builder, Network};
use crate::aws::Kind;
use crate::aws::world::Key;

impl Builder<'_> {
    /// A VPC with the default group, ACL and main table that go with it.
    pub(super) fn vpc(&mut self, name: &str) -> Key {
        let vpc = self.add_with(Kind::Vpc, name, &[], &[("cidrBlock", "10.0.0.0/16")]);
        let group = self.untagged().group("default", vpc);
        self.world.adopt(vpc, group);
        self.rule(group, "", Some(group), "");
        self.part(vpc, Kind::NetworkAcl, "", &[vpc], &[]);
        self.part(vpc, Kind::RouteTable, "", &[vpc], &[]);
        vpc
    }

    pub(super) fn default_of(&self, vpc: Key, kind: Kind) -> Key {
        self.world.children(vpc, kind).next().expect("every VPC is built with its defaults")
    }

    pub(super) fn subnet(&mut self, name: &str, zone: &str, vpc: Key, table: Option<Key>) -> Key {
        let range = format!("10.0.{}.0/24", self.world.users(vpc, Kind::Subnet).count());
        let links = [&[vpc, self.default_of(vpc, Kind::NetworkAcl)], table.as_slice()].concat();
        self.add_with(Kind::Subnet, name, &links, &[("availabilityZone", zone), ("cidrBlock", &range)])
    }

    pub(super) fn route(&mut self, table: Key, destination: &str, target: Key) {
        self.part(table, Kind::Route, destination, &[target], &[]);
    }

    fn table(&mut self, name: &str, vpc: Key, gateway: Key) -> Key {
        let table = self.add(Kind::RouteTable, name, &[vpc]);
        self.route(table, "0.0.0.0/0", gateway);
        table
    }

    pub(super) fn network(&mut self, prefix: &str, zones: usize, terraform: bool) -> Network {
        let vpc = self.vpc(&format!("{prefix}-vpc"));
        let gateway = self.add(Kind::InternetGateway, &format!("{prefix}-igw"), &[vpc]);
        let main = self.default_of(vpc, Kind::RouteTable);
        if terraform {
            self.world[main].tags = self.and(&[("Name", &format!("{prefix}-public"))]).tags;
            self.route(main, "0.0.0.0/0", gateway);
            let options = self.add(Kind::DhcpOptions, "", &[]);
            self.world.link(vpc, options);
        }
        let mut network = Network { vpc: self.id(vpc), ..Network::default() };
        let mut endpoint_links = vec![vpc];
        for letter in ('a'..='z').take(zones) {
            let zone = format!("{}{letter}", self.region);
            let name = |capa: &str, old: &str| format!("{prefix}-{}-{zone}", if terraform { old } else { capa });
            let public_table = if terraform { main } else { self.table(&name("rt-public", ""), vpc, gateway) };
            let mut public = self.and(&[("kubernetes.io/role/elb", "1")]);
            let public = public.subnet(&name("subnet-public", "public"), &zone, vpc, Some(public_table));
            let nat = self.add(Kind::NatGateway, &format!("{prefix}-nat"), &[public]);
            for interface in
                self.managed_interfaces(nat, "nat_gateway", &format!("Interface for NAT Gateway {}", self.id(nat)))
            {
                self.address(&format!("{prefix}-eip-common"), interface);
            }
            let private_table = self.table(&name("rt-private", "private"), vpc, nat);
            let mut private = self.and(&[("kubernetes.io/role/internal-elb", "1")]);
            let private = private.subnet(&name("subnet-private", "private"), &zone, vpc, Some(private_table));
            endpoint_links.extend([public_table, private_table]);
            network.public_subnets.push(self.id(public));
            network.private_subnets.push(self.id(private));
        }
        self.endpoint("Gateway", &format!("com.amazonaws.{}.s3", self.region), &endpoint_links);
        network
    }
}
