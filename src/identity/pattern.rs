//! A tag that the user names, to keep what has it.

use tagsweep_api::Resource;

use super::marks;

/// `KEY`, or `KEY=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TagPattern {
    pub key: String,
    pub value: Option<String>,
}

impl TagPattern {
    /// The tag that keeps without any flag.
    pub fn built_in_keep() -> TagPattern {
        TagPattern { key: marks::KEEP.into(), value: None }
    }

    pub fn matches(&self, resource: &Resource) -> bool {
        resource.tag(&self.key).is_some_and(|found| self.value.as_ref().is_none_or(|value| value == found))
    }

    /// The tag of this resource's that the pattern was probably meant to match, if it matches none.
    pub fn near_miss(&self, resource: &Resource) -> Option<String> {
        let near = resource.tag_pairs().find(|(key, value)| self.is_near(key, value));
        near.filter(|_| !self.matches(resource)).map(|(key, value)| format!("{key}={value}"))
    }

    fn is_near(&self, key: &str, value: &str) -> bool {
        let slips = match self.key.chars().count() {
            // Two clusters' keys may well differ in one letter.
            _ if marks::cluster_of(key).is_some() => 0,
            ..5 => 0,
            5 => 1,
            _ => 2,
        };
        let is_near_key = self.key.len().abs_diff(key.len()) <= 2 * slips
            && strsim::osa_distance(&self.key.to_lowercase(), &key.to_lowercase()) <= slips;
        let is_near_value = || self.value.as_ref().is_none_or(|own| own.to_lowercase() == value.to_lowercase());
        // Two patterns may have run together, as in `owner=platform team=storage`.
        let is_one_of_several = || {
            self.value.as_ref().is_some_and(|own| own.contains(' ') && own.contains('='))
                && self.to_string().split(' ').any(|part| part.split_once('=') == Some((key, value)))
        };
        (is_near_key && is_near_value()) || is_one_of_several()
    }
}

impl std::str::FromStr for TagPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<TagPattern, String> {
        let (key, value) =
            text.split_once('=').map_or((text, None), |(key, value)| (key, Some(value.trim().to_owned())));
        if key.trim().is_empty() || value.as_deref() == Some("") || super::is_placeholder(text) {
            return Err("expected KEY or KEY=VALUE".into());
        }
        Ok(TagPattern { key: key.trim().to_owned(), value })
    }
}

impl std::fmt::Display for TagPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.key)?;
        self.value.as_ref().map_or(Ok(()), |value| write!(f, "={value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::TagPattern;

    #[test]
    fn a_slip_is_near_and_another_tag_is_not() {
        for (pattern, key, value, is_near) in [
            ("retian=true", "retain", "true", true),
            ("do-nt-delte", "do-not-delete", "", true),
            ("onwer", "owner", "qe", true),
            ("Env=prod", "env", "prod", true),
            ("retain=True", "retain", "true", true),
            ("owner=platform - team=storage", "team", "storage", true),
            ("retain=true", "retain", "false", false),
            ("retian=true", "retain", "false", false),
            ("app", "api", "", false),
            ("owner", "other", "", false),
            ("team=red team", "team", "red", false),
            ("kubernetes.io/cluster/a-569wk", "kubernetes.io/cluster/a-569wj", "owned", false),
        ] {
            assert_eq!(pattern.parse::<TagPattern>().unwrap().is_near(key, value), is_near, "{pattern}");
        }
    }
}
