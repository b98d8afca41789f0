//! Objects and their hierarchy.

use std::iter::successors;

use glam::{Mat4, Vec3};

use super::{Context, ReadContext, text};
use crate::abi::objects::{ACTIVE, ACTIVE_ITSELF, ALIVE, DYING, FIRST_CHILD, NEXT_SIBLING, PARENT};
use crate::abi::{Slice, Text};
use crate::glue::engine;
use crate::{Bundle, Layer, Object, Result, Transform};

impl ReadContext {
    /// Whether the handle refers to an object, dying or not.
    pub fn is_alive(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, ALIVE)
    }

    /// Whether the object or one of its ancestors has been destroyed and will go at the commit.
    pub fn is_dying(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, DYING)
    }

    /// The object's name. Names need not be unique.
    #[track_caller]
    pub fn name(&self, object: Object) -> Result<String> {
        self.read_bytes(|out| (engine().objects.name)(self.raw(), object, out)).map(text)
    }

    /// The first object in update order that has this name.
    pub fn find(&self, name: &str) -> Option<Object> {
        present((engine().objects.find)(self.raw(), Text::new(name)))
    }

    /// The object's parent, if it is alive and has one.
    pub fn parent(&self, object: Object) -> Option<Object> {
        self.relative(object, PARENT)
    }

    /// The object's children, in the order they became so.
    pub fn children(&self, object: Object) -> impl Iterator<Item = Object> {
        successors(self.relative(object, FIRST_CHILD), |&child| self.relative(child, NEXT_SIBLING))
    }

    /// Whether the object and all its ancestors are switched on.
    pub fn is_active(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, ACTIVE)
    }

    /// Whether the object's own switch is on, whatever its ancestors' are.
    pub fn is_active_itself(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, ACTIVE_ITSELF)
    }

    /// The layer that the object is in.
    #[track_caller]
    pub fn layer_of(&self, object: Object) -> Result<Layer> {
        let mut layer = Layer::NONE;
        self.check((engine().objects.layer_of)(self.raw(), object, &mut layer))?;
        Ok(layer)
    }

    /// Where the object is in the world right now.
    ///
    /// It reads the `Transform` of the object and of each ancestor, so none of them may be borrowed mutably. Under
    /// an unevenly scaled parent the scale is approximate; [`Self::world_matrix`] is exact.
    #[track_caller]
    pub fn world_transform(&self, object: Object) -> Result<Transform> {
        Ok(self.world_transform_and_matrix(object)?.0)
    }

    /// The matrix from the object's space to the world's. It borrows as [`Self::world_transform`] does.
    #[track_caller]
    pub fn world_matrix(&self, object: Object) -> Result<Mat4> {
        Ok(self.world_transform_and_matrix(object)?.1)
    }

    #[track_caller]
    fn world_transform_and_matrix(&self, object: Object) -> Result<(Transform, Mat4)> {
        let (mut transform, mut matrix) = (Transform::IDENTITY, [0.0; 16]);
        self.check((engine().objects.world_transform)(self.raw(), object, &mut transform, &mut matrix))?;
        Ok((transform, Mat4::from_cols_array(&matrix)))
    }

    fn relative(&self, object: Object, relation: u32) -> Option<Object> {
        present((engine().objects.relative)(self.raw(), object, relation))
    }
}

impl Context {
    /// Adds an object to `layer` with one component or a tuple of them.
    ///
    /// The handle, name, layer and components can be used at once. Queries, updates and drawing see the object
    /// after the commit, in which its behaviors start.
    #[inline]
    #[expect(unsafe_code, reason = "the components cross the boundary as pointers")]
    pub fn spawn(&self, layer: Layer, name: &str, components: impl Bundle) -> Object {
        // SAFETY: a bundle's items are valid, and it gives them up.
        components.with_items(|items| unsafe {
            (engine().objects.spawn)(self.raw(), layer, Text::new(name), Slice::new(items))
        })
    }

    /// Asks for the object and its children to go. It finishes the frame first.
    ///
    /// Returns false if it had been destroyed already.
    #[inline]
    pub fn destroy(&self, object: Object) -> bool {
        (engine().objects.destroy)(self.raw(), object)
    }

    /// Asks for the object to be renamed.
    pub fn set_name(&self, object: Object, name: &str) {
        (engine().objects.set_name)(self.raw(), object, Text::new(name));
    }

    /// Asks for the object to get a new parent, or with `None` to lose the one it has.
    ///
    /// Its `Transform` stays as it is, and is then relative to the new parent. A cycle is refused and reported.
    pub fn set_parent(&self, object: Object, parent: impl Into<Option<Object>>) {
        (engine().objects.set_parent)(self.raw(), object, parent.into().unwrap_or_default());
    }

    /// Asks for the object, and with it its children, to be switched on or off.
    ///
    /// An inactive object keeps its data and takes messages, but is not updated, queried or drawn.
    pub fn set_active(&self, object: Object, active: bool) {
        (engine().objects.set_active)(self.raw(), object, active);
    }

    /// Asks for the object and its children to move to another layer.
    pub fn set_layer(&self, object: Object, layer: Layer) {
        (engine().objects.set_layer)(self.raw(), object, layer);
    }

    /// Moves the object without it being drawn on the way there.
    #[track_caller]
    pub fn teleport(&self, object: Object, position: Vec3) -> Result {
        self.get_mut::<Transform>(object)?.position = position;
        self.skip_interpolation(object);
        Ok(())
    }

    /// Draws the object where this frame leaves it, not between there and the last frame. Its children jump along.
    pub fn skip_interpolation(&self, object: Object) {
        (engine().objects.skip_interpolation)(self.raw(), object);
    }
}

fn present(object: Object) -> Option<Object> {
    (object != Object::NONE).then_some(object)
}
