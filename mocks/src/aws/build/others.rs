//! What lives around clusters: things to share, others' workloads, lone resources and ccoctl's sets.

use std::time::Duration;

use super::{Builder, Cluster, ClusterSpec, Network};
use crate::aws::world::Key;
use crate::aws::{Kind, World};

const LONG_AGO: Duration = Duration::from_secs(400 * 24 * 3600);

impl World {
    /// A two-zone network that is nobody's.
    pub fn add_network(&mut self, account: &str, region: &str) -> Network {
        self.builder(account, region, LONG_AGO).and(&[("team", "network")]).network("corporate", 2, false)
    }

    /// A zone that is nobody's. The region only tells the partition.
    pub fn add_zone(&mut self, account: &str, region: &str, name: &str, private: bool) -> String {
        let zone = self.builder(account, region, LONG_AGO).zone(name, private, name);
        self[zone].id.clone()
    }

    /// A record that is nobody's, with one value for each line of `values`.
    pub fn add_record(&mut self, zone: &str, name: &str, record_type: &str, values: &str) -> String {
        let zone = self.key(zone);
        let record = self.builder_beside(zone).plain_record(zone, name, record_type, values);
        self[record].id.clone()
    }

    /// An alias record for a load balancer. It is nobody's until [`World::set_owner`] says otherwise.
    pub fn add_alias(&mut self, zone: &str, name: &str, load_balancer: &str) -> String {
        self.add_alias_of_type(zone, name, "A", load_balancer)
    }

    pub fn add_alias_of_type(&mut self, zone: &str, name: &str, record_type: &str, load_balancer: &str) -> String {
        let (zone, balancer) = (self.key(zone), self.key(load_balancer));
        let record = self.builder_beside(zone).alias(zone, name, record_type, balancer, "");
        self[record].id.clone()
    }

    /// An untagged resource that is nobody's, in the account and region of `at` and as old as it says.
    ///
    /// `uses` are the ids of what it lives in or holds: a subnet and groups for an instance, a VPC for a group, a role
    /// for a profile. The name of a [`Kind::Other`] is its service and resource, as in `elasticache:cluster:orders`.
    pub fn add(&mut self, at: &ClusterSpec, kind: Kind, name: &str, uses: &[&str]) -> String {
        let links: Vec<Key> = uses.iter().map(|id| self.key(id)).collect();
        let key = self.builder(&at.account, &at.region, at.age).any(kind, name, &links);
        self[key].id.clone()
    }

    /// Like [`World::add`], but new, the cluster's, and tagged as such.
    pub fn add_owned(&mut self, cluster: &Cluster, kind: Kind, name: &str, uses: &[&str]) -> String {
        let links: Vec<Key> = uses.iter().map(|id| self.key(id)).collect();
        let key = self.builder_for(cluster).any(kind, name, &links);
        self[key].id.clone()
    }

    /// A cluster with nothing in it yet, to give lone resources to.
    pub fn add_empty_cluster(&mut self, spec: &ClusterSpec) -> Cluster {
        Cluster {
            name: spec.name.clone(),
            infra_id: spec.infra_id.clone(),
            account: spec.account.clone(),
            region: spec.region.clone(),
            domain: spec.domain(),
            owner: self.new_owner(),
            terraform: spec.terraform,
            ..Cluster::default()
        }
    }

    /// Someone's instance in a subnet, with its own group and an Elastic IP.
    pub fn add_bastion(&mut self, subnet: &str) -> String {
        self.add_foreign_workload(subnet, "bastion", |builder, links| {
            let instance = builder.instance("bastion", links);
            builder.address("bastion", builder.primary_interface(instance));
            instance
        })
    }

    /// The interface of someone's database in a subnet.
    pub fn add_database(&mut self, subnet: &str) -> String {
        self.add_foreign_workload(subnet, "database", |builder, links| {
            let interface = builder.untagged().interface(links, "interface", "RDSNetworkInterface");
            builder.world[interface].set("requesterId", "amazon-rds").is.managed = true;
            interface
        })
    }

    /// Someone's file system with a mount target in a subnet. Gives the file system's id.
    pub fn add_mount_target(&mut self, subnet: &str) -> String {
        self.add_foreign_workload(subnet, "home", |builder, links| {
            builder.file_system("home", &links[..1], &links[1..])
        })
    }

    fn add_foreign_workload(
        &mut self,
        subnet: &str,
        name: &str,
        make: impl FnOnce(&mut Builder, &[Key]) -> Key,
    ) -> String {
        let subnet = self.key(subnet);
        let vpc = self.used(subnet, Kind::Vpc).next().expect("a workload needs a subnet that still has its VPC");
        let mut builder = self.builder_beside(subnet);
        let mut builder = builder.and(&[("team", "operations")]);
        let group = builder.group(name, vpc);
        let key = make(&mut builder, &[subnet, group]);
        self[key].id.clone()
    }

    /// What `ccoctl aws create-all --name <spec.name>` makes. The handle stands for the set in an audit.
    pub fn add_ccoctl(&mut self, spec: &ClusterSpec) -> Cluster {
        let (name, mut set) = (&spec.name, self.add_empty_cluster(spec));
        let mut builder = Builder { owner: Some(set.owner), ..self.builder(&spec.account, &spec.region, spec.age) };
        let mut builder =
            builder.and(&[(&format!("openshift.io/cloud-credential-operator/{name}"), "owned"), ("Name", name)]);
        set.bucket = format!("{name}-oidc");
        builder.bucket(&set.bucket, [".well-known/openid-configuration", "keys.json"].map(String::from));
        builder.add(Kind::OidcProvider, &format!("{}.s3.{}.amazonaws.com", set.bucket, spec.region), &[]);
        for secret in ["image-registry-installer-cloud-credentials", "ingress-operator-cloud-credentials"] {
            builder.principal(Kind::Role, &format!("{:.64}", format!("{name}-openshift-{secret}")), &[]);
        }
        set
    }

    /// Someone's CloudFront distribution in front of a bucket. Gives its ARN.
    pub fn add_distribution(&mut self, bucket: &str) -> String {
        let bucket = self.key(bucket);
        let key = self.builder_beside(bucket).add(Kind::Distribution, "", &[bucket]);
        self[key].id.clone()
    }
}

impl Builder<'_> {
    /// One resource of any kind, with the parts that it cannot be without.
    fn any(&mut self, kind: Kind, name: &str, links: &[Key]) -> Key {
        match kind {
            Kind::Instance => self.instance(name, links),
            Kind::Interface => self.interface(links, "interface", name),
            Kind::Vpc => self.vpc(name),
            Kind::Subnet => self.subnet(name, &format!("{}a", self.region), links[0], links.get(1).copied()),
            Kind::SecurityGroup => self.group(name, links[0]),
            Kind::Rule => self.rule(links[0], "8443", links.get(1).copied(), name),
            Kind::ClassicLoadBalancer => self.classic_balancer(links),
            Kind::LoadBalancer => self.balancer(&format!("net/{name}"), "internal", links, &[]),
            Kind::Endpoint => self.endpoint("Interface", name, links),
            Kind::Address => self.add_with(kind, name, links, &[("publicIp", "203.0.113.9")]),
            Kind::Zone => {
                let zone = self.zone(name, true, name);
                links.iter().for_each(|&vpc| self.world.link(zone, vpc));
                zone
            }
            Kind::EventRule => self.event_rule(name, links),
            Kind::Database => self.database(name, links),
            _ => self.add(kind, name, links),
        }
    }
}
