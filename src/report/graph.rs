//! The plan's graph, for Graphviz and for Mermaid. An arrow leads from what goes first to what waits for it.

use std::collections::HashMap;

use super::{Action, Item, Report, Status};
use crate::words::printable;

fn nodes_and_edges(report: &Report) -> (Vec<&Item>, Vec<(usize, usize)>) {
    let nodes: Vec<_> = report.resources.iter().filter(|item| item.action != Action::Keep).collect();
    let places: HashMap<_, _> = nodes.iter().enumerate().map(|(at, item)| (&item.id, at)).collect();
    let edges = nodes.iter().enumerate().flat_map(|(to, item)| item.after.iter().map(move |from| (from, to)));
    let edges = edges.filter_map(|(from, to)| Some((*places.get(from)?, to))).collect();
    (nodes, edges)
}

pub fn dot(report: &Report) -> String {
    let quoted = |text: &str| printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let (nodes, edges) = nodes_and_edges(report);
    let mut text = format!("digraph \"{}\" {{\n  rankdir=LR;\n  node [shape=box];\n", quoted(&report.cluster.label));
    for (at, item) in nodes.iter().enumerate() {
        let shape = if item.data { ", shape=cylinder" } else { "" };
        let colour = if item.status == Status::Left { ", color=red" } else { "" };
        text += &format!("  n{at} [label=\"{}\\n{}\"{shape}{colour}];\n", item.kind, quoted(&item.label));
    }
    text + &edges.iter().map(|(from, to)| format!("  n{from} -> n{to};\n")).collect::<String>() + "}\n"
}

pub fn mermaid(report: &Report) -> String {
    let escape =
        |c: char| if c.is_alphanumeric() || " -./".contains(c) { c.to_string() } else { format!("#{};", c as u32) };
    let (nodes, edges) = nodes_and_edges(report);
    let mut text = String::from("flowchart LR\n  classDef left stroke:#c00\n");
    for (at, item) in nodes.iter().enumerate() {
        let label = format!("\"{}<br>{}\"", item.kind, printable(&item.label).chars().map(escape).collect::<String>());
        let node = if item.data { format!("[({label})]") } else { format!("[{label}]") };
        text += &format!("  n{at}{node}{}\n", if item.status == Status::Left { ":::left" } else { "" });
    }
    text + &edges.iter().map(|(from, to)| format!("  n{from} --> n{to}\n")).collect::<String>()
}
