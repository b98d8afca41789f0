//! Objects, their names and their hierarchy. Every change to them is a command.

use super::data::Item;
use super::{Capability, Pointer, RawContext, Sink, Slice, Status, Text};
use crate::{Layer, Object, Transform};

pub const ALIVE: u32 = 0;
pub const DYING: u32 = 1;
/// The object and all its ancestors are active.
pub const ACTIVE: u32 = 2;
pub const ACTIVE_ITSELF: u32 = 3;

pub const PARENT: u32 = 0;
pub const FIRST_CHILD: u32 = 1;
pub const NEXT_SIBLING: u32 = 2;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Objects {
    /// Takes ownership of every item. Returns `Object::NONE` if the command was dropped.
    pub spawn: unsafe extern "C" fn(cx: &RawContext, layer: Layer, name: Text<'_>, items: Slice<'_, Item>) -> Object,
    /// A command. Returns false if the object was already dying or destroyed.
    pub destroy: extern "C" fn(cx: &RawContext, object: Object) -> bool,
    /// Returns whether the object is in `state`: [`ALIVE`], [`DYING`], [`ACTIVE`] or [`ACTIVE_ITSELF`].
    pub is: extern "C" fn(cx: &RawContext, object: Object, state: u32) -> bool,
    /// Appends the object's name as UTF-8.
    pub name: extern "C" fn(cx: &RawContext, object: Object, out: Sink<'_>) -> Status,
    /// A command.
    pub set_name: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>),
    /// Returns the first object in update order with this name, or `Object::NONE`.
    pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Object,
    /// Returns the [`PARENT`], [`FIRST_CHILD`] or [`NEXT_SIBLING`], or `Object::NONE`.
    pub relative: extern "C" fn(cx: &RawContext, object: Object, relation: u32) -> Object,
    /// A command. A parent of `Object::NONE` detaches the object.
    pub set_parent: extern "C" fn(cx: &RawContext, object: Object, parent: Object),
    /// A command.
    pub set_active: extern "C" fn(cx: &RawContext, object: Object, active: bool),
    /// Fails with [`Status::DEAD`].
    pub layer_of: extern "C" fn(cx: &RawContext, object: Object, out: Pointer<&mut Layer>) -> Status,
    /// A command, for the object and its children.
    pub set_layer: extern "C" fn(cx: &RawContext, object: Object, layer: Layer),
    /// The matrix is in column-major order.
    pub world_transform: extern "C" fn(
        cx: &RawContext,
        object: Object,
        transform: Pointer<&mut Transform>,
        matrix: Pointer<&mut [f32; 16]>,
    ) -> Status,
    /// Applies to every rendered frame that shows this frame.
    pub skip_interpolation: extern "C" fn(cx: &RawContext, object: Object),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Objects {
    const ID: &'static str = "kumiki.objects/1";
}
