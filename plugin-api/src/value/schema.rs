//! Schemas, which describe a type's fields by name, kind and offset.

use std::any::{TypeId, type_name};

use crate::Field;

/// An index into [`Schema::nodes`]. Indices let a type contain itself.
pub type NodeId = u32;

/// A type, at [`Schema::ROOT`], and every type inside it.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct Schema {
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct Node {
    /// The Rust name without its module or generic arguments. It is for display, and is not used for matching.
    pub name: String,
    pub size: usize,
    pub align: usize,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default, PartialEq, Field)]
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

#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct FieldInfo {
    pub name: String,
    pub was: Vec<String>,
    pub doc: String,
    /// Meaningless in an enum variant.
    pub offset: usize,
    pub node: NodeId,
}

#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct VariantInfo {
    pub name: String,
    pub was: Vec<String>,
    pub doc: String,
    pub fields: Vec<FieldInfo>,
}

impl Schema {
    pub const ROOT: NodeId = 0;

    pub fn of<T: Field>() -> Self {
        let mut builder = SchemaBuilder::default();
        builder.add::<T>();
        Self { nodes: builder.nodes }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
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
    pub fn new(name: &str, was: &[&str], doc: &str, offset: usize, node: NodeId) -> Self {
        Self { name: name.to_owned(), was: owned(was), doc: doc.to_owned(), offset, node }
    }
}

impl VariantInfo {
    pub fn new(name: &str, was: &[&str], doc: &str, fields: Vec<FieldInfo>) -> Self {
        Self { name: name.to_owned(), was: owned(was), doc: doc.to_owned(), fields }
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
