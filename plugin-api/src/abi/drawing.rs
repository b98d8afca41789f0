//! Debug lines, and drawing from slices.

use super::{Capability, RawContext, Slice, Status};
use crate::{DebugLine, Layer, MeshInstance, Object, SpriteInstance};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Drawing {
    /// Adds to this frame's lines. `Layer::NONE` means the first layer. Lines for a removed layer are ignored.
    pub lines: extern "C" fn(cx: &RawContext, layer: Layer, lines: Slice<'_, DebugLine>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Drawing {
    const ID: &'static str = "kumiki.drawing/1";
}

/// Each function copies its slices, and adds to what the running callback has drawn for `owner`. That replaces what
/// the plugin's earlier callbacks drew for it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Drawings {
    /// `sprite` is an encoded pair of a [`crate::Sprite`] and whether the instances are in world space.
    pub sprites: extern "C" fn(
        cx: &RawContext,
        owner: Object,
        sprite: Slice<'_, u8>,
        instances: Slice<'_, SpriteInstance>,
    ) -> Status,
    /// `element` is an encoded pair of a position and a [`crate::Element`].
    pub element: extern "C" fn(cx: &RawContext, owner: Object, element: Slice<'_, u8>) -> Status,
    /// `mesh` is an encoded [`crate::MeshSource`].
    pub meshes: extern "C" fn(
        cx: &RawContext,
        owner: Object,
        mesh: Slice<'_, u8>,
        instances: Slice<'_, MeshInstance>,
    ) -> Status,
    /// `effect` is an encoded pair of a [`crate::PostEffect`] and its [`crate::ShaderParams`].
    pub post_effect: extern "C" fn(cx: &RawContext, owner: Object, effect: Slice<'_, u8>) -> Status,
    /// Removes all that the plugin has drawn for `owner`.
    pub clear: extern "C" fn(cx: &RawContext, owner: Object),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Drawings {
    const ID: &'static str = "kumiki.drawings/1";
}
