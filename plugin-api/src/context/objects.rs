//! Objects and their hierarchy.

use std::iter::successors;

use glam::{Mat4, Vec3};

use super::{Context, ReadContext, text};
use crate::abi::objects::{ACTIVE, ACTIVE_ITSELF, ALIVE, DYING, FIRST_CHILD, NEXT_SIBLING, PARENT};
use crate::abi::{Slice, Text};
use crate::glue::engine;
use crate::{Bundle, Layer, Object, Result, Transform};

impl ReadContext {
    /// Returns whether the handle refers to an existing object, even one that is dying.
    pub fn is_alive(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, ALIVE)
    }

    /// Returns whether `destroy` has been called on the object or an ancestor, so that the commit will remove it.
    pub fn is_dying(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, DYING)
    }

    /// Returns the object's name, which need not be unique. Fails if the object has been destroyed.
    #[track_caller]
    pub fn name(&self, object: Object) -> Result<String> {
        self.read_bytes(|out| (engine().objects.name)(self.raw(), object, out)).map(text)
    }

    /// Returns the first object in update order that has this name.
    pub fn find(&self, name: &str) -> Option<Object> {
        present((engine().objects.find)(self.raw(), Text::new(name)))
    }

    /// Returns the object's parent, or `None` if the object has no parent or has been destroyed.
    pub fn parent(&self, object: Object) -> Option<Object> {
        self.relative(object, PARENT)
    }

    /// Returns the object's children, in the order they were attached.
    pub fn children(&self, object: Object) -> impl Iterator<Item = Object> {
        successors(self.relative(object, FIRST_CHILD), |&child| self.relative(child, NEXT_SIBLING))
    }

    /// Returns whether the object and all its ancestors are active.
    pub fn is_active(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, ACTIVE)
    }

    /// Returns the object's own active flag, ignoring its ancestors.
    pub fn is_active_itself(&self, object: Object) -> bool {
        (engine().objects.is)(self.raw(), object, ACTIVE_ITSELF)
    }

    /// Returns the layer that the object is in. Fails if the object has been destroyed.
    #[track_caller]
    pub fn layer_of(&self, object: Object) -> Result<Layer> {
        let mut layer = Layer::NONE;
        self.check((engine().objects.layer_of)(self.raw(), object, (&mut layer).into()))?;
        Ok(layer)
    }

    /// Returns the object's up-to-date transform in world space.
    ///
    /// Fails if the object has been destroyed, or if its `Transform` or an ancestor's is mutably borrowed. Under a
    /// non-uniformly scaled parent the scale is approximate; [`Self::world_matrix`] is exact.
    #[track_caller]
    pub fn world_transform(&self, object: Object) -> Result<Transform> {
        Ok(self.world_transform_and_matrix(object)?.0)
    }

    /// Returns the object's local-to-world matrix. Fails for the same reasons as [`Self::world_transform`].
    #[track_caller]
    pub fn world_matrix(&self, object: Object) -> Result<Mat4> {
        Ok(self.world_transform_and_matrix(object)?.1)
    }

    #[track_caller]
    fn world_transform_and_matrix(&self, object: Object) -> Result<(Transform, Mat4)> {
        let (mut transform, mut matrix) = (Transform::IDENTITY, [0.0; 16]);
        self.check((engine().objects.world_transform)(
            self.raw(),
            object,
            (&mut transform).into(),
            (&mut matrix).into(),
        ))?;
        Ok((transform, Mat4::from_cols_array(&matrix)))
    }

    fn relative(&self, object: Object, relation: u32) -> Option<Object> {
        present((engine().objects.relative)(self.raw(), object, relation))
    }
}

impl Context {
    /// Spawns an object in `layer` with a component or a tuple of components.
    ///
    /// The handle, name, layer and components are usable immediately. Queries, updates and rendering see the object
    /// after the commit, in which its behaviors start. Returns [`Object::NONE`] if the command is dropped, as when the
    /// layer has been removed.
    #[inline]
    #[expect(unsafe_code, reason = "the components cross the boundary as pointers")]
    pub fn spawn(&self, layer: Layer, name: &str, components: impl Bundle) -> Object {
        // SAFETY: a bundle's items are valid, and the bundle does not drop them.
        components.with_items(|items| unsafe {
            (engine().objects.spawn)(self.raw(), layer, Text::new(name), Slice::new(items))
        })
    }

    /// Destroys the object and its descendants at the commit. They finish the frame first.
    ///
    /// Returns false if the object had already been destroyed.
    #[inline]
    pub fn destroy(&self, object: Object) -> bool {
        (engine().objects.destroy)(self.raw(), object)
    }

    /// Renames the object at the commit.
    pub fn set_name(&self, object: Object, name: &str) {
        (engine().objects.set_name)(self.raw(), object, Text::new(name));
    }

    /// Sets the object's parent at the commit. `None` detaches it from its parent.
    ///
    /// The object's `Transform` is unchanged, and is then relative to the new parent. A cycle is refused and reported.
    pub fn set_parent(&self, object: Object, parent: impl Into<Option<Object>>) {
        (engine().objects.set_parent)(self.raw(), object, parent.into().unwrap_or_default());
    }

    /// Activates or deactivates the object at the commit. The descendants of an inactive object are inactive too.
    ///
    /// An inactive object keeps its data and receives messages, but is not updated, queried or drawn.
    pub fn set_active(&self, object: Object, active: bool) {
        (engine().objects.set_active)(self.raw(), object, active);
    }

    /// Moves the object and its children to another layer at the commit.
    pub fn set_layer(&self, object: Object, layer: Layer) {
        (engine().objects.set_layer)(self.raw(), object, layer);
    }

    /// Sets the object's position immediately, and skips render interpolation for this frame.
    ///
    /// Fails if the object's `Transform` cannot be borrowed mutably.
    #[track_caller]
    pub fn teleport(&self, object: Object, position: Vec3) -> Result {
        self.get_mut::<Transform>(object)?.position = position;
        self.skip_interpolation(object);
        Ok(())
    }

    /// Renders the object at this frame's transform, without interpolating from the last frame's. Its children jump
    /// with it.
    pub fn skip_interpolation(&self, object: Object) {
        (engine().objects.skip_interpolation)(self.raw(), object);
    }
}

fn present(object: Object) -> Option<Object> {
    (object != Object::NONE).then_some(object)
}
