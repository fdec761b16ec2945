//! Writes AWS's kinds of XML lists, and reads values out of XML requests.

use roxmltree::Node;

use crate::aws::world::Tags;
pub(crate) use crate::common::{Xml, xml};

impl Xml {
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
}

/// Every element of that name at or below `node`.
pub(crate) fn elements<'a, 'x>(node: Node<'a, 'x>, name: &'a str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The text of the first element of that name, or the empty string.
pub(crate) fn text_of<'a>(node: Node<'a, '_>, name: &'a str) -> &'a str {
    elements(node, name).next().and_then(|node| node.text()).unwrap_or_default()
}
