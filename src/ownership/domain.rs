//! Works out the cluster's own domains. Only records under them can be the cluster's.

use std::collections::BTreeSet;

use tagsweep_api::is_under;

use super::Target;
use crate::identity::infra_id;

/// The domain that an `api`, `api-int` or `*.apps` record is under.
pub fn of_entry_point(record: &str) -> Option<&str> {
    ["api.", "api-int.", "*.apps."].iter().find_map(|label| record.strip_prefix(label))
}

/// Whether a domain begins with the name that the infra ID was made of.
pub fn has_its_name(target: &Target, domain: &str) -> bool {
    target.identity.infra_id().is_some_and(|id| infra_id::name_in_domain(id, domain).is_some())
}

/// `known` are those of its own zones and of earlier looks. Under each of `pointing` is an entry point whose target
/// is one of its load balancers.
pub fn all(target: &Target, mut known: BTreeSet<String>, pointing: &[&str]) -> BTreeSet<String> {
    let named = pointing.iter().filter(|domain| has_its_name(target, domain)).map(|domain| domain.to_string());
    let Some(given) = &target.domain else {
        return if known.is_empty() { named.collect() } else { known };
    };
    // Hive gives the base domain for older clusters, and other people's records are under that.
    let below = known.iter().cloned().chain(named);
    let below: Vec<_> = below.filter(|own| own != given && is_under(own, given) && has_its_name(target, own)).collect();
    let stem = target.identity.infra_id().and_then(infra_id::stem);
    let is_its_own = has_its_name(target, given)
        || target.name.as_ref().is_some_and(|name| given.starts_with(&format!("{}.", name.to_lowercase())))
        || pointing.contains(&given.as_str());
    match stem {
        _ if !below.is_empty() => known.extend(below),
        Some(stem) if !is_its_own && !known.contains(given) => {
            known.insert(format!("{}.{given}", target.name.as_deref().unwrap_or(stem).to_lowercase()));
        }
        _ => drop(known.insert(given.clone())),
    }
    known
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::Identity;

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
            let target = Target { domain: Some(given.into()), ..Target::new(Identity::of_cluster(id), Vec::new()) };
            let zones = zones.split_whitespace().map(String::from).collect();
            let found = all(&target, zones, &Vec::from_iter(pointing.split_whitespace()));
            assert_eq!(Vec::from_iter(found), [expected], "{id} with {given}");
        }
    }
}
