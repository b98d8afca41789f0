//! Asset handles, prefabs and data files.

use super::data::Item;
use super::{Capability, RawContext, Sink, Slice, Text};
use crate::{Asset, Layer, Object};

/// Appends a type's schema in the value form. The function's address stands for the type while its build is loaded.
pub type WriteSchema = extern "C" fn(out: Sink<'_>);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Assets {
    /// Any thread may call it.
    pub intern: extern "C" fn(path: Text<'_>) -> Asset,
    /// Any thread may call it. The text lasts as long as the process.
    pub path: extern "C" fn(asset: Asset) -> Text<'static>,
    /// Takes over every item, and writes its fields over the root's. Returns no object if the command was dropped.
    pub spawn_prefab:
        unsafe extern "C" fn(cx: &RawContext, layer: Layer, prefab: Asset, items: Slice<'_, Item>) -> Object,
    /// By a name or a path of names. No object if there is none.
    pub find_below: extern "C" fn(cx: &RawContext, root: Object, path: Text<'_>) -> Object,
    /// Appends the file in the value form, fitted to the schema, or nothing if it has never been readable.
    pub data: extern "C" fn(cx: &RawContext, file: Asset, schema: WriteSchema, out: Sink<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Assets {
    const ID: &'static str = "kumiki.assets/1";
}
