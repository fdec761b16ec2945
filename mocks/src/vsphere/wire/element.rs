//! The elements of a SOAP request.

use roxmltree::Node;

const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// An element, without its document.
#[derive(Default)]
pub struct Element {
    pub name: String,
    pub namespace: String,
    /// The `type` of a reference to a managed object.
    pub object_type: String,
    /// Its `xsi:type`, without a prefix.
    pub schema_type: String,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn of(node: Node) -> Self {
        let attribute = |namespace| {
            let found = node.attributes().find(|it| it.name() == "type" && it.namespace() == namespace);
            found.map_or("", |it| it.value())
        };
        Self {
            name: node.tag_name().name().into(),
            namespace: node.tag_name().namespace().unwrap_or_default().into(),
            object_type: attribute(None).into(),
            schema_type: attribute(Some(XSI)).rsplit(':').next().unwrap_or_default().into(),
            text: node.text().unwrap_or_default().into(),
            children: node.children().filter(Node::is_element).map(Self::of).collect(),
        }
    }

    /// The elements at a path such as `spec/deviceChange`.
    pub fn all(&self, path: &str) -> Vec<&Element> {
        let mut found = vec![self];
        for name in path.split('/') {
            found = found.into_iter().flat_map(|it| &it.children).filter(|it| it.name == name).collect();
        }
        found
    }

    pub fn first(&self, path: &str) -> Option<&Element> {
        self.all(path).first().copied()
    }

    /// The text at a path, or the empty string.
    pub fn text(&self, path: &str) -> &str {
        self.first(path).map_or("", |it| &it.text)
    }

    pub fn texts(&self, path: &str) -> Vec<&str> {
        self.all(path).into_iter().map(|it| it.text.as_str()).collect()
    }

    pub fn is_true(&self, path: &str) -> bool {
        matches!(self.text(path), "true" | "1")
    }

    /// The type and ID of the managed object that is named at a path.
    pub fn reference(&self, path: &str) -> (&str, &str) {
        self.first(path).map_or(("", ""), |it| (&it.object_type, &it.text))
    }
}
