//! A resource's tags, packed small: a large account holds tens of thousands of such sets at once.

use std::sync::Arc;

/// No cloud allows it in a tag.
const END: char = '\0';

/// Keys with one value each. Cloning it is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags(Arc<str>);

impl Tags {
    /// In the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut fields = self.0.split_terminator(END);
        std::iter::from_fn(move || fields.next().zip(fields.next()))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<(String, String)> for Tags {
    fn from_iter<T: IntoIterator<Item = (String, String)>>(pairs: T) -> Tags {
        let sorted = std::collections::BTreeMap::from_iter(pairs);
        let mut packed = String::new();
        for field in sorted.iter().flat_map(|(key, value)| [key, value]) {
            packed += &field.replace(END, "\u{fffd}");
            packed.push(END);
        }
        Tags(packed.into())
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
    }
}
