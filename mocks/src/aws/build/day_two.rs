//! Everything that a cluster acquires after its install, at least one of each kind that goes without a flag.

use super::Builder;
use super::cluster::{Install, Site};
use crate::aws::Kind;
use crate::aws::partition::Partition;
use crate::aws::world::{Key, Version};

const AWKWARD_KEYS: [&str; 8] = [
    "with space+plus.txt",
    "a&b<c>\"d\".xml",
    "ünïcödé/日本語",
    "100%25 percent",
    "carriage\rreturn",
    "control\u{1}character",
    "double//slash/",
    "question?mark#hash",
];

impl Install<'_> {
    pub(super) fn day_two(&mut self, site: &Site, profile: Key) {
        self.compute(site, profile);
        self.services(site);
        self.storage(site);
        self.identities();
        self.records();
        // A cluster does not rearrange a network that it borrows.
        if self.spec.network.is_none() {
            self.network_additions(site);
            self.inspection(site);
            self.untagged_network_resources(site);
        }
        self.other_services();
    }

    fn add(&mut self, kind: Kind, suffix: &str, links: &[Key]) -> Key {
        self.builder.add(kind, &self.named(suffix), links)
    }

    fn compute(&mut self, site: &Site, profile: Key) {
        let snapshot = self.builder.untagged().add(Kind::Snapshot, "", &[]);
        self.add(Kind::Image, "master", &[snapshot]);
        let template = self.add(Kind::LaunchTemplate, "template", &[]);
        let scaling_group = self.add(Kind::AutoScalingGroup, "asg", &[template, site.private[0]]);
        let fields = [("type", "persistent")];
        let request = self.builder.add_with(Kind::SpotRequest, &self.named("spot"), &[], &fields);
        let pinned = [(Kind::KeyPair, "key"), (Kind::PlacementGroup, "placement"), (Kind::Host, "host")]
            .map(|(kind, suffix)| self.add(kind, suffix, &[]));
        let node = [site.private[0], site.node_group, profile];
        self.builder.instance(&self.named("scaled"), &[&node[..], &[scaling_group]].concat());
        self.builder.instance(&self.named("spot"), &[&node[..], &[request]].concat());
        let edge = [site.public[0], site.node_group, profile];
        let edge = self.builder.instance(&self.named("edge"), &[edge, pinned].concat());
        self.builder.address(&self.named("eip-ec2"), self.builder.primary_interface(edge));
        let second = self.builder.interface(&[site.public[0], site.node_group], "interface", "egress addresses");
        self.builder.world.link(edge, second);
    }

    /// Load balancers and endpoints, with a customer of the cluster's endpoint service in another VPC.
    fn services(&mut self, site: &Site) {
        let (infra_id, suffix) = (&self.spec.infra_id, self.builder.hex(10));
        let mut controller =
            self.builder.and(&[("elbv2.k8s.aws/cluster", infra_id), ("ingress.k8s.aws/stack", "shop")]);
        controller.tags.remove(&self.cluster.tag_key());
        let name = format!("k8s-shop-{suffix}");
        let group = controller.group(&name, site.vpc);
        controller.rule(site.node_group, "8080", Some(group), "elbv2.k8s.aws/targetGroupBinding=shared");
        controller.balancer(&format!("app/{name}"), "internet-facing", &[&site.public[..], &[group]].concat(), &[name]);

        let (service, service_name) = self.endpoint_service(self.builder.world.key(&self.cluster.api_load_balancer));
        let zone = format!("{}a", self.spec.region);
        let mut customer = self.builder.foreign();
        let vpc = customer.vpc("");
        let subnet = customer.subnet("", &zone, vpc, None);
        customer.endpoint("Interface", &service_name, &[subnet, service]);
        if self.spec.network.is_none() {
            self.add(Kind::Peering, "peering", &[site.vpc, vpc]);
        } else {
            // The network's owner may be another cluster, whose untagged network resources these then are.
            let mut network_owner = Builder { owner: self.builder.world[site.vpc].owner, ..self.builder.untagged() };
            let owners_group = network_owner.group(&format!("monitoring-{suffix}"), site.vpc);
            network_owner.rule(owners_group, "9100", None, "");
            self.builder.rule(owners_group, "9100", Some(site.node_group), "metrics from the cluster");
        }
        let sts = format!("com.amazonaws.{}.sts", self.spec.region);
        self.builder.endpoint("Interface", &sts, &[&site.private[..], &[site.node_group]].concat());
    }

    fn endpoint_service(&mut self, balancer: Key) -> (Key, String) {
        let service = self.add(Kind::EndpointService, "service", &[balancer]);
        let name = format!("com.amazonaws.vpce.{}.{}", self.spec.region, self.builder.id(service));
        self.builder.world[service].set("serviceName", &name);
        (service, name)
    }

    fn storage(&mut self, site: &Site) {
        self.add(Kind::Volume, "dynamic-released", &[]);
        self.add(Kind::Snapshot, "dynamic-snapshot", &[]);
        // AWS Backup copies the volume's tags, but the snapshot is the vault's.
        let mut backup = Builder { owner: None, ..self.builder.and(&[("aws:backup:source-resource", "vol")]) };
        backup.add(Kind::Snapshot, "nightly", &[]);
        let file_system = self.builder.file_system(&self.named("efs"), &site.private, &[site.node_group]);
        let access_point = self.add(Kind::AccessPoint, "claim", &[file_system]);
        self.builder.world.adopt(file_system, access_point);

        let bucket = self.builder.bucket(&self.named("logs"), []);
        let contents = self.builder.world.contents(bucket);
        contents.versioned = true;
        for key in AWKWARD_KEYS {
            let versions = [Version::Object, Version::Object, Version::DeleteMarker];
            contents.versions.extend((1..).zip(versions).map(|(number, version)| ((key.into(), number), version)));
        }
        contents.uploads.extend([(AWKWARD_KEYS[0].into(), "upload-1".into()), ("large.tar".into(), "upload-2".into())]);
    }

    fn identities(&mut self) {
        let (infra_id, suffix) = (&self.spec.infra_id, self.builder.hex(8));
        let policy = self.builder.add(Kind::Policy, &format!("operators/{infra_id}-efs"), &[]);
        self.builder.iam_part(policy, "VersionId", "v2");
        let users_policy = self.builder.foreign().add(Kind::Policy, &format!("company-baseline-{suffix}"), &[]);
        let users_group = self.builder.foreign().add(Kind::Group, &format!("developers-{suffix}"), &[]);
        self.builder.principal(Kind::Role, &format!("operators/csi/{infra_id}-efs-role"), &[policy, users_policy]);
        let name = format!("people/{infra_id}-admin");
        let user = self.builder.principal(Kind::User, &name, &[policy, users_policy, users_group]);
        self.builder.iam_part(user, "UserName", &self.named("admin"));
        for parameter in ["SerialNumber", "SSHPublicKeyId", "CertificateId", "ServiceSpecificCredentialId"] {
            let id = self.builder.hex(24).to_uppercase();
            self.builder.iam_part(user, parameter, &id);
        }
        self.builder.add(Kind::OidcProvider, &format!("oidc.example.com/{infra_id}"), &[]);
    }

    fn records(&mut self) {
        let (domain, [private, public]) = (self.spec.domain(), self.zones());
        let router = self.builder.world.key(&self.cluster.router);
        let target = self.builder.world[router].field("DNSName").to_owned();
        for zone in [private, public] {
            self.builder.alias(zone, &format!("*.apps.{domain}"), "AAAA", router, "");
            for set in ["blue", "green"] {
                self.builder.alias(zone, &format!("shop.{domain}"), "A", router, set);
            }
            let fields = [("Type", "CNAME"), ("TTL", "60"), ("Value", &target)];
            self.builder.record(zone, &format!("console.{domain}"), &[router], &fields);
        }
        self.builder.foreign().plain_record(public, &format!("docs.{domain}"), "CNAME", "pages.example.net");
        if self.spec.shared_zone.is_none() {
            self.builder.plain_record(private, &format!("notes.{domain}"), "TXT", "\"one\"\n\"two & three\"");
        }
    }

    /// What add-ons make in other services. Databases and keys are left out, since they go only on request.
    fn other_services(&mut self) {
        let infra_id = &self.spec.infra_id;
        let queue = self.add(Kind::Queue, "interruptions", &[]);
        self.builder.event_rule(&self.named("spot-interruption"), &[queue]);
        self.add(Kind::Secret, "pull-secret", &[]);
        self.builder.add(Kind::Parameter, &format!("/{infra_id}/bootstrap/0"), &[]);
        self.builder.add(Kind::LogGroup, &format!("{infra_id}.audit"), &[]);
        // CloudFront is missing from most partitions.
        if matches!(Partition::of(&self.spec.region).name, "aws" | "aws-cn") {
            let origin = self.builder.bucket(&self.named("assets"), ["index.html".into()]);
            self.add(Kind::Distribution, "assets", &[origin]);
        }
    }

    fn network_additions(&mut self, site: &Site) {
        let acl = self.add(Kind::NetworkAcl, "acl", &[site.vpc]);
        let carrier = self.add(Kind::CarrierGateway, "igw", &[site.vpc]);
        let egress = self.add(Kind::EgressOnlyGateway, "eigw", &[site.vpc]);
        let table = self.add(Kind::RouteTable, "rt-wavelength", &[site.vpc]);
        self.builder.route(table, "0.0.0.0/0", carrier);
        self.builder.route(table, "::/0", egress);
        let zone = format!("{}-wl1-bos-wlz-1", self.spec.region);
        let name = self.named(&format!("subnet-public-{zone}"));
        self.builder.add_with(Kind::Subnet, &name, &[site.vpc, acl, table], &[("availabilityZone", &zone)]);
        if !self.spec.terraform {
            let options = self.add(Kind::DhcpOptions, "dhcp", &[]);
            self.builder.world.link(site.vpc, options);
        }
        self.add(Kind::FlowLog, "flow-log", &[site.vpc]);
        let attachment = self.add(Kind::TransitAttachment, "transit", &site.private);
        self.builder.world[attachment].set("transitGatewayId", "tgw-0a1b2c3d4e5f60718");
        let description = format!("Network Interface for Transit Gateway Attachment {}", self.builder.id(attachment));
        self.builder.managed_interfaces(attachment, "transit_gateway", &description);
    }

    /// A gateway load balancer, whose endpoint cannot go while a route leads to it.
    fn inspection(&mut self, site: &Site) {
        let (name, subnet) = (self.named("gwy"), site.private[0]);
        let balancer = self.builder.balancer(&format!("gwy/{name}"), "internal", &[subnet], &[name]);
        let (service, service_name) = self.endpoint_service(balancer);
        let endpoint = self.builder.endpoint("GatewayLoadBalancer", &service_name, &[subnet, service]);
        let tables: Vec<Key> = self.builder.world.used(site.public[0], Kind::RouteTable).collect();
        self.builder.route(tables[0], "192.168.0.0/16", endpoint);
    }

    fn untagged_network_resources(&mut self, site: &Site) {
        let first = self.builder.world.all.len();
        let mut builder = self.builder.untagged();
        let group = builder.group("added-by-hand", site.vpc);
        builder.rule(group, "5432", Some(site.node_group), "");
        builder.interface(&[site.private[0], group], "interface", "left behind");
        builder.classic_balancer(&[site.public[0], group]);
        builder.add(Kind::TargetGroup, &format!("by-hand-{first}"), &[site.vpc]);
        builder.world.all[first..].iter_mut().for_each(|resource| resource.is.contained = true);
    }
}
