//! Validating a plugin's schema, which the engine relies on to index, recurse and copy memory.

use std::alloc::Layout;

use kumiki::value::{Kind, Node, NodeId, Schema};
use kumiki_base::graph::topological_sort;

/// Whether a type could have this schema.
pub fn is_valid_schema(schema: &Schema) -> bool {
    let is_there = |&id: &NodeId| (id as usize) < schema.nodes.len();
    let has_no_cycle = |through: fn(&Kind) -> bool| {
        let nodes = schema.nodes.iter().enumerate().filter(|(_, node)| through(&node.kind));
        let edges = nodes.flat_map(|(id, node)| children(node).into_iter().map(move |child| (id, child as usize)));
        topological_sort(schema.nodes.len(), edges).is_ok()
    };
    !schema.nodes.is_empty()
        && schema.nodes.iter().all(|node| children(node).iter().all(is_there) && has_valid_layout(schema, node))
        // A type may contain itself only where the recursion can end, and only through a struct or an enum.
        && has_no_cycle(|kind| matches!(kind, Kind::Record { .. } | Kind::Array { .. } | Kind::Boxed(_)))
        && has_no_cycle(|kind| !matches!(kind, Kind::Record { .. } | Kind::Enum { .. }))
}

fn children(node: &Node) -> Vec<NodeId> {
    match node.kind {
        Kind::Boxed(item) | Kind::Option(item) | Kind::List(item) | Kind::Array { item, .. } => vec![item],
        Kind::Map { key, value } => vec![key, value],
        Kind::Record { ref fields, .. } => fields.iter().map(|field| field.node).collect(),
        Kind::Enum { ref variants, .. } => variants.iter().flat_map(|it| &it.fields).map(|field| field.node).collect(),
        _ => Vec::new(),
    }
}

fn has_valid_layout(schema: &Schema, node: &Node) -> bool {
    let fits = |end: Option<usize>| end.is_some_and(|end| end <= node.size);
    Layout::from_size_align(node.size, node.align).is_ok()
        && node.size.is_multiple_of(node.align)
        && match node.kind {
            Kind::Bool => node.size == 1,
            Kind::Int { .. } => matches!(node.size, 1 | 2 | 4 | 8),
            Kind::Float => matches!(node.size, 4 | 8),
            Kind::Char | Kind::Asset => node.size == 4,
            Kind::Object | Kind::Layer => node.size == 8,
            Kind::Rotation | Kind::Color => node.size == 16,
            Kind::Array { item, len } => fits(schema.node(item).size.checked_mul(len)),
            Kind::Record { ref fields, .. } => {
                fields.iter().all(|field| fits(field.offset.checked_add(schema.node(field.node).size)))
            }
            _ => true,
        }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use kumiki::Field;
    use kumiki::value::Value;

    use super::*;
    use crate::values::{NoNames, conform_strictly};

    #[derive(Default, Field)]
    struct Tree {
        id: u16,
        corners: [f32; 3],
        children: BTreeMap<String, Option<Box<Tree>>>,
    }

    fn changed(name: &str, change: impl Fn(&mut Node, NodeId)) -> Schema {
        let mut schema = Schema::of::<Tree>();
        let id = schema.nodes.iter().position(|node| node.name == name).unwrap();
        change(&mut schema.nodes[id], id as NodeId);
        schema
    }

    #[test]
    fn a_recursive_type_is_valid_and_each_impossible_change_to_it_is_not() {
        assert!(is_valid_schema(&Schema::of::<Tree>()));
        let impossible = [
            Schema::default(),
            changed("Box", |node, _| node.kind = Kind::Boxed(99)),
            changed("Box", |node, id| node.kind = Kind::Boxed(id)),
            changed("Option", |node, id| node.kind = Kind::Option(id)),
            changed("BTreeMap", |node, _| node.kind = Kind::Boxed(Schema::ROOT)),
            changed("u16", |node, _| node.size = 0),
            changed("f32", |node, _| node.size = 8),
            changed("Tree", |node, _| node.align = 3),
            changed("Tree", |node, _| node.size -= 8),
        ];
        for (index, schema) in impossible.iter().enumerate() {
            assert!(!is_valid_schema(schema), "{index}");
        }
    }

    #[test]
    fn a_number_does_not_fit_a_type_that_only_wraps_itself() {
        #[derive(Default, Field)]
        struct Chain(Option<Box<Chain>>);
        assert!(conform_strictly(Value::Int(5), &Schema::of::<Chain>(), Schema::ROOT, &NoNames, "Chain").is_err());
    }
}
