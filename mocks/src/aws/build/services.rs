//! Queues, rules, secrets, parameters, log groups, keys, databases, distributions and EKS control planes.

use super::Builder;
use crate::aws::Kind;
use crate::aws::partition::Partition;
use crate::aws::world::Key;

impl Builder<'_> {
    /// The ARN of a new resource, if its kind is one of these. `hex` is 16 random digits.
    pub(super) fn service_arn(&self, kind: Kind, name: &str, hex: &str) -> Option<String> {
        let (service, resource) = match kind {
            Kind::Queue => ("sqs", name.to_owned()),
            Kind::EventRule => ("events", format!("rule/{name}")),
            Kind::Secret => ("secretsmanager", format!("secret:{name}-{}", &hex[..6])),
            Kind::Parameter => ("ssm", format!("parameter/{}", name.trim_start_matches('/'))),
            Kind::LogGroup => ("logs", format!("log-group:{name}")),
            Kind::Key => ("kms", format!("key/{}-{}-4000-8000-00000000{}", &hex[..8], &hex[8..12], &hex[12..])),
            Kind::Database => ("rds", format!("db:{name}")),
            Kind::DatabaseCluster => ("rds", format!("cluster:{name}")),
            Kind::DatabaseSubnetGroup => ("rds", format!("subgrp:{name}")),
            Kind::Distribution => ("cloudfront", format!("distribution/E{}", hex[..12].to_uppercase())),
            Kind::EksCluster => ("eks", format!("cluster/{name}")),
            _ => return None,
        };
        let region = if kind == Kind::Distribution { "" } else { &self.region };
        Some(format!("arn:{}:{service}:{region}:{}:{resource}", Partition::of(&self.region).name, self.account))
    }

    /// A rule with one target for each of `targets`, such as a queue.
    pub(super) fn event_rule(&mut self, name: &str, targets: &[Key]) -> Key {
        let rule = self.add(Kind::EventRule, name, &[]);
        for (number, &target) in (1..).zip(targets) {
            self.part(rule, Kind::EventTarget, &format!("target-{number}"), &[target], &[]);
        }
        rule
    }

    /// An RDS instance with its interface. `links` are its subnet group, security groups and key, or else its cluster,
    /// from which it takes those.
    pub(super) fn database(&mut self, name: &str, links: &[Key]) -> Key {
        let database = self.add(Kind::Database, name, links);
        let cluster = self.world.used(database, Kind::DatabaseCluster).next();
        for inherited in cluster.map(|cluster| self.world[cluster].links.clone()).unwrap_or_default() {
            self.world.link(database, inherited);
        }

        let world = &*self.world;
        let subnets = world.used(database, Kind::DatabaseSubnetGroup).flat_map(|group| world.used(group, Kind::Subnet));
        let placement: Vec<Key> = subnets.chain(world.used(database, Kind::SecurityGroup)).collect();
        if !placement.is_empty() {
            let interface = self.untagged().interface(&placement, "interface", "RDSNetworkInterface");
            let traits = &mut self.world[interface].set("requesterId", "amazon-rds").is;
            traits.managed = true;
            traits.goes_with_holder = true;
            self.world.link(database, interface);
        }
        database
    }
}
