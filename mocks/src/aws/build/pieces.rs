//! Resources that come with parts: machines, load balancers, groups, buckets and IAM entities.

use super::Builder;
use crate::aws::Kind;
use crate::aws::world::{Key, Version};

impl Builder<'_> {
    /// An interface in the first subnet of `links`, with the security groups among them.
    pub(super) fn interface(&mut self, links: &[Key], interface_type: &str, description: &str) -> Key {
        let world = &*self.world;
        let of_kind = |kind| links.iter().copied().filter(move |&key| world[key].kind == kind);
        let links: Vec<Key> = of_kind(Kind::Subnet).take(1).chain(of_kind(Kind::SecurityGroup)).collect();
        self.add_with(Kind::Interface, "", &links, &[("interfaceType", interface_type), ("description", description)])
    }

    /// Gives `holder` an interface that AWS manages in each of its subnets.
    pub(super) fn managed_interfaces(&mut self, holder: Key, interface_type: &str, description: &str) -> Vec<Key> {
        let subnets: Vec<Key> = self.world.used(holder, Kind::Subnet).collect();
        let groups: Vec<Key> = self.world.used(holder, Kind::SecurityGroup).collect();
        let make = |subnet| {
            let interface = self.untagged().interface(&[&[subnet], &groups[..]].concat(), interface_type, description);
            self.world[interface].is.managed = true;
            self.world[interface].is.public = self.world[holder].field("Scheme") == "internet-facing";
            self.hold(holder, interface)
        };
        subnets.into_iter().map(make).collect()
    }

    fn hold(&mut self, holder: Key, held: Key) -> Key {
        self.world.link(holder, held);
        self.world[held].is.goes_with_holder = true;
        held
    }

    /// An instance with its root volume and its interface.
    pub(super) fn instance(&mut self, name: &str, links: &[Key]) -> Key {
        let launched = self.created.to_string();
        let fields = [("launchTime", &*launched), ("instanceType", "m6i.xlarge"), ("rootDeviceName", "/dev/xvda")];
        let instance = self.add_with(Kind::Instance, name, links, &fields);
        let volume = self.add(Kind::Volume, name, &[]);
        self.hold(instance, volume);
        // Cluster API tags a machine's interface, and the others do not.
        let interface = match self.tags.contains_key("MachineName") {
            true => self.interface(links, "interface", ""),
            false => self.untagged().interface(links, "interface", ""),
        };
        self.hold(instance, interface);
        instance
    }

    pub(super) fn primary_interface(&self, instance: Key) -> Key {
        self.world.used(instance, Kind::Interface).next().expect("every instance is built with an interface")
    }

    pub(super) fn address(&mut self, name: &str, interface: Key) -> Key {
        let ip = format!("203.0.{}.{}", self.world.ids.u8(..), self.world.ids.u8(1..));
        let address = self.add_with(Kind::Address, name, &[], &[("publicIp", &ip)]);
        self.world.link(interface, address);
        address
    }

    pub(super) fn group(&mut self, name: &str, vpc: Key) -> Key {
        let group = self.add_with(Kind::SecurityGroup, name, &[vpc], &[("groupDescription", name)]);
        self.part(group, Kind::Rule, "", &[], &[("direction", "egress"), ("source", "0.0.0.0/0")]);
        group
    }

    /// An ingress rule that admits a group, or else everyone.
    pub(super) fn rule(&mut self, group: Key, port: &str, source_group: Option<Key>, description: &str) -> Key {
        let source = source_group.map_or("0.0.0.0/0".into(), |source_group| self.id(source_group));
        let fields = [("direction", "ingress"), ("port", port), ("source", &source)];
        self.part(group, Kind::Rule, description, source_group.as_slice(), &fields)
    }

    pub(super) fn classic_balancer(&mut self, links: &[Key]) -> Key {
        let name = format!("a{}", self.hex(31));
        let dns = format!("{name}-{}.{}.elb.amazonaws.com", self.world.ids.u32(..), self.region);
        let fields = [("DNSName", &*dns), ("Scheme", "internet-facing")];
        let balancer = self.add_with(Kind::ClassicLoadBalancer, &name, links, &fields);
        self.managed_interfaces(balancer, "interface", &format!("ELB {name}"));
        balancer
    }

    /// A v2 load balancer, from a name such as `net/x`, with a listener for each new target group.
    pub(super) fn balancer(&mut self, typed_name: &str, scheme: &str, links: &[Key], targets: &[String]) -> Key {
        let (prefix, name) = typed_name.split_once('/').unwrap_or_default();
        let (balancer_type, interface_type) = match prefix {
            "net" => ("network", "network_load_balancer"),
            "gwy" => ("gateway", "gateway_load_balancer"),
            _ => ("application", "interface"),
        };
        let key = self.add_with(Kind::LoadBalancer, typed_name, links, &[("Type", balancer_type), ("Scheme", scheme)]);
        let path = self.id(key).split_once(":loadbalancer/").unwrap_or_default().1.to_owned();
        let dns = format!("{name}-{}.elb.{}.amazonaws.com", &path[path.len() - 16..], self.region);
        self.world[key].set("DNSName", dns).name = name.into();
        self.managed_interfaces(key, interface_type, &format!("ELB {path}"));
        let vpc: Vec<Key> = self.world.used(key, Kind::Vpc).collect();
        for target in targets {
            let group = self.add(Kind::TargetGroup, target, &vpc);
            let listener = self.add(Kind::Listener, &path, &[group]);
            self.world.adopt(key, listener);
        }
        key
    }

    pub(super) fn endpoint(&mut self, endpoint_type: &str, service: &str, links: &[Key]) -> Key {
        let fields = [("vpcEndpointType", endpoint_type), ("serviceName", service)];
        let endpoint = self.add_with(Kind::Endpoint, "", links, &fields);
        let interface_type =
            if endpoint_type == "Interface" { "vpc_endpoint" } else { "gateway_load_balancer_endpoint" };
        self.managed_interfaces(endpoint, interface_type, &format!("VPC Endpoint Interface {}", self.id(endpoint)));
        endpoint
    }

    pub(super) fn file_system(&mut self, name: &str, subnets: &[Key], groups: &[Key]) -> Key {
        let file_system = self.add(Kind::FileSystem, name, &[]);
        for &subnet in subnets {
            let target = self.untagged().add(Kind::MountTarget, "", &[&[file_system, subnet], groups].concat());
            let description = format!("EFS mount target for {} ({})", self.id(file_system), self.id(target));
            self.managed_interfaces(target, "efs", &description);
        }
        file_system
    }

    pub(super) fn bucket(&mut self, name: &str, keys: impl IntoIterator<Item = String>) -> Key {
        let bucket = self.add(Kind::Bucket, name, &[]);
        self.world.contents(bucket).versions = keys.into_iter().map(|key| ((key, 0), Version::Object)).collect();
        bucket
    }

    /// A part of an IAM entity, which calls name in `parameter`.
    pub(super) fn iam_part(&mut self, entity: Key, parameter: &str, name: &str) {
        self.part(entity, Kind::IamPart, name, &[], &[("part", parameter)]);
    }

    /// A role or user with an inline policy; a user also gets an access key.
    pub(super) fn principal(&mut self, kind: Kind, name: &str, links: &[Key]) -> Key {
        let key = self.add(kind, name, links);
        self.iam_part(key, "PolicyName", &format!("{}-policy", self.world[key].name));
        if kind == Kind::User {
            let access_key = format!("AKIA{}", self.hex(16).to_uppercase());
            self.iam_part(key, "AccessKeyId", &access_key);
        }
        key
    }
}
