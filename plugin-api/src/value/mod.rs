//! The value encoding: one self-describing format for scenes, migration, views, saves and scripts.
//!
//! A plugin streams its types to and from bytes. The engine works on the same bytes as a [`Value`] tree, and does
//! all renaming and converting there, so that those rules can improve without a plugin being rebuilt.

mod field;
mod math_fields;
mod reader;
mod schema;
mod std_fields;
mod tree;
mod writer;

pub(crate) use field::require_repeatable_order;
pub use field::{Field, from_bytes, to_bytes};
pub use reader::{MAX_DEPTH, Reader};
pub use schema::{FieldInfo, Kind, Node, NodeId, Schema, SchemaBuilder, VariantInfo};
pub use tree::{Bytes, Value};
pub use writer::Writer;

/// The first byte of each encoded value. Saves store these numbers, so they must never change.
pub mod tag {
    pub const KEEP: u8 = 0;
    pub const NONE: u8 = 1;
    pub const SOME: u8 = 2;
    pub const FALSE: u8 = 3;
    pub const TRUE: u8 = 4;
    pub const INT: u8 = 5;
    pub const F32: u8 = 6;
    pub const F64: u8 = 7;
    pub const TEXT: u8 = 8;
    pub const BYTES: u8 = 9;
    pub const LIST: u8 = 10;
    pub const MAP: u8 = 11;
    pub const RECORD: u8 = 12;
    pub const VARIANT: u8 = 13;
    pub const ROTATION: u8 = 14;
    pub const COLOR: u8 = 15;
    pub const OBJECT: u8 = 16;
    pub const LAYER: u8 = 17;
}
