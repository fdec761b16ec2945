//! HyperShift, whose clusters have no masters, and whose IAM resources never have Kubernetes' key.

use super::{Builder, Install, Site};
use crate::aws::world::Key;
use crate::aws::{Cluster, Kind, MadeBy, Stage, World};

const INFRA_ID: &str = "hypershift.openshift.io/infra-id";
const CLUSTER_NAME: &str = "hypershift.openshift.io/cluster-name";
/// A zone's caller reference is the Unix time of its creation.
const ZONE_REFERENCE: &str = "1780000000";
const OPERATOR_ROLES: [&str; 7] = [
    "openshift-ingress",
    "openshift-image-registry",
    "aws-ebs-csi-driver-controller",
    "cloud-controller",
    "node-pool",
    "control-plane-operator",
    "cloud-network-config-controller",
];

impl<'w> Install<'w> {
    pub(super) fn hypershift(&mut self) {
        let spec = self.spec;
        let profile = self.hosted_identities();
        if spec.stage == Stage::IamOnly {
            return;
        }
        self.share_or_make_network(&self.hypershift_tags());
        let group = self.builder.group(&self.named("default-sg"), self.vpc());
        let site = self.site_around(group);
        self.hosted_zones(&site);

        let mut workers = Vec::new();
        for &subnet in site.private.iter().cycle().take(spec.workers) {
            let name = format!("{}-pool-{}", spec.name, self.builder.hex(5));
            workers.push(self.builder.instance(&name, &[subnet, group, profile]));
        }
        self.persistent_volumes(&workers);
        self.router(&site);
        self.registry();
    }

    /// The tags of its own, which an older HyperShift did not write.
    fn hypershift_tags(&self) -> Vec<(&'static str, &'w str)> {
        let spec = self.spec;
        match spec.made_by {
            MadeBy::OldHyperShift => Vec::new(),
            _ => vec![(INFRA_ID, &spec.infra_id), (CLUSTER_NAME, &spec.name)],
        }
    }

    /// A builder of zones and IAM resources. An older HyperShift's have no tag, so they must stay.
    fn global_builder(&mut self) -> Builder<'_> {
        match self.spec.made_by {
            MadeBy::OldHyperShift => self.builder.foreign(),
            _ => self.builder.and(&self.hypershift_tags()),
        }
    }

    /// The operators' roles, the OIDC provider and the workers' role and profile. Gives the profile.
    fn hosted_identities(&mut self) -> Key {
        let (id, region, key) = (&self.spec.infra_id, &self.spec.region, self.cluster.tag_key());
        let mut global = self.global_builder();
        let mut iam = global.without(&key);
        let operators = OPERATOR_ROLES.map(|operator| iam.principal(Kind::Role, &format!("{id}-{operator}"), &[]));
        let provider = iam.add(Kind::OidcProvider, &format!("hosted-oidc.s3.{region}.amazonaws.com/{id}"), &[]);
        let role = iam.principal(Kind::Role, &format!("{id}-worker-role"), &[]);
        let profile = iam.add(Kind::InstanceProfile, &format!("{id}-worker"), &[role]);
        self.note_if_untagged(&[&operators[..], &[provider, role, profile]].concat());
        profile
    }

    fn note_if_untagged(&mut self, resources: &[Key]) {
        if self.spec.made_by == MadeBy::OldHyperShift {
            self.cluster.look_alikes.extend(self.builder.ids(resources));
        }
    }

    fn hosted_zones(&mut self, site: &Site) {
        let spec = self.spec;
        let [private, local] = [spec.domain(), format!("{}.hypershift.local", spec.name)].map(|name| {
            let zone = self.global_builder().zone(&name, true, ZONE_REFERENCE);
            self.builder.world.link(zone, site.vpc);
            zone
        });
        self.note_if_untagged(&[private, local]);
        let public = self.builder.public_zone(&spec.base_domain);
        self.cluster.private_zone = self.builder.id(private);
        self.cluster.public_zone = self.builder.id(public);
    }
}

impl World {
    /// Makes a hosted cluster private: its nodes reach their control plane through an endpoint service on a balancer of
    /// the management cluster's. Gives the service, which has the keys of both clusters and is the hosted one's.
    pub fn add_private_link(&mut self, hosted: &Cluster, management: &Cluster) -> String {
        let subnets = self.keys(&management.network.private_subnets);
        let mut builder = self.builder_for(management);
        let name = format!("net/a{}", builder.hex(31));
        let balancer = builder.balancer(&name, "internal", &subnets, &[]);

        let (vpc, subnet) = (self.key(&hosted.network.vpc), self.key(&hosted.network.private_subnets[0]));
        let mut builder = self.builder_for(hosted);
        let service = builder.and(&[(&management.tag_key(), "owned")]).add(Kind::EndpointService, "", &[balancer]);
        let service_name = format!("com.amazonaws.vpce.{}.{}", hosted.region, builder.id(service));
        builder.world[service].set("serviceName", &service_name);
        let group = builder.group(&format!("{}-vpce-private-router", hosted.infra_id), vpc);
        builder.endpoint("Interface", &service_name, &[subnet, group, service]);
        self[service].id.clone()
    }
}
