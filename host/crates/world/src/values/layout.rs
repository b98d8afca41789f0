//! Comparing the types of two builds or plugins.

use kumiki::value::{FieldInfo, Kind, NodeId, Schema};

/// Whether both types are plain data with the same fields at the same offsets, so that bytes can be copied.
pub fn same_plain_layout(left: (&Schema, NodeId), right: (&Schema, NodeId)) -> bool {
    let (a, b) = (left.0.node(left.1), right.0.node(right.1));
    let same = |a: NodeId, b: NodeId| same_plain_layout((left.0, a), (right.0, b));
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
            (&Kind::Array { item: a, len }, &Kind::Array { item: b, len: other_len }) => len == other_len && same(a, b),
            (Kind::Record { fields: a, has_skipped: false }, Kind::Record { fields: b, has_skipped: false }) => {
                let is_in_b =
                    |a: &FieldInfo| b.iter().any(|b| a.name == b.name && a.offset == b.offset && same(a.node, b.node));
                a.len() == b.len() && a.iter().all(is_in_b)
            }
            (Kind::Enum { variants: a, numbers: Some(ours) }, Kind::Enum { variants: b, numbers: Some(theirs) }) => {
                ours == theirs && a.iter().zip(b).all(|(a, b)| a.name == b.name)
            }
            _ => false,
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
            _ => same_plain_layout((schemas[0], pair[0]), (schemas[1], pair[1])),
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
