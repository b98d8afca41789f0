//! Drawing from a plugin's own slices, without an object for each item.

use glam::{Vec2, Vec3};

use crate::abi::Slice;
use crate::glue::engine;
use crate::value::to_bytes;
use crate::{
    Asset, ClipRect, Color, Context, Field, Object, PostEffect, Rectangle, Result, ShaderParams, Shape, Sprite, Text,
    Transform,
};

/// One sprite of [`Context::draw_sprites`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SpriteInstance {
    /// Relative to the owner.
    pub position: Vec3,
    /// Counterclockwise, in radians.
    pub rotation: f32,
    /// The size in units, or zero for the shared sprite's. A negative side mirrors the sprite.
    pub size: Vec2,
    /// The cell of the sheet.
    pub frame: u32,
    /// Multiplies the shared sprite's color.
    pub color: Color,
}

impl SpriteInstance {
    /// The first cell, at its natural size.
    #[inline]
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }
}

/// One mesh of [`Context::draw_meshes`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct MeshInstance {
    /// Relative to the owner.
    pub transform: Transform,
    /// Multiplies the mesh's colors.
    pub color: Color,
}

/// What [`Context::draw_meshes`] draws. A [`Shape`], an [`Asset`] and a path convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Field)]
pub enum MeshSource {
    /// A built-in shape.
    Shape(Shape),
    /// A model in its rest pose.
    Model(Asset),
}

impl Default for MeshSource {
    fn default() -> Self {
        Shape::default().into()
    }
}

impl From<Shape> for MeshSource {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}

impl<T: Into<Asset>> From<T> for MeshSource {
    fn from(model: T) -> Self {
        Self::Model(model.into())
    }
}

/// What [`Context::draw_2d`] draws. Each of these components converts to it.
#[derive(Clone, Debug, PartialEq, Field)]
pub enum Element {
    /// An image.
    Sprite(Sprite),
    /// A rectangle, which can be rounded into a circle.
    Rectangle(Rectangle),
    /// A text.
    Text(Text),
    /// Clips the rest of the drawing.
    ClipRect(ClipRect),
}

impl Default for Element {
    fn default() -> Self {
        Self::Text(Text::default())
    }
}

macro_rules! elements {
    ($($name:ident)*) => {$(
        impl From<$name> for Element {
            fn from(component: $name) -> Self {
                Self::$name(component)
            }
        }
    )*};
}

elements!(Sprite Rectangle Text ClipRect);

/// A *drawing* is all that one callback draws for one object, its *owner*. It has the owner's layer, transform, draw
/// order, `Material` and `RenderGroups`, and is hidden while the owner is inactive.
///
/// A drawing stays until a later callback of the plugin draws for that owner, so one that does not change costs the
/// plugin nothing. It is not saved: draw it again in [`Behavior::restored`](crate::Behavior::restored).
///
/// Each method fails if the owner has been destroyed, if a number is not finite, or if there are too many instances.
impl Context {
    /// Draws up to 1,048,576 sprites in one draw call, first to last. `sprite` gives what they share, such as the
    /// image and its grid.
    #[track_caller]
    pub fn draw_sprites(&self, owner: Object, sprite: &Sprite, instances: &[SpriteInstance]) -> Result {
        let sprite = to_bytes(&(*sprite, false));
        self.check((engine().drawings.sprites)(self.raw(), owner, Slice::new(&sprite), Slice::new(instances)))
    }

    /// Like [`Self::draw_sprites`], but the instances are in world space and do not move with the owner.
    #[track_caller]
    pub fn draw_sprites_in_world(&self, owner: Object, sprite: &Sprite, instances: &[SpriteInstance]) -> Result {
        let sprite = to_bytes(&(*sprite, true));
        self.check((engine().drawings.sprites)(self.raw(), owner, Slice::new(&sprite), Slice::new(instances)))
    }

    /// Draws a sprite, a rectangle or a text as a child of the owner at this position would, over what was drawn before.
    #[track_caller]
    pub fn draw_2d(&self, owner: Object, position: Vec2, element: impl Into<Element>) -> Result {
        self.check((engine().drawings.element)(self.raw(), owner, Slice::new(&to_bytes(&(position, element.into())))))
    }

    /// Draws up to 1,048,576 copies of a shape or a model.
    #[track_caller]
    pub fn draw_meshes(&self, owner: Object, mesh: impl Into<MeshSource>, instances: &[MeshInstance]) -> Result {
        let mesh = to_bytes(&mesh.into());
        self.check((engine().drawings.meshes)(self.raw(), owner, Slice::new(&mesh), Slice::new(instances)))
    }

    /// Adds a post effect to the owner's layer, after the owner's own `PostEffect` and those drawn before.
    #[track_caller]
    pub fn draw_post_effect(&self, owner: Object, effect: PostEffect, params: ShaderParams) -> Result {
        self.check((engine().drawings.post_effect)(self.raw(), owner, Slice::new(&to_bytes(&(effect, params)))))
    }

    /// Removes this plugin's drawing for an object.
    pub fn clear_drawing(&self, owner: Object) {
        (engine().drawings.clear)(self.raw(), owner);
    }
}
