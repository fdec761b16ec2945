//! Works out the cluster's own domains. Only records under them can be the cluster's.

use std::collections::BTreeSet;

use tagsweep_api::{infra_id, is_under};

use crate::model::Target;

/// Whether a domain begins with the name that the infra ID was made of.
pub fn has_its_name(target: &Target, domain: &str) -> bool {
    target.identity.infra_id().is_some_and(|id| infra_id::name_in_domain(id, domain).is_some())
}

/// `known` are the domains of its own zones and of earlier plans. Under each of `pointing` is an entry point, such as
/// `api`, whose target is the cluster's.
pub fn all(target: &Target, mut known: BTreeSet<String>, pointing: &[&str]) -> BTreeSet<String> {
    let named = pointing.iter().filter(|domain| has_its_name(target, domain)).map(|domain| domain.to_string());
    let Some(given) = &target.domain else {
        return if known.is_empty() { named.collect() } else { known };
    };
    // Hive gives the base domain for older clusters, and other people's records are under that.
    let is_its_own_below = |domain: &String| domain != given && is_under(domain, given) && has_its_name(target, domain);
    let below: Vec<_> = known.iter().cloned().chain(named).filter(is_its_own_below).collect();
    if below.is_empty() {
        let is_confirmed = known.contains(given) || pointing.contains(&given.as_str());
        known.insert(if is_confirmed { given.clone() } else { own_domain_from(target, given) });
    } else {
        known.extend(below);
    }
    known
}

/// The given domain or, if that does not begin with the cluster's name, the cluster's name under it.
fn own_domain_from(target: &Target, given: &str) -> String {
    let name = target.name.as_ref().map(|name| name.to_lowercase());
    let begins_with_name =
        has_its_name(target, given) || name.as_ref().is_some_and(|name| given.starts_with(&format!("{name}.")));
    match target.identity.infra_id().and_then(infra_id::stem) {
        Some(stem) if !begins_with_name => format!("{}.{given}", name.unwrap_or(stem.to_lowercase())),
        _ => given.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::CONVENTIONS;
    use crate::model::Identity;

    #[test]
    fn a_base_domain_widens_nothing() {
        for (id, given, zones, pointing, expected) in [
            ("demo-569wj", "demo.qe.io", "", "", "demo.qe.io"),
            ("demo-569wj", "qe.io", "demo.qe.io", "qe.io", "demo.qe.io"),
            ("demo-569wj", "qe.io", "", "demo.qe.io", "demo.qe.io"),
            ("demo-569wj", "qe.io", "", "", "demo.qe.io"),
            ("qe-569wj", "qe.io", "qe.qe.io", "", "qe.qe.io"),
            ("demo-569wj", "renamed.qe.io", "", "renamed.qe.io", "renamed.qe.io"),
            ("k1.qe.io", "qe.io", "", "k1.qe.io", "k1.qe.io"),
            ("workload", "apps.qe.io", "", "", "apps.qe.io"),
        ] {
            let identity = Identity::of_cluster(CONVENTIONS, id);
            let target = Target { domain: Some(given.into()), ..Target::new(identity, Vec::new()) };
            let zones = zones.split_whitespace().map(String::from).collect();
            let found = all(&target, zones, &Vec::from_iter(pointing.split_whitespace()));
            assert_eq!(Vec::from_iter(found), [expected], "{id} with {given}");
        }
    }
}
