//! Objects, their names and their hierarchy. Whatever changes them is a command.

use super::data::Item;
use super::{Capability, RawContext, Sink, Slice, Status, Text};
use crate::{Layer, Object, Transform};

pub const ALIVE: u32 = 0;
pub const DYING: u32 = 1;
/// The object and all its ancestors are switched on.
pub const ACTIVE: u32 = 2;
pub const ACTIVE_ITSELF: u32 = 3;

pub const PARENT: u32 = 0;
pub const FIRST_CHILD: u32 = 1;
pub const NEXT_SIBLING: u32 = 2;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Objects {
    /// Takes over every item. Returns no object if the command was dropped.
    pub spawn: unsafe extern "C" fn(cx: &RawContext, layer: Layer, name: Text<'_>, items: Slice<'_, Item>) -> Object,
    /// A command. Returns false if the object was dying or gone already.
    pub destroy: extern "C" fn(cx: &RawContext, object: Object) -> bool,
    /// Whether one of [`ALIVE`], [`DYING`], [`ACTIVE`] and [`ACTIVE_ITSELF`] holds.
    pub is: extern "C" fn(cx: &RawContext, object: Object, state: u32) -> bool,
    /// Appends it as UTF-8.
    pub name: extern "C" fn(cx: &RawContext, object: Object, out: Sink<'_>) -> Status,
    /// A command.
    pub set_name: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>),
    /// The first in update order with this name, or no object.
    pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Object,
    /// The [`PARENT`], [`FIRST_CHILD`] or [`NEXT_SIBLING`], or no object.
    pub relative: extern "C" fn(cx: &RawContext, object: Object, relation: u32) -> Object,
    /// A command. With no parent, the object loses the one it has.
    pub set_parent: extern "C" fn(cx: &RawContext, object: Object, parent: Object),
    /// A command.
    pub set_active: extern "C" fn(cx: &RawContext, object: Object, active: bool),
    /// Fails with [`Status::DEAD`].
    pub layer_of: extern "C" fn(cx: &RawContext, object: Object, out: &mut Layer) -> Status,
    /// A command, for the object and its children.
    pub set_layer: extern "C" fn(cx: &RawContext, object: Object, layer: Layer),
    /// The matrix is in column-major order.
    pub world_transform:
        extern "C" fn(cx: &RawContext, object: Object, transform: &mut Transform, matrix: &mut [f32; 16]) -> Status,
    /// Holds for the pictures of this frame.
    pub skip_interpolation: extern "C" fn(cx: &RawContext, object: Object),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Objects {
    const ID: &'static str = "kumiki.objects/1";
}
