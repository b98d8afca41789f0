//! Sprites, flat shapes and text.

use kumiki::{Layer, Object};

use crate::frame::Simulation;
use crate::render::flat::FlatList;
use crate::world::{Builtins, Pose, TypeKey, View};

/// The components whose objects need their poses tracked.
pub const DRAWN: [TypeKey; 6] =
    [Builtins::SPRITE, Builtins::RECTANGLE, Builtins::CIRCLE, Builtins::LINE, Builtins::TEXT, Builtins::BUTTON];

#[derive(Default)]
pub struct FlatExtractor {}

impl FlatExtractor {
    /// Fills `list` with the layer's objects, and with those draws of its effects that are sprites.
    pub fn compose(
        &mut self,
        _list: &mut FlatList,
        _simulation: &Simulation,
        _layer: Layer,
        _view: &View,
        _pose: impl Fn(Object) -> Pose,
    ) {
    }

    /// Called after the last layer of a picture.
    pub fn finish(&mut self) {}
}
