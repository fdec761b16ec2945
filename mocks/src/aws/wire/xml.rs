//! Writes XML fragments, and reads values out of XML requests.

use std::fmt::{Display, Write};

use roxmltree::Node;

use crate::aws::world::Tags;

/// A fragment of XML, already escaped.
#[derive(Default)]
pub struct Xml(pub String);

/// A fragment of text elements: `xml!["name" => value, ...]`.
macro_rules! xml {
    ($($name:expr => $value:expr),* $(,)?) => {
        $crate::aws::wire::Xml::default()$(.text($name, &$value))*
    };
}
pub(crate) use xml;

impl Xml {
    pub fn text(self, name: &str, value: impl Display) -> Self {
        self.node(name, Self::escaped(value))
    }

    /// An element that is left out when there is no value.
    pub fn maybe(self, name: &str, value: Option<impl Display>) -> Self {
        self.maybe_node(name, value.map(Self::escaped))
    }

    pub fn node(mut self, name: &str, inner: Xml) -> Self {
        for piece in ["<", name, ">", &inner.0, "</", name, ">"] {
            self.0.push_str(piece);
        }
        self
    }

    /// This fragment, and then another.
    pub fn and(mut self, more: Xml) -> Self {
        self.0.push_str(&more.0);
        self
    }

    pub fn maybe_node(self, name: &str, inner: Option<Xml>) -> Self {
        self.repeat(name, inner)
    }

    pub fn repeat(self, name: &str, items: impl IntoIterator<Item = Xml>) -> Self {
        items.into_iter().fold(self, |xml, item| xml.node(name, item))
    }

    pub fn list(self, name: &str, item: &str, items: impl IntoIterator<Item = Xml>) -> Self {
        self.node(name, Self::default().repeat(item, items))
    }

    /// A list in EC2's style.
    pub fn items(self, name: &str, items: impl IntoIterator<Item = Xml>) -> Self {
        self.list(name, "item", items)
    }

    /// A list in the style of the other query services.
    pub fn members(self, name: &str, items: impl IntoIterator<Item = Xml>) -> Self {
        self.list(name, "member", items)
    }

    pub fn tags(self, name: &str, item: &str, tags: &Tags) -> Self {
        self.list(name, item, tags.iter().map(|(key, value)| xml!["Key" => key, "Value" => value]))
    }

    pub fn fields(self, fields: &[(&str, String)]) -> Self {
        fields.iter().fold(self, |xml, (name, value)| xml.text(name, value))
    }

    pub fn escaped(value: impl Display) -> Self {
        let text = value.to_string();
        if !text.bytes().any(|byte| matches!(byte, b'<' | b'>' | b'&' | ..b' ')) {
            return Self(text);
        }
        let mut escaped = String::new();
        for character in text.chars() {
            let _ = match character {
                '<' => escaped.write_str("&lt;"),
                '>' => escaped.write_str("&gt;"),
                '&' => escaped.write_str("&amp;"),
                ..' ' => write!(escaped, "&#{};", u32::from(character)),
                _ => escaped.write_char(character),
            };
        }
        Self(escaped)
    }
}

/// Every element of that name at or below `node`.
pub(crate) fn elements<'a, 'x>(node: Node<'a, 'x>, name: &'a str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The text of the first element of that name, or the empty string.
pub(crate) fn text_of<'a>(node: Node<'a, '_>, name: &'a str) -> &'a str {
    elements(node, name).next().and_then(|node| node.text()).unwrap_or_default()
}
