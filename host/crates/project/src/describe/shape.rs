//! `Shape`: a reference to one type in a schema, with methods to inspect it.

use kumiki::value::{FieldInfo, Kind, Node, NodeId, Schema, VariantInfo};

/// The longest array that has `Default`.
const DEFAULT_ARRAY_LIMIT: usize = 32;

#[derive(Clone, Copy)]
pub struct Shape<'a> {
    schema: &'a Schema,
    pub id: NodeId,
}

impl<'a> Shape<'a> {
    /// A C++ plugin keeps some values behind a pointer, which is of no concern to their views.
    pub fn root(schema: &'a Schema) -> Self {
        Self { schema, id: if let Kind::Boxed(inner) = schema.node(Schema::ROOT).kind { inner } else { Schema::ROOT } }
    }

    /// Another type in the same schema.
    pub fn at(self, id: NodeId) -> Self {
        Self { id, ..self }
    }

    pub fn name(self) -> &'a str {
        &self.node().name
    }

    pub fn node(self) -> &'a Node {
        self.schema.node(self.id)
    }

    pub fn kind(self) -> &'a Kind {
        &self.node().kind
    }

    /// Whether it is a struct or an enum.
    pub fn is_declared(self) -> bool {
        matches!(self.kind(), Kind::Record { .. } | Kind::Enum { .. }) && !self.name().is_empty()
    }

    /// Empty unless it is a struct or a tuple.
    pub fn fields(self) -> &'a [FieldInfo] {
        if let Kind::Record { fields, .. } = self.kind() { fields } else { &[] }
    }

    /// Empty unless it is an enum.
    pub fn variants(self) -> &'a [VariantInfo] {
        if let Kind::Enum { variants, .. } = self.kind() { variants } else { &[] }
    }

    /// The types directly inside it.
    pub fn parts(self) -> Vec<Self> {
        match *self.kind() {
            Kind::Boxed(item) | Kind::Option(item) | Kind::List(item) | Kind::Array { item, .. } => vec![self.at(item)],
            Kind::Map { key, value } => vec![self.at(key), self.at(value)],
            _ => self.all_fields().map(|field| self.at(field.node)).collect(),
        }
    }

    /// Whether both types have the same names and structure, so that one declaration serves for both.
    pub fn is_equivalent(self, other: Shape<'_>) -> bool {
        let (mut seen, mut pending) = (Vec::new(), vec![(self, other)]);
        while let Some((ours, theirs)) = pending.pop() {
            if !seen.contains(&(ours.id, theirs.id)) {
                if !ours.is_shallowly_equal(theirs) {
                    return false;
                }
                seen.push((ours.id, theirs.id));
                pending.extend(ours.parts().into_iter().zip(theirs.parts()));
            }
        }
        true
    }

    /// Whether the type has `Default`, given that every struct and enum does.
    pub fn has_default(self) -> bool {
        match *self.kind() {
            Kind::Array { len, .. } if len > DEFAULT_ARRAY_LIMIT => false,
            Kind::Array { .. } | Kind::Boxed(_) | Kind::Record { .. } if !self.is_declared() => {
                self.parts().into_iter().all(Self::has_default)
            }
            _ => true,
        }
    }

    /// The index of the variant with the shallowest nesting. As the default, it cannot contain itself.
    pub fn simplest_variant(self) -> Option<usize> {
        let depth = |variant: &VariantInfo| self.depth_of(&variant.fields, &[self.id]);
        self.variants().iter().enumerate().min_by_key(|(_, variant)| depth(variant)).map(|(index, _)| index)
    }

    /// How deeply the type's simplest value nests, or `u32::MAX` if that value would contain any of `outer`.
    fn depth(self, outer: &[NodeId]) -> u32 {
        if outer.contains(&self.id) {
            return u32::MAX;
        }
        let outer = [outer, &[self.id]].concat();
        let inside = match self.kind() {
            &Kind::Boxed(item) | &Kind::Array { item, len: 1.. } => self.at(item).depth(&outer),
            Kind::Enum { variants, .. } if variants.iter().any(|variant| variant.fields.is_empty()) => 0,
            Kind::Enum { variants, .. } => {
                variants.iter().map(|variant| self.depth_of(&variant.fields, &outer)).min().unwrap_or(0)
            }
            _ => self.depth_of(self.fields(), &outer),
        };
        inside.saturating_add(1)
    }

    fn depth_of(self, fields: &[FieldInfo], outer: &[NodeId]) -> u32 {
        fields.iter().map(|field| self.at(field.node).depth(outer)).max().unwrap_or(0)
    }

    fn all_fields(self) -> impl Iterator<Item = &'a FieldInfo> {
        self.fields().iter().chain(self.variants().iter().flat_map(|variant| &variant.fields))
    }

    fn is_shallowly_equal(self, other: Shape<'_>) -> bool {
        let same_kind = match (self.kind(), other.kind()) {
            (Kind::Array { len, .. }, Kind::Array { len: other_len, .. }) => len == other_len,
            (Kind::Enum { variants, numbers }, Kind::Enum { variants: others, numbers: other_numbers }) => {
                let outline = |variant: &VariantInfo| (variant.name.clone(), variant.fields.len());
                numbers == other_numbers
                    && (numbers.is_none() || self.node().size == other.node().size)
                    && variants.iter().map(outline).eq(others.iter().map(outline))
            }
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        };
        same_kind
            && self.name() == other.name()
            && self.all_fields().map(|field| &field.name).eq(other.all_fields().map(|field| &field.name))
    }
}
