//! The tags by which clusters mark their AWS resources, and those that tagsweep writes.

use tagsweep_api::conventions::{Claim, OWNED, OwnTag, Stake, Tag, TagConventions};
use tagsweep_api::{Resource, Search};

use super::AwsConventions;

/// How Kubernetes' own key begins. The infra ID follows.
pub const KUBERNETES: &str = "kubernetes.io/cluster/";
/// How Cluster API's key begins. The infra ID follows.
pub const CLUSTER_API: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/";
/// How `ccoctl`'s key begins. The set's name follows.
pub const CCOCTL: &str = "openshift.io/cloud-credential-operator/";
/// The AWS Load Balancer Controller's key, whose value names the owner.
const BALANCER_CONTROLLER: &str = "elbv2.k8s.aws/cluster";
/// HyperShift's key, whose value is the infra ID. A hosted cluster's IAM resources have no other.
pub const HYPERSHIFT: &str = "hypershift.openshift.io/infra-id";
/// The key of Kubernetes before 1.6, whose value names a cluster that may own or share the resource.
const LEGACY: &str = "KubernetesCluster";
pub const CLUSTER_UUID: &str = "openshiftClusterID";
pub const NAME: &str = "Name";

/// Stands in place of an infra ID on what belongs to no cluster.
const UNMANAGED: &str = "unmanaged";
const LONGEST_KEY: usize = 128;
const LONGEST_VALUE: usize = 256;

impl TagConventions for AwsConventions {
    fn marks(&self, infra_id: &str) -> Vec<Tag> {
        vec![
            Tag::new(format!("{KUBERNETES}{infra_id}"), OWNED),
            Tag::new(format!("{CLUSTER_API}{infra_id}"), OWNED),
            Tag::new(BALANCER_CONTROLLER, infra_id),
            Tag::new(HYPERSHIFT, infra_id),
        ]
    }

    fn cluster_of_key<'a>(&self, key: &'a str) -> Option<&'a str> {
        let id = key.strip_prefix(KUBERNETES).or_else(|| key.strip_prefix(CLUSTER_API))?;
        (!id.is_empty() && id != UNMANAGED).then_some(id)
    }

    fn key_prefixes(&self) -> Vec<String> {
        [KUBERNETES, CLUSTER_API, BALANCER_CONTROLLER, HYPERSHIFT, CCOCTL].map(String::from).into()
    }

    fn own_key(&self, tag: OwnTag) -> String {
        format!("tagsweep/{}", tag.name())
    }

    fn expiry_key(&self) -> &'static str {
        "expirationDate"
    }

    fn claim<'a>(&self, key: &'a str, value: &'a str) -> Option<Claim<'a>> {
        match key {
            BALANCER_CONTROLLER | HYPERSHIFT | LEGACY if value.is_empty() => None,
            BALANCER_CONTROLLER | HYPERSHIFT => Some(Claim::by_value(key, value, Stake::Owns)),
            LEGACY => Some(Claim::by_value(key, value, Stake::Mentions)),
            _ => Some(Claim::by_key(self.cluster_of_key(key)?, key, value)),
        }
    }

    fn uuid_key(&self) -> Option<&'static str> {
        Some(CLUSTER_UUID)
    }

    fn name_key(&self) -> Option<&'static str> {
        Some(NAME)
    }

    fn set_mark(&self, name: &str) -> Option<Tag> {
        Some(Tag::new(format!("{CCOCTL}{name}"), OWNED))
    }

    fn set_of_tag<'a>(&self, key: &'a str, value: &str) -> Option<&'a str> {
        key.strip_prefix(CCOCTL).filter(|name| !name.is_empty() && value == OWNED)
    }

    fn stack_of<'a>(&self, resource: &'a Resource) -> Option<&'a str> {
        resource.tag("aws:cloudformation:stack-name")
    }

    /// EC2 takes any character, but most other services only these. No value may begin with `aws:`.
    fn write_text(&self, text: &str) -> String {
        let is_allowed = |c: char| c.is_alphanumeric() || "+-=._:/@".contains(c);
        let text = text.replace(['\'', '\u{2019}'], "");
        let words: Vec<_> = text.split(|c| !is_allowed(c)).filter(|word| !word.is_empty()).collect();
        let mut value = words.join(" ");
        if value.to_lowercase().starts_with("aws:") {
            value = value.replacen(':', " ", 1);
        }
        // Services count a value's length in different units, and bytes are the smallest.
        value[..value.floor_char_boundary(LONGEST_VALUE)].trim_end().to_owned()
    }

    fn check_identifying_tag(&self, key: &str, value: &str) -> Result<(), String> {
        if key.chars().count() > LONGEST_KEY || value.chars().count() > LONGEST_VALUE {
            return Err(format!(
                "has a tag that is longer than AWS allows ({LONGEST_KEY} characters for a key, {LONGEST_VALUE} for a value)"
            ));
        }
        let fault = if [KUBERNETES, CLUSTER_API, CCOCTL].contains(&key.trim_end()) {
            "whose key lacks the infra ID: a variable was probably empty"
        } else if key.strip_prefix(KUBERNETES) == Some(UNMANAGED) {
            "which marks what belongs to no cluster"
        } else {
            return Ok(());
        };
        Err(format!("has the tag \"{key}={value}\", {fault}"))
    }
}

/// The infra ID, or the `ccoctl` set's name, that a search is for. `None` if it is for every cluster, or names none.
pub fn name_sought_by(search: &Search) -> Option<&str> {
    let mut marks = search.marks.iter();
    marks.find_map(|(key, value)| AwsConventions.cluster_of_key(key).or(AwsConventions.set_of_tag(key, value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_made_to_fit_a_tag() {
        for (text, expected) in [
            ("customer demo", "customer demo"),
            ("Anna's demo (bug #12),\nuntil 5 pm!", "Annas demo bug 12 until 5 pm"),
            ("Vorführung für 東京", "Vorführung für 東京"),
            ("AWS:support case", "AWS support case"),
            ("arn:aws:sts::123456789012:assumed-role/dev/a@b.io", "arn:aws:sts::123456789012:assumed-role/dev/a@b.io"),
            ("🎉!", ""),
            (&"é".repeat(300), &"é".repeat(128)),
        ] {
            assert_eq!(AwsConventions.write_text(text), expected);
        }
    }

    #[test]
    fn a_tag_claims_a_resource_for_the_cluster_that_it_names() {
        for (key, value, expected) in [
            ("kubernetes.io/cluster/demo", "owned", Some(Stake::Owns)),
            ("kubernetes.io/cluster/demo", "shared", Some(Stake::Shares)),
            ("kubernetes.io/cluster/demo", "1", Some(Stake::Mentions)),
            ("sigs.k8s.io/cluster-api-provider-aws/cluster/demo", "owned", Some(Stake::Owns)),
            ("elbv2.k8s.aws/cluster", "demo", Some(Stake::Owns)),
            ("hypershift.openshift.io/infra-id", "demo", Some(Stake::Owns)),
            ("KubernetesCluster", "demo", Some(Stake::Mentions)),
            ("KubernetesCluster", "", None),
            ("kubernetes.io/cluster/unmanaged", "true", None),
            ("kubernetes.io/cluster/", "owned", None),
            ("Name", "demo", None),
        ] {
            let claim = AwsConventions.claim(key, value).map(|claim| (claim.cluster, claim.stake));
            assert_eq!(claim, expected.map(|stake| ("demo", stake)), "{key}={value}");
        }
    }
}
