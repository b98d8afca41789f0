//! Validating a plugin's schema, which the engine relies on to index, recurse and copy memory.

use std::alloc::Layout;

use kumiki::value::{Kind, Node, NodeId, Schema};
use kumiki_base::graph::topological_sort;

/// Fails, with the cause, unless a type could have this schema.
pub fn validate_schema(schema: &Schema) -> Result<(), String> {
    let is_there = |&id: &NodeId| (id as usize) < schema.nodes.len();
    let has_no_cycle = |through: fn(&Kind) -> bool| {
        let nodes = schema.nodes.iter().enumerate().filter(|(_, node)| through(&node.kind));
        let edges = nodes.flat_map(|(id, node)| children(node).into_iter().map(move |child| (id, child as usize)));
        topological_sort(schema.nodes.len(), edges).is_ok()
    };
    if schema.nodes.is_empty() || !schema.nodes.iter().all(|node| children(node).iter().all(is_there)) {
        return Err("it refers to a type that its schema lacks".to_owned());
    }
    if let Some(Node { name, size, align, .. }) = schema.nodes.iter().find(|node| !has_valid_size(schema, node)) {
        return Err(format!("`{name}` cannot have a size of {size} and an alignment of {align}"));
    }
    schema.nodes.iter().try_for_each(|node| validate_members(schema, node))?;
    // A type may contain itself only where the recursion can end, and only through a struct or an enum.
    let can_end = has_no_cycle(|kind| matches!(kind, Kind::Record { .. } | Kind::Array { .. } | Kind::Boxed(_)))
        && has_no_cycle(|kind| !matches!(kind, Kind::Record { .. } | Kind::Enum { .. }));
    can_end.then_some(()).ok_or_else(|| "it contains itself".to_owned())
}

fn validate_members(schema: &Schema, Node { name, size, kind, .. }: &Node) -> Result<(), String> {
    match kind {
        Kind::Enum { variants, numbers: Some(numbers) } if variants.len() != numbers.len() => {
            Err(format!("`{name}` does not have one number for each variant"))
        }
        Kind::Record { fields, .. } => {
            let mut fields = Vec::from_iter(fields.iter().map(|field| (field, schema.node(field.node))));
            fields.sort_by_key(|(field, node)| (field.offset, node.size));
            let mut end = 0;
            for (field, node) in fields {
                let fault = match field.offset.checked_add(node.size) {
                    None => "is outside it",
                    Some(own_end) if own_end > *size => "is outside it",
                    _ if node.size == 0 => continue,
                    _ if !field.offset.is_multiple_of(node.align) => "is misaligned",
                    _ if field.offset < end => "overlaps another",
                    Some(own_end) => {
                        end = own_end;
                        continue;
                    }
                };
                return Err(format!("the field `{}` of `{name}`, at offset {}, {fault}", field.name, field.offset));
            }
            Ok(())
        }
        _ => Ok(()),
    }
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

fn has_valid_size(schema: &Schema, node: &Node) -> bool {
    Layout::from_size_align(node.size, node.align).is_ok()
        && node.size.is_multiple_of(node.align)
        && match node.kind {
            Kind::Bool => node.size == 1,
            Kind::Int { .. } => matches!(node.size, 1 | 2 | 4 | 8),
            Kind::Float => matches!(node.size, 4 | 8),
            Kind::Char | Kind::Asset => node.size == 4,
            Kind::Object | Kind::Layer => node.size == 8,
            Kind::Rotation | Kind::Color => node.size == 16,
            Kind::Array { item, len } => schema.node(item).size.checked_mul(len).is_some_and(|end| end <= node.size),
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
        assert_eq!(validate_schema(&Schema::of::<Tree>()), Ok(()));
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
            assert!(validate_schema(schema).is_err(), "{index}");
        }
    }

    #[test]
    fn a_number_does_not_fit_a_type_that_only_wraps_itself() {
        #[derive(Default, Field)]
        struct Chain(Option<Box<Chain>>);
        assert!(conform_strictly(Value::Int(5), &Schema::of::<Chain>(), Schema::ROOT, &NoNames, "Chain").is_err());
    }
}
