//! Writes XML fragments.

use std::fmt::{Display, Write};

/// A fragment of XML, already escaped.
#[derive(Clone, Default)]
pub struct Xml(pub String);

/// A fragment of text elements: `xml!["name" => value, ...]`.
macro_rules! xml {
    ($($name:expr => $value:expr),* $(,)?) => {
        $crate::common::Xml::default()$(.text($name, &$value))*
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

    /// An element with one attribute, whose value needs no escaping.
    pub fn node_with(mut self, name: &str, (attribute, value): (&str, &str), inner: Xml) -> Self {
        let _ = write!(self.0, r#"<{name} {attribute}="{value}">{}</{name}>"#, inner.0);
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

impl FromIterator<Xml> for Xml {
    fn from_iter<I: IntoIterator<Item = Xml>>(fragments: I) -> Self {
        fragments.into_iter().fold(Self::default(), Self::and)
    }
}
