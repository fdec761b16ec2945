//! Fills the world with resources that know whose they are.

mod cluster;
mod controllers;
mod day_two;
mod dns;
mod makers;
mod network;
mod others;
mod pieces;
mod services;
mod spec;

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

pub(crate) use controllers::Controllers;
pub use makers::KopsDns;
pub use spec::{Cluster, ClusterSpec, MadeBy, Network, Stage};

use crate::aws::partition::Partition;
use crate::aws::world::{Key, Owner, Resource, Tags, Traits};
use crate::aws::{Kind, World};

/// Makes resources in one account and region, for one owner, with one set of tags.
pub(crate) struct Builder<'w> {
    world: &'w mut World,
    account: String,
    region: String,
    owner: Option<Owner>,
    created: Timestamp,
    tags: Tags,
}

impl World {
    /// A builder of untagged resources that are nobody's.
    fn builder(&mut self, account: &str, region: &str, age: Duration) -> Builder<'_> {
        if !self.config.regions.iter().any(|enabled| enabled == region) {
            self.config.regions.push(region.into());
        }
        let created = self.now() - age;
        Builder { world: self, account: account.into(), region: region.into(), owner: None, created, tags: Tags::new() }
    }

    /// A builder of new, untagged resources that are nobody's, where `key` is.
    fn builder_beside(&mut self, key: Key) -> Builder<'_> {
        let (account, region) = (self.location(key).account.clone(), self.location(key).region.clone());
        self.builder(&account, &region, Duration::ZERO)
    }

    /// A builder of new resources that are the cluster's, and tagged as such.
    fn builder_for(&mut self, cluster: &Cluster) -> Builder<'_> {
        let tags = [(cluster.tag_key(), "owned".into())].into();
        Builder { owner: Some(cluster.owner), tags, ..self.builder(&cluster.account, &cluster.region, Duration::ZERO) }
    }

    fn new_owner(&mut self) -> Owner {
        self.controllers.push(None);
        self.controllers.len() - 1
    }

    fn keys(&self, ids: &[String]) -> Vec<Key> {
        ids.iter().map(|id| self.key(id)).collect()
    }
}

impl Builder<'_> {
    fn untagged(&mut self) -> Builder<'_> {
        let (account, region) = (self.account.clone(), self.region.clone());
        Builder { world: self.world, account, region, owner: self.owner, created: self.created, tags: Tags::new() }
    }

    fn foreign(&mut self) -> Builder<'_> {
        Builder { owner: None, ..self.untagged() }
    }

    /// The same builder with more tags.
    fn and(&mut self, more: &[(&str, &str)]) -> Builder<'_> {
        let mut tags = self.tags.clone();
        tags.extend(more.iter().map(|&(key, value)| (key.into(), value.into())));
        Builder { tags, ..self.untagged() }
    }

    fn id(&self, key: Key) -> String {
        self.world[key].id.clone()
    }

    fn ids(&self, keys: &[Key]) -> Vec<String> {
        keys.iter().map(|&key| self.id(key)).collect()
    }

    fn hex(&mut self, digits: usize) -> String {
        format!("{:032x}", self.world.ids.u128(..))[..digits].into()
    }

    /// Makes a resource that uses `links`, and the VPC of any subnet among them. An IAM name may start with a path.
    fn add(&mut self, kind: Kind, name: &str, links: &[Key]) -> Key {
        let partition = Partition::of(&self.region);
        let region = match kind {
            Kind::Zone | Kind::Record | Kind::Distribution => partition.route53_region,
            _ if kind.is_iam() => partition.iam_region,
            _ => &self.region,
        };
        let place = self.world.place(&self.account, region);
        let id = self.new_id(kind, name);
        let (mut name, mut fields) = (name, Vec::new());
        if (Kind::Role..=Kind::Policy).contains(&kind) {
            let (path, last) = name.rsplit_once('/').unwrap_or(("", name));
            fields.push(("Path", if path.is_empty() { "/".into() } else { format!("/{path}/") }));
            name = last;
        }
        let mut tags = self.tags.clone();
        if !tags.is_empty() && !name.is_empty() && (kind.ec2_names().is_some() || kind == Kind::FileSystem) {
            tags.entry("Name".into()).or_insert(name.into());
        }
        let key = self.world.insert(Resource {
            kind,
            id,
            name: name.into(),
            place,
            owner: self.owner,
            created: self.created,
            tags,
            stale_tags: None,
            is: Traits::default(),
            fields,
            parent: None,
            children: Vec::new(),
            links: Vec::new(),
            users: BTreeSet::new(),
        });
        for &to in links {
            self.world.link(key, to);
            let vpc = self.world.used(to, Kind::Vpc).next().filter(|_| self.world[to].kind == Kind::Subnet);
            vpc.into_iter().for_each(|vpc| self.world.link(key, vpc));
        }
        key
    }

    /// Makes a resource with fixed values for the wire.
    fn add_with(&mut self, kind: Kind, name: &str, links: &[Key], fields: &[(&'static str, &str)]) -> Key {
        let key = self.add(kind, name, links);
        self.world[key].fields.extend(fields.iter().map(|&(name, value)| (name, value.into())));
        key
    }

    /// Makes an untagged resource that vanishes with `parent`.
    fn part(&mut self, parent: Key, kind: Kind, name: &str, links: &[Key], fields: &[(&'static str, &str)]) -> Key {
        let key = self.untagged().add_with(kind, name, links, fields);
        self.world.adopt(parent, key);
        key
    }

    fn new_id(&mut self, kind: Kind, name: &str) -> String {
        let hex = self.hex(16);
        if let Some((prefix, _)) = kind.ec2_names() {
            return format!("{prefix}-0{hex}");
        }
        if let Some(arn) = self.service_arn(kind, name, &hex) {
            return arn;
        }
        let Self { account, region, .. } = &*self;
        let partition = Partition::of(region).name;
        let iam = |noun: &str| format!("arn:{partition}:iam::{account}:{noun}/{name}");
        let regional = |service: &str, rest: String| format!("arn:{partition}:{service}:{region}:{account}:{rest}");
        let elb = |rest| regional("elasticloadbalancing", rest);
        match kind {
            Kind::AutoScalingGroup => {
                regional("autoscaling", format!("autoScalingGroup:{hex}:autoScalingGroupName/{name}"))
            }
            Kind::ClassicLoadBalancer => elb(format!("loadbalancer/{name}")),
            Kind::LoadBalancer => elb(format!("loadbalancer/{name}/{hex}")),
            Kind::Listener => elb(format!("listener/{name}/{hex}")),
            Kind::TargetGroup => elb(format!("targetgroup/{name}/{hex}")),
            Kind::FileSystem => format!("fs-0{hex}"),
            Kind::MountTarget => format!("fsmt-0{hex}"),
            Kind::AccessPoint => format!("fsap-0{hex}"),
            Kind::Bucket => name.into(),
            Kind::Role => iam("role"),
            Kind::User => iam("user"),
            Kind::Group => iam("group"),
            Kind::InstanceProfile => iam("instance-profile"),
            Kind::Policy => iam("policy"),
            Kind::OidcProvider => iam("oidc-provider"),
            Kind::Zone => format!("Z{}", hex.to_uppercase()),
            Kind::Other => {
                let (service, resource) = name.split_once(':').unwrap_or(("sns", name));
                regional(service, resource.into())
            }
            _ => format!("{name} {hex}"),
        }
    }
}
