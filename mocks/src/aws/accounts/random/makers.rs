//! Draws the clusters of other makers than the installer.

use super::draw::Draw;
use crate::aws::{ClusterSpec, KopsDns, MadeBy, Stage};

/// Those that a destroy has more to do for come up twice as often.
const MAKERS: [MadeBy; 11] = [
    MadeBy::Kops,
    MadeBy::Kops,
    MadeBy::HyperShift,
    MadeBy::HyperShift,
    MadeBy::Eks,
    MadeBy::Eks,
    MadeBy::OldHyperShift,
    MadeBy::Capa,
    MadeBy::Upi,
    MadeBy::Rancher,
    MadeBy::Gardener,
];

impl Draw<'_> {
    /// A cluster of any other maker's, under this base domain.
    pub(super) fn another_makers_spec(&mut self, name: &str, base_domain: &str) -> ClusterSpec {
        let made_by = MAKERS[self.rng.usize(..MAKERS.len())];
        self.spec_by(made_by, name, base_domain)
    }

    pub(super) fn spec_by(&mut self, made_by: MadeBy, name: &str, base_domain: &str) -> ClusterSpec {
        let infra_id = self.id_by(made_by, name, base_domain);
        self.notes.push(format!("[{infra_id}, {made_by:?}]"));
        let stage = match made_by {
            MadeBy::Kops if self.one_in(4, "placeholders") => Stage::Failed,
            MadeBy::HyperShift if self.one_in(5, "IAM only") => Stage::IamOnly,
            MadeBy::Eks | MadeBy::Upi | MadeBy::Gardener if !self.one_in(3, "not abandoned") => Stage::Abandoned,
            _ => Stage::Installed,
        };
        let mut spec = self.sized(ClusterSpec::by(made_by, &infra_id));
        spec.stage = stage;
        spec.base_domain = base_domain.into();
        spec.karpenter = matches!(made_by, MadeBy::Kops | MadeBy::Eks) && self.one_in(2, "Karpenter");
        if made_by == MadeBy::Kops {
            spec.kops_dns = KopsDns {
                api_balancer: self.one_in(2, "an API balancer"),
                ipv6: self.one_in(4, "IPv6"),
                external_dns: self.one_in(2, "external-dns"),
            };
        }
        spec
    }

    fn id_by(&mut self, made_by: MadeBy, name: &str, base_domain: &str) -> String {
        let suffix = self.suffix();
        match made_by {
            MadeBy::Kops => format!("{name}{suffix}.{base_domain}"),
            MadeBy::Rancher => format!("c-{suffix}"),
            MadeBy::Gardener => format!("shoot--{name}--{suffix}0"),
            // Their users choose the name, which may have the installer's shape or not.
            MadeBy::Capa | MadeBy::Eks if self.rng.bool() => format!("{name}{suffix}0"),
            _ => format!("{name}-{suffix}"),
        }
    }

    /// Gives the hosted cluster at this place a management cluster, and makes it private.
    pub(super) fn add_management_cluster(&mut self, hosted: usize) {
        let spec = ClusterSpec { stage: Stage::Installed, ..self.spec("management") };
        let management = self.add(spec, false);
        self.link_privately(hosted, management);
    }

    /// Gives the cluster at this place a private hosted cluster.
    pub(super) fn add_hosted_cluster(&mut self, management: usize) {
        let spec = ClusterSpec { stage: Stage::Installed, ..self.spec_by(MadeBy::HyperShift, "hosted", "example.com") };
        let hosted = self.add(spec, false);
        self.link_privately(hosted, management);
    }

    fn link_privately(&mut self, hosted: usize, management: usize) {
        self.world.add_private_link(&self.clusters[hosted].cluster, &self.clusters[management].cluster);
        self.clusters[management].tenant = Some(self.clusters[hosted].spec.infra_id.clone());
    }
}
