//! A resource's tags, packed small: a large account holds tens of thousands of such sets at once.

use std::sync::Arc;

/// No cloud allows it in a tag.
const END: char = '\0';

/// Keys and their values. A key has one, but on a platform that says otherwise. Cloning it is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags {
    packed: Arc<str>,
    ignores_case: bool,
}

impl Tags {
    /// For a cloud on which `Team` and `team` are one key.
    pub fn ignoring_case_of_keys(self) -> Tags {
        Tags { ignores_case: true, ..self }
    }

    /// For a platform on which one key may have several values. `get` gives the first.
    pub fn with_repeated_keys(pairs: impl IntoIterator<Item = (String, String)>) -> Tags {
        Tags::of_sorted(std::collections::BTreeSet::from_iter(pairs))
    }

    fn of_sorted(pairs: impl IntoIterator<Item = (String, String)>) -> Tags {
        let mut packed = String::new();
        for field in pairs.into_iter().flat_map(|(key, value)| [key, value]) {
            packed += &field.replace(END, "\u{fffd}");
            packed.push(END);
        }
        Tags { packed: packed.into(), ignores_case: false }
    }

    pub fn ignores_case_of_keys(&self) -> bool {
        self.ignores_case
    }

    /// In the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut fields = self.packed.split_terminator(END);
        std::iter::from_fn(move || fields.next().zip(fields.next()))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        fn lower(text: &str) -> impl Iterator<Item = char> {
            text.chars().flat_map(char::to_lowercase)
        }
        let is_the_key = |own: &str| own == key || (self.ignores_case && lower(own).eq(lower(key)));
        self.iter().find(|(own, _)| is_the_key(own)).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.packed.is_empty()
    }
}

impl FromIterator<(String, String)> for Tags {
    fn from_iter<T: IntoIterator<Item = (String, String)>>(pairs: T) -> Tags {
        Tags::of_sorted(std::collections::BTreeMap::from_iter(pairs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_pass_for_another_tag() {
        let tags: Tags =
            [("b", ""), ("a", "x\0c\0owned")].map(|(key, value)| (key.into(), value.into())).into_iter().collect();
        assert_eq!(tags.keys().collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!((tags.get("b"), tags.get("c")), (Some(""), None));
        assert_eq!((tags.get("B"), tags.clone().ignoring_case_of_keys().get("B")), (None, Some("")));
    }
}
