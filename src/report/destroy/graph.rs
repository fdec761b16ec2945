//! The plan's graph, for Graphviz and for Mermaid. An arrow leads from what goes first to what waits for it.

use std::collections::HashMap;

use super::document::{Item, Report};
use crate::model::{Action, ItemStatus};
use crate::words::printable;

/// The resources that a destroy acts on. Each is known by its position.
struct Graph<'a> {
    nodes: Vec<&'a Item>,
    arrows: Vec<Arrow>,
}

/// That the node `to` waits for the node `from`.
struct Arrow {
    from: usize,
    to: usize,
}

impl Graph<'_> {
    fn of(report: &Report) -> Graph<'_> {
        let nodes: Vec<_> = report.resources.iter().filter(|item| item.action != Action::Keep).collect();
        let positions: HashMap<_, _> = nodes.iter().enumerate().map(|(position, item)| (&item.id, position)).collect();
        let mut arrows = Vec::new();
        for (to, item) in nodes.iter().enumerate() {
            arrows.extend(item.after.iter().filter_map(|id| positions.get(id)).map(|&from| Arrow { from, to }));
        }
        Graph { nodes, arrows }
    }
}

pub fn dot(report: &Report) -> String {
    let quoted = |text: &str| printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let Graph { nodes, arrows } = Graph::of(report);
    let mut text = format!("digraph \"{}\" {{\n  rankdir=LR;\n  node [shape=box];\n", quoted(&report.cluster.label));
    for (position, item) in nodes.iter().enumerate() {
        let shape = if item.data { ", shape=cylinder" } else { "" };
        let colour = if item.status == ItemStatus::Left { ", color=red" } else { "" };
        text += &format!("  n{position} [label=\"{}\\n{}\"{shape}{colour}];\n", item.kind, quoted(&item.label));
    }
    for Arrow { from, to } in arrows {
        text += &format!("  n{from} -> n{to};\n");
    }
    text + "}\n"
}

pub fn mermaid(report: &Report) -> String {
    let escape =
        |c: char| if c.is_alphanumeric() || " -./".contains(c) { c.to_string() } else { format!("#{};", c as u32) };
    let Graph { nodes, arrows } = Graph::of(report);
    let mut text = String::from("flowchart LR\n  classDef left stroke:#c00\n");
    for (position, item) in nodes.iter().enumerate() {
        let label = format!("\"{}<br>{}\"", item.kind, printable(&item.label).chars().map(escape).collect::<String>());
        let node = if item.data { format!("[({label})]") } else { format!("[{label}]") };
        let class = if item.status == ItemStatus::Left { ":::left" } else { "" };
        text += &format!("  n{position}{node}{class}\n");
    }
    for Arrow { from, to } in arrows {
        text += &format!("  n{from} --> n{to}\n");
    }
    text
}
