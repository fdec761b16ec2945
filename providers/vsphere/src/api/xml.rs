//! The XML of requests and replies, as one small tree.

use std::fmt::{self, Display, Write};

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// An element. Names have no prefix, since each service chooses its own.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Element {
    pub name: String,
    /// Its `xsi:type`, or nothing.
    pub schema_type: String,
    /// The `type` of a reference to an object, or nothing.
    object_type: String,
    pub text: String,
    pub children: Vec<Element>,
}

/// A reference to one of a vCenter's managed objects, such as the `VirtualMachine` `vm-42`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ObjectRef {
    #[serde(rename = "type")]
    pub object_type: String,
    pub id: String,
}

impl ObjectRef {
    pub fn new(object_type: &str, id: &str) -> ObjectRef {
        ObjectRef { object_type: object_type.into(), id: id.into() }
    }

    pub fn as_element(&self, name: &str) -> Element {
        Element { object_type: self.object_type.clone(), ..value(name, &self.id) }
    }
}

/// An element that holds text.
pub fn value(name: &str, text: impl Display) -> Element {
    Element { name: name.into(), text: text.to_string(), ..Element::default() }
}

/// An element that holds others. vCenter takes them only in the order of its schema.
pub fn group(name: &str, children: impl IntoIterator<Item = Element>) -> Element {
    Element { name: name.into(), children: children.into_iter().collect(), ..Element::default() }
}

impl Element {
    /// `None` unless it is one whole document.
    pub fn parse(bytes: &[u8]) -> Option<Element> {
        Some(Element::of(roxmltree::Document::parse(&String::from_utf8_lossy(bytes)).ok()?.root_element()))
    }

    fn of(node: roxmltree::Node<'_, '_>) -> Element {
        let schema_type = node.attribute((SCHEMA_INSTANCE, "type")).and_then(|name| name.rsplit(':').next());
        let object_type = node.attributes().find(|it| it.name() == "type" && it.namespace().is_none());
        let children: Vec<_> = node.children().filter(|child| child.is_element()).map(Element::of).collect();
        Element {
            name: node.tag_name().name().into(),
            schema_type: schema_type.unwrap_or_default().into(),
            object_type: object_type.map_or("", |it| it.value()).into(),
            text: node.text().filter(|_| children.is_empty()).unwrap_or_default().into(),
            children,
        }
    }

    pub fn typed(self, schema_type: &str) -> Element {
        Element { schema_type: schema_type.into(), ..self }
    }

    /// The children that have this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first element at a path such as `backing/fileName`.
    pub fn at(&self, path: &str) -> Option<&Element> {
        path.split('/').try_fold(self, |parent, name| parent.children.iter().find(|child| child.name == name))
    }

    /// The text at a path. It is empty if there is no such element.
    pub fn text_at(&self, path: &str) -> &str {
        self.at(path).map_or("", |element| &element.text)
    }

    pub fn as_ref_to_object(&self) -> ObjectRef {
        ObjectRef::new(&self.object_type, &self.text)
    }
}

/// Writes it as XML, with every value escaped.
impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.name)?;
        for (attribute, text) in [("type", &self.object_type), ("xsi:type", &self.schema_type)] {
            if !text.is_empty() {
                write!(f, " {attribute}=\"{}\"", Escaped(text))?;
            }
        }
        write!(f, ">{}", Escaped(&self.text))?;
        self.children.iter().try_for_each(|child| child.fmt(f))?;
        write!(f, "</{}>", self.name)
    }
}

/// Text as XML needs it.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(letter)),
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(letter),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_as_it_was_written() {
        let text = "a&<b>\"]]>\r\n é";
        let written = group("spec", [value("name", text), ObjectRef::new(text, text).as_element("obj")]).to_string();
        let read = Element::parse(written.as_bytes()).unwrap();
        assert_eq!(read.text_at("name"), text);
        assert_eq!(read.at("obj").unwrap().as_ref_to_object(), ObjectRef::new(text, text));
    }

    #[test]
    fn prefixes_do_not_count_and_the_two_types_are_told_apart() {
        let reply = format!(
            r#"<v:a xmlns:v="urn:v" xmlns:i="{SCHEMA_INSTANCE}"><v:b i:type="v:Ref" type="Task">t</v:b></v:a>"#
        );
        let read = Element::parse(reply.as_bytes()).unwrap();
        let task = read.at("b").unwrap();
        assert_eq!((&*task.schema_type, task.as_ref_to_object()), ("Ref", ObjectRef::new("Task", "t")));
        assert!(Element::parse(&reply.as_bytes()[..reply.len() - 3]).is_none());
    }
}
