//! Comparing the types of two builds or plugins.

use kumiki::value::{FieldInfo, Kind, NodeId, Schema, VariantInfo};

/// Whether both types have the same fields at the same offsets, so that a value can be moved by copying its bytes.
///
/// Plain data has one layout under every compiler. With `shares_heap` one compiler has built both sides, for one allocator,
/// so they also agree on strings, vectors, boxes, options and enums whose contents they agree on.
pub fn same_layout(left: (&Schema, NodeId), right: (&Schema, NodeId), shares_heap: bool) -> bool {
    Layouts { left: left.0, right: right.0, shares_heap, assumed: Vec::new() }.same(left.1, right.1)
}

struct Layouts<'a> {
    left: &'a Schema,
    right: &'a Schema,
    shares_heap: bool,
    /// The pairs being compared behind a pointer, so that comparing recursive types terminates.
    assumed: Vec<[NodeId; 2]>,
}

impl Layouts<'_> {
    fn same(&mut self, left: NodeId, right: NodeId) -> bool {
        let (a, b) = (self.left.node(left), self.right.node(right));
        (a.size, a.align) == (b.size, b.align)
            && match (&a.kind, &b.kind) {
                (
                    Kind::Bool
                    | Kind::Int { .. }
                    | Kind::Float
                    | Kind::Char
                    | Kind::Rotation
                    | Kind::Color
                    | Kind::Object
                    | Kind::Layer
                    | Kind::Asset,
                    _,
                ) => a.kind == b.kind,
                (&Kind::Array { item: a, len }, &Kind::Array { item: b, len: other }) => {
                    len == other && self.same(a, b)
                }
                (Kind::Record { fields: a, has_skipped: false }, Kind::Record { fields: b, has_skipped: false }) => {
                    let mut is_in_b = |a: &FieldInfo| {
                        b.iter().any(|b| a.name == b.name && a.offset == b.offset && self.same(a.node, b.node))
                    };
                    a.len() == b.len() && a.iter().all(&mut is_in_b)
                }
                (
                    Kind::Enum { variants: a, numbers: Some(ours) },
                    Kind::Enum { variants: b, numbers: Some(theirs) },
                ) => ours == theirs && a.iter().zip(b).all(|(a, b)| a.name == b.name),
                _ if !self.shares_heap => false,
                (Kind::Text, Kind::Text) => true,
                (&Kind::List(left), &Kind::List(right)) | (&Kind::Boxed(left), &Kind::Boxed(right)) => {
                    a.name == b.name && ["Vec", "Box"].contains(&&*a.name) && self.same_pointee(left, right)
                }
                (&Kind::Option(a), &Kind::Option(b)) => self.same_payload(a, b),
                (Kind::Enum { variants: a, .. }, Kind::Enum { variants: b, .. }) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.same_variant(a, b))
                }
                _ => false,
            }
    }

    fn same_pointee(&mut self, left: NodeId, right: NodeId) -> bool {
        if self.assumed.contains(&[left, right]) {
            return true;
        }
        self.assumed.push([left, right]);
        self.same(left, right)
    }

    fn same_variant(&mut self, a: &VariantInfo, b: &VariantInfo) -> bool {
        (a.has_default_layout && b.has_default_layout && a.name == b.name && a.fields.len() == b.fields.len())
            && a.fields.iter().zip(&b.fields).all(|(a, b)| a.name == b.name && self.same_payload(a.node, b.node))
    }

    /// An enum may keep its tag in unused values of a field. Among several such fields in a struct, the compiler's choice
    /// depends on the struct's `repr` and on its order in the source, which a schema does not tell.
    fn same_payload(&mut self, left: NodeId, right: NodeId) -> bool {
        self.same(left, right) && niche_count(self.left, left) <= 1
    }
}

fn niche_count(schema: &Schema, node: NodeId) -> usize {
    match &schema.node(node).kind {
        Kind::Int { .. } | Kind::Float | Kind::Rotation | Kind::Color | Kind::Object | Kind::Layer | Kind::Asset => 0,
        &Kind::Array { item, .. } => niche_count(schema, item),
        Kind::Record { fields, .. } => fields.iter().map(|field| niche_count(schema, field.node)).sum(),
        _ => 1,
    }
}

/// Whether both types have the same fields and variants at every level, so that each reads what the other writes.
pub fn same_encoding(left: (&Schema, NodeId), right: (&Schema, NodeId)) -> bool {
    fn compare(schemas: [&Schema; 2], pair: [NodeId; 2], assumed: &mut Vec<[NodeId; 2]>) -> bool {
        if assumed.contains(&pair) {
            return true;
        }
        assumed.push(pair);
        let (a, b) = (schemas[0].unboxed(pair[0]), schemas[1].unboxed(pair[1]));
        let mut same = |a: NodeId, b: NodeId| compare(schemas, [a, b], assumed);
        let mut same_fields = |a: &[FieldInfo], b: &[FieldInfo]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.name == b.name && same(a.node, b.node))
        };
        match (&a.kind, &b.kind) {
            (Kind::Record { fields: a, .. }, Kind::Record { fields: b, .. }) => same_fields(a, b),
            (Kind::Enum { variants: a, .. }, Kind::Enum { variants: b, .. }) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.name == b.name && same_fields(&a.fields, &b.fields))
            }
            (&Kind::Option(a), &Kind::Option(b)) | (&Kind::List(a), &Kind::List(b)) => same(a, b),
            (&Kind::Array { item: a, len }, &Kind::Array { item: b, len: other }) => len == other && same(a, b),
            (Kind::Text, Kind::Text) => true,
            (&Kind::Map { key: a, value: x }, &Kind::Map { key: b, value: y }) => same(a, b) && same(x, y),
            _ => same_layout((schemas[0], pair[0]), (schemas[1], pair[1]), false),
        }
    }
    compare([left.0, right.0], [left.1, right.1], &mut Vec::new())
}

/// Finds a field that keeps `view` from reading `owner`: its path, and whether it is absent or of another kind.
pub fn missing_field(view: (&Schema, NodeId), owner: (&Schema, NodeId)) -> Option<(Vec<String>, &'static str)> {
    Comparison { view: view.0, owner: owner.0, met: Vec::new() }.nodes(view.1, owner.1)
}

struct Comparison<'a> {
    view: &'a Schema,
    owner: &'a Schema,
    /// The pairs visited so far, so that comparing recursive types terminates.
    met: Vec<(NodeId, NodeId)>,
}

impl Comparison<'_> {
    fn nodes(&mut self, view: NodeId, owner: NodeId) -> Option<(Vec<String>, &'static str)> {
        if self.met.contains(&(view, owner)) {
            return None;
        }
        self.met.push((view, owner));
        match (&self.view.unboxed(view).kind, &self.owner.unboxed(owner).kind) {
            (Kind::Int { .. } | Kind::Float, Kind::Int { .. } | Kind::Float)
            | (Kind::Text | Kind::Asset, Kind::Text | Kind::Asset) => None,
            (&Kind::Option(view), &Kind::Option(owner)) | (&Kind::List(view), &Kind::List(owner)) => {
                self.nodes(view, owner)
            }
            (&Kind::Array { item: view, len }, &Kind::Array { item: owner, len: owner_len }) if len == owner_len => {
                self.nodes(view, owner)
            }
            (&Kind::Map { key, value }, &Kind::Map { key: owner_key, value: owner_value }) => {
                self.nodes(key, owner_key).or_else(|| self.nodes(value, owner_value))
            }
            (Kind::Record { fields: view, .. }, Kind::Record { fields: owner, .. }) => self.fields(view, owner),
            (Kind::Enum { variants: view, .. }, Kind::Enum { variants: owner, .. }) => {
                view.iter().find_map(|variant| {
                    let found =
                        owner.iter().find(|other| other.name == variant.name || variant.was.contains(&other.name));
                    within(&variant.name, found.map(|other| self.fields(&variant.fields, &other.fields)))
                })
            }
            (Kind::Option(_) | Kind::List(_) | Kind::Array { .. } | Kind::Map { .. }, _) => {
                Some((Vec::new(), OTHER_KIND))
            }
            (view, owner) => (view != owner).then(|| (Vec::new(), OTHER_KIND)),
        }
    }

    fn fields(&mut self, view: &[FieldInfo], owner: &[FieldInfo]) -> Option<(Vec<String>, &'static str)> {
        view.iter().find_map(|field| {
            let found = owner.iter().find(|other| other.name == field.name || field.was.contains(&other.name));
            within(&field.name, found.map(|other| self.nodes(field.node, other.node)))
        })
    }
}

const OTHER_KIND: &str = "is of another kind";

/// Prepends `name` to the path of a mismatch inside it. If `inside` is `None`, `name` itself is absent.
fn within(name: &str, inside: Option<Option<(Vec<String>, &'static str)>>) -> Option<(Vec<String>, &'static str)> {
    let (mut path, why) = inside.unwrap_or(Some((Vec::new(), "is not there")))?;
    path.insert(0, name.to_owned());
    Some((path, why))
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    use kumiki::{Field, Object};

    use super::*;

    /// Without and with a shared heap.
    fn same<A: Field, B: Field>() -> [bool; 2] {
        [false, true].map(|it| same_layout((&Schema::of::<A>(), Schema::ROOT), (&Schema::of::<B>(), Schema::ROOT), it))
    }

    macro_rules! state {
        ($($(#[$repr:meta])? $name:ident { $($variants:tt)* })*) => {
            $(#[derive(Default, Field)] $(#[$repr])? enum $name { #[default] $($variants)* })*
        };
    }

    state! {
        State { Idle, Chasing(Object), Saying(String) }
        Copy { Idle, Chasing(Object), Saying(String) }
        Reordered { Idle, Saying(String), Chasing(Object) }
        #[repr(u64)] Tagged { Idle, Chasing(Object), Saying(String) }
        Numbered { Off = 1, On = 0 }
        Unnumbered { Off, On }
    }

    #[derive(Default, Field)]
    struct Tree(Vec<Tree>, Option<Box<Tree>>);

    #[test]
    fn what_owns_memory_is_shared_only_on_one_heap_and_only_if_nothing_about_it_is_unknown() {
        assert_eq!(same::<(u8, f32), (u8, f32)>(), [true, true]);
        for shared in [
            same::<(String, Vec<Option<u32>>), (String, Vec<Option<u32>>)>(),
            same::<State, Copy>(),
            same::<Tree, Tree>(),
        ] {
            assert_eq!(shared, [false, true]);
        }
        let converted = [
            same::<Vec<u32>, Vec<f32>>(),
            same::<VecDeque<u32>, VecDeque<u32>>(),
            same::<HashMap<u8, u8>, HashMap<u8, u8>>(),
            same::<Option<(bool, bool)>, Option<(bool, bool)>>(),
            same::<State, Reordered>(),
            same::<State, Tagged>(),
            same::<Numbered, Unnumbered>(),
        ];
        assert_eq!(converted, [[false; 2]; 7]);
    }
}
