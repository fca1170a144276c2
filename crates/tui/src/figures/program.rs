//! A random program as a tree, with each node's value.

use clarith_tests::report::ProgramNode;

use crate::ui::Page;
use crate::ui::Role::{Bad, Faint, Good, Plain, Strong};

/// Deeper nodes are indented no further.
const MAX_INDENT: usize = 10;

pub fn write(nodes: &[ProgramNode], page: &mut Page) {
    let name = |node: &ProgramNode| format!("{}{}", "  ".repeat(node.depth.min(MAX_INDENT)), node.label);
    let names = nodes.iter().map(|node| name(node).chars().count()).max().unwrap_or(0);
    let type_width = nodes.iter().map(|node| node.ty.len()).max().unwrap_or(0);
    page.heading("Nodes, with the host's values");
    for (at, node) in nodes.iter().enumerate() {
        let mut row = vec![Plain.of(&node.expected)];
        if let Some(actual) = node.actual.as_ref().filter(|_| node.is_wrong()) {
            let mut below = nodes[at + 1..].iter().take_while(|other| other.depth > node.depth);
            row.push(Bad.of(format!("  ✗ device: {actual}")));
            row.extend((!below.any(ProgramNode::is_wrong)).then(|| Strong.of("  ◀ they part here")));
        } else if node.actual.is_some() {
            row.push(Good.of("  ✓ right by itself"));
        }
        page.hanging(
            vec![Plain.of(format!("{:names$} ", name(node))), Faint.of(format!("{:type_width$} ", node.ty))],
            row,
        );
    }
}
