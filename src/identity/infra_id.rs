//! How the OpenShift installer makes an infra ID of a cluster's name, and how far that can be undone.

const ALPHABET: &str = "bcdfghjklmnpqrstvwxz2456789";
const STEM_LENGTH: usize = 21;

/// Whether it is one of the installer's random endings.
pub fn is_suffix(text: &str) -> bool {
    text.len() == 5 && text.chars().all(|c| ALPHABET.contains(c))
}

/// What is left of the name in an ID of the installer's shape.
pub fn stem(id: &str) -> Option<&str> {
    let (stem, suffix) = id.rsplit_once('-')?;
    (is_suffix(suffix) && !stem.is_empty() && stem_of_name(stem) == stem).then_some(stem)
}

/// Whether the name may have been longer than the ID shows. A dash at the cut is dropped.
pub fn may_be_cut(id: &str) -> bool {
    stem(id).is_some_and(|stem| stem.len() >= STEM_LENGTH - 1)
}

pub fn stem_of_name(name: &str) -> String {
    let mut stem = String::new();
    for c in name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }) {
        if c != '-' || !stem.ends_with('-') {
            stem.push(c);
        }
    }
    stem.truncate(STEM_LENGTH);
    stem.trim_end_matches('-').to_owned()
}

/// The cluster's name, if this could be its domain: the fewest leading labels that give its stem.
pub fn name_in_domain<'a>(id: &str, domain: &'a str) -> Option<&'a str> {
    let mut names = domain.match_indices('.').map(|(at, _)| &domain[..at]).chain([domain]);
    names.find(|name| {
        name.eq_ignore_ascii_case(id) || stem(id).is_some_and(|stem| stem_of_name(name).eq_ignore_ascii_case(stem))
    })
}

/// How the names of the cluster's IAM entities start: the credential operator cuts the ID short.
pub fn name_prefix(id: &str) -> &str {
    id.char_indices().nth(20).map_or(id, |(at, _)| &id[..at])
}

/// Whether a name that somebody chose, such as a `ccoctl` set's, looks as if it was chosen for this cluster.
pub fn resembles(id: &str, name: Option<&str>, chosen: &str) -> bool {
    let own = stem(id).unwrap_or(id);
    let extends =
        |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    let alike = |a: &str| extends(a, chosen) || extends(chosen, a);
    alike(own) || name.is_some_and(alike) || stem_of_name(chosen) == own
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_its_domain() {
        assert_eq!(name_in_domain("demo-test-569wj", "demo-test.qe.example.com"), Some("demo-test"));
        assert_eq!(name_in_domain("demo-test-569wj", "demo.test.example.com"), Some("demo.test"));
        assert_eq!(
            name_in_domain("a-very-long-cluster-n-569wj", "a-very-long-cluster-name.x.io"),
            Some("a-very-long-cluster-name")
        );
        assert_eq!(name_in_domain("demo-test-569wj", "demo-test-b.qe.example.com"), None);
        assert_eq!(name_in_domain("k8s.example.com", "k8s.example.com"), Some("k8s.example.com"));
    }

    #[test]
    fn only_the_installers_shape_has_a_stem() {
        assert_eq!(stem("demo-test-569wj"), Some("demo-test"));
        for id in ["my-cluster", "prod-alpha", "-569wj", "a.b-569wj", "a-name-that-is-far-too-long-569wj"] {
            assert_eq!(stem(id), None, "{id}");
        }
    }
}
