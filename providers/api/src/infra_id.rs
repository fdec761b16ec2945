//! How the OpenShift installer makes an infra ID of a cluster's name on every platform, and how far that can be undone.
//!
//! `demo.test` becomes `demo-test-569wj`: a stem made of the name, a dash, and five random characters.

const SUFFIX_ALPHABET: &str = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const LONGEST_STEM: usize = 21;

/// Whether this is one of the installer's random endings.
pub fn is_suffix(text: &str) -> bool {
    text.len() == SUFFIX_LENGTH && text.chars().all(|c| SUFFIX_ALPHABET.contains(c))
}

/// What is left of the cluster's name in an ID. `None` unless the ID has the installer's shape.
pub fn stem(id: &str) -> Option<&str> {
    let (stem, suffix) = id.rsplit_once('-')?;
    (is_suffix(suffix) && !stem.is_empty() && stem_of_name(stem) == stem).then_some(stem)
}

/// Whether the ID has a random ending, so that no other cluster has it.
pub fn is_unique(id: &str) -> bool {
    stem(id).is_some()
}

/// Whether the name may have been longer than the ID shows. A dash at the cut is dropped.
pub fn may_be_cut(id: &str) -> bool {
    stem(id).is_some_and(|stem| stem.len() >= LONGEST_STEM - 1)
}

/// The stem that the installer makes of this name.
pub fn stem_of_name(name: &str) -> String {
    let mut stem = String::new();
    for c in name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }) {
        if c != '-' || !stem.ends_with('-') {
            stem.push(c);
        }
    }
    stem.truncate(LONGEST_STEM);
    stem.trim_end_matches('-').to_owned()
}

/// The cluster's name, if this could be its domain: the fewest leading labels that give its ID or its stem.
pub fn name_in_domain<'a>(id: &str, domain: &'a str) -> Option<&'a str> {
    let gives_the_stem = |name: &str| stem(id).is_some_and(|stem| stem_of_name(name).eq_ignore_ascii_case(stem));
    let mut leading_labels = domain.match_indices('.').map(|(at, _)| &domain[..at]).chain([domain]);
    leading_labels.find(|name| name.eq_ignore_ascii_case(id) || gives_the_stem(name))
}

/// Whether a name that somebody chose, such as a `ccoctl` set's, looks as if it was chosen for this cluster.
pub fn resembles(id: &str, cluster_name: Option<&str>, chosen: &str) -> bool {
    let own_stem = stem(id).unwrap_or(id);
    let is_alike = |name: &str| extends(name, chosen) || extends(chosen, name);
    is_alike(own_stem) || cluster_name.is_some_and(is_alike) || stem_of_name(chosen) == own_stem
}

/// Whether `long` is `short`, or goes on from it after a dash.
fn extends(long: &str, short: &str) -> bool {
    long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_its_domain() {
        for (id, domain, name) in [
            ("demo-test-569wj", "demo-test.qe.example.com", Some("demo-test")),
            ("demo-test-569wj", "demo.test.example.com", Some("demo.test")),
            ("a-very-long-cluster-n-569wj", "a-very-long-cluster-name.x.io", Some("a-very-long-cluster-name")),
            ("demo-test-569wj", "demo-test-b.qe.example.com", None),
            ("k8s.example.com", "k8s.example.com", Some("k8s.example.com")),
        ] {
            assert_eq!(name_in_domain(id, domain), name, "{id} in {domain}");
        }
    }

    #[test]
    fn only_the_installers_shape_has_a_stem() {
        assert_eq!(stem("demo-test-569wj"), Some("demo-test"));
        for id in ["my-cluster", "prod-alpha", "-569wj", "a.b-569wj", "a-name-that-is-far-too-long-569wj"] {
            assert_eq!(stem(id), None, "{id}");
        }
    }

    #[test]
    fn a_chosen_name_resembles_a_cluster_only_at_a_dash() {
        for (chosen, is_alike) in [("demo", true), ("demo-test", true), ("demo-test-oidc", true), ("demo-tests", false)]
        {
            assert_eq!(resembles("demo-test-569wj", None, chosen), is_alike, "{chosen}");
        }
    }
}
