//! Schemas, which describe a type's fields by name, kind and offset.

use std::any::{TypeId, type_name};

use crate::Field;

/// An index into [`Schema::nodes`]. Indices let a type contain itself.
pub type NodeId = u32;

/// A type, at [`Schema::ROOT`], and every type inside it.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct Schema {
    /// The types, which refer to each other by index.
    pub nodes: Vec<Node>,
}

/// One type in a [`Schema`].
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct Node {
    /// The Rust name without its module or generic arguments. It is for display, and is not used for matching.
    pub name: String,
    /// In bytes.
    pub size: usize,
    /// In bytes.
    pub align: usize,
    /// What the type consists of.
    pub kind: Kind,
}

/// What a type consists of. Its values are the [`Value`](super::Value)s of the same names.
#[derive(Clone, Debug, Default, PartialEq, Field)]
#[expect(missing_docs, reason = "the names say what each variant is")]
pub enum Kind {
    #[default]
    Any,
    Bool,
    Int {
        signed: bool,
    },
    Float,
    Char,
    Text,
    Rotation,
    Color,
    Object,
    Layer,
    /// A handle in memory, encoded as its path.
    Asset,
    /// Bytes that only the owner understands.
    Opaque,
    Boxed(NodeId),
    Option(NodeId),
    List(NodeId),
    /// Items that are contiguous in memory: an array, a vector or a matrix.
    Array {
        item: NodeId,
        len: usize,
    },
    Map {
        key: NodeId,
        value: NodeId,
    },
    Record {
        fields: Vec<FieldInfo>,
        /// The type has skipped fields, so `fields` does not cover all of its memory.
        has_skipped: bool,
    },
    Enum {
        variants: Vec<VariantInfo>,
        /// For an enum without data and with an integer `repr`, the number stored for each variant.
        numbers: Option<Vec<i64>>,
    },
}

/// A field of a struct or of a variant.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct FieldInfo {
    /// Its name in files.
    pub name: String,
    /// Its earlier names.
    pub was: Vec<String>,
    /// Its doc comment.
    pub doc: String,
    /// Meaningless in an enum variant.
    pub offset: usize,
    /// Its type.
    pub node: NodeId,
    /// The least and the greatest value that the editor offers for a number.
    pub range: Option<[f64; 2]>,
    /// What the editor shows after a number.
    pub unit: String,
    /// The editor gives the text several lines.
    pub is_multiline: bool,
    /// It is state of the running game, which is written to a scene only when it is named.
    pub is_runtime: bool,
}

/// A variant of an enum.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct VariantInfo {
    /// Its name in files.
    pub name: String,
    /// Its earlier names.
    pub was: Vec<String>,
    /// Its doc comment.
    pub doc: String,
    /// Its fields.
    pub fields: Vec<FieldInfo>,
    /// It has no `repr`, number or hidden field, so the compiler lays it out by `fields` alone.
    pub has_default_layout: bool,
}

impl Schema {
    /// The type that the schema describes.
    pub const ROOT: NodeId = 0;

    /// The schema of any field type.
    pub fn of<T: Field>() -> Self {
        let mut builder = SchemaBuilder::default();
        builder.add::<T>();
        Self { nodes: builder.nodes }
    }

    /// Panics if `id` is not of this schema.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The fields of the struct that the schema describes. Any other type has none.
    pub fn fields(&self) -> &[FieldInfo] {
        if let Kind::Record { fields, .. } = &self.unboxed(Self::ROOT).kind { fields } else { &[] }
    }

    /// The node behind any number of boxes.
    pub fn unboxed(&self, id: NodeId) -> &Node {
        match self.node(id).kind {
            Kind::Boxed(inner) => self.unboxed(inner),
            _ => self.node(id),
        }
    }
}

impl FieldInfo {
    #[doc(hidden)]
    pub fn new(name: &str, was: &[&str], doc: &str, offset: usize, node: NodeId) -> Self {
        Self { name: name.to_owned(), was: owned(was), doc: doc.to_owned(), offset, node, ..Self::default() }
    }
}

impl VariantInfo {
    #[doc(hidden)]
    pub fn new(name: &str, was: &[&str], doc: &str, fields: Vec<FieldInfo>) -> Self {
        Self { name: name.to_owned(), was: owned(was), doc: doc.to_owned(), fields, has_default_layout: false }
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

#[derive(Default)]
pub struct SchemaBuilder {
    nodes: Vec<Node>,
    types: Vec<TypeId>,
}

impl SchemaBuilder {
    pub fn add<T: Field>(&mut self) -> NodeId {
        self.add_node(TypeId::of::<T>(), type_name::<T>(), size_of::<T>(), align_of::<T>(), T::describe)
    }

    pub fn add_opaque(&mut self) -> NodeId {
        struct Opaque;
        self.add_node(TypeId::of::<Opaque>(), "Opaque", 0, 1, |_| Kind::Opaque)
    }

    fn add_node(&mut self, id: TypeId, path: &str, size: usize, align: usize, kind: fn(&mut Self) -> Kind) -> NodeId {
        if let Some(index) = self.types.iter().position(|&known| known == id) {
            return index as NodeId;
        }
        let is_named = path.starts_with(|first: char| first != '(' && first != '[');
        let name = path.split('<').next().and_then(|path| path.rsplit("::").next()).filter(|_| is_named);
        let index = self.nodes.len();
        self.types.push(id);
        self.nodes.push(Node { name: name.unwrap_or_default().to_owned(), size, align, kind: Kind::Any });
        self.nodes[index].kind = kind(self);
        index as NodeId
    }
}
