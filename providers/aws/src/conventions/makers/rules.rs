//! Hands each of the engine's questions to the makers that have an answer.

use std::collections::BTreeSet;

use tagsweep_api::Resource;
use tagsweep_api::conventions::{Maker, MakerRules, ProvingTag, Tag};

use super::{cluster_api, eks, gardener, hypershift, kops, openshift, rancher, red_hat};
use crate::conventions::AwsConventions;

impl MakerRules for AwsConventions {
    fn maker_by_value(&self, infra_id: &str, resource: &Resource) -> Option<Maker> {
        gardener::has_its_tag(infra_id, resource).then_some(gardener::MAKER)
    }

    /// An EKS cluster can pass for almost any maker's: other tools make EKS clusters, and people take Kubernetes' key
    /// off the one resource that has EKS's tag.
    fn control_plane_service(&self, infra_id: &str, maker: Maker) -> Option<Maker> {
        let may_be_eks = ![Maker::OPENSHIFT, Maker::CCOCTL, red_hat::ROSA, red_hat::OSD].contains(&maker);
        (may_be_eks && eks::allows_name(infra_id)).then_some(eks::MAKER)
    }

    fn proving_tags(&self, infra_id: &str) -> Vec<ProvingTag> {
        vec![eks::tag_of_cni(infra_id)]
    }

    fn keep_tag_on(&self, resource: &Resource) -> Option<Tag> {
        hypershift::keep_tag_on(resource)
    }

    fn why_it_serves_others(&self, infra_id: &str, resource: &Resource) -> Option<&'static str> {
        kops::why_it_serves_others(resource)
            .or_else(|| cluster_api::why_it_serves_others(resource))
            .or_else(|| rancher::why_it_serves_others(infra_id, resource))
    }

    fn region_served_by<'a>(&self, resource: &'a Resource) -> Option<&'a str> {
        eks::region_served_by(resource)
    }

    fn gets_marks_of_host(&self, resource: &Resource) -> bool {
        hypershift::gets_marks_of_host(resource)
    }

    fn likeness(&self, infra_id: &str, domains: &BTreeSet<String>, resource: &Resource) -> Option<&'static str> {
        openshift::likeness(domains, resource)
            .or_else(|| hypershift::likeness(infra_id, domains, resource))
            .or_else(|| eks::likeness(infra_id, resource))
            .or_else(|| cluster_api::likeness(infra_id, resource))
    }
}
