//! Asset handles, prefabs and data files.

use super::data::Item;
use super::{Capability, RawContext, Sink, Slice, Text};
use crate::{Asset, Layer, Object};

/// Appends a type's encoded schema. The function's address identifies the type while its build is loaded.
pub type WriteSchema = extern "C" fn(out: Sink<'_>);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Assets {
    /// Any thread may call it.
    pub intern: extern "C" fn(path: Text<'_>) -> Asset,
    /// Any thread may call it. The text lives as long as the process.
    pub path: extern "C" fn(asset: Asset) -> Text<'static>,
    /// Takes ownership of every item, and overwrites the root's fields with the item's. Returns `Object::NONE` if the
    /// command was dropped.
    pub spawn_prefab:
        unsafe extern "C" fn(cx: &RawContext, layer: Layer, prefab: Asset, items: Slice<'_, Item>) -> Object,
    /// Finds a descendant by a name or a path of names. Returns `Object::NONE` if there is no match.
    pub find_below: extern "C" fn(cx: &RawContext, root: Object, path: Text<'_>) -> Object,
    /// Appends the file's encoded contents, converted to the schema, or nothing if the file has never loaded.
    pub data: extern "C" fn(cx: &RawContext, file: Asset, schema: Option<WriteSchema>, out: Sink<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Assets {
    const ID: &'static str = "kumiki.assets/1";
}
