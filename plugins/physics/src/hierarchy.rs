//! Converts transforms to and from world space, because rapier has no hierarchy.

use std::iter::successors;

use kumiki::prelude::*;

/// An object with its parent, which is looked up once per frame instead of at each use.
#[derive(Clone, Copy, Default, Field)]
pub struct Node {
    pub object: Object,
    pub parent: Option<Object>,
}

impl Node {
    pub fn of(cx: &Context, object: Object) -> Self {
        Self { object, parent: cx.parent(object) }
    }

    /// The object's ancestors, nearest first.
    pub fn ancestors(self, cx: &Context) -> impl Iterator<Item = Object> {
        successors(self.parent, |&parent| cx.parent(parent))
    }

    /// Unlike `cx.world_transform`, this keeps the scale bit for bit while the object rotates under uniformly scaled
    /// parents. Any change of scale would rebuild the collider's shape.
    pub fn world_transform(self, cx: &Context) -> Transform {
        self.transform_through(cx, self.ancestors(cx))
    }

    /// The object's transform relative to one of its ancestors.
    pub fn transform_within(self, cx: &Context, ancestor: Object) -> Transform {
        self.transform_through(cx, self.ancestors(cx).take_while(|&parent| parent != ancestor))
    }

    /// Sets the object's world position and rotation, and returns its resulting world transform.
    pub fn set_world_transform(self, cx: &Context, mut place: Transform) -> Transform {
        if let Some(parent) = self.parent {
            let outer = Self::of(cx, parent).world_transform(cx);
            let turn_back = outer.rotation.inverse();
            place.position = turn_back * (place.position - outer.position) / outer.scale;
            place.rotation = turn_back * place.rotation;
        }
        match cx.get_mut::<Transform>(self.object) {
            Ok(mut transform) => {
                place.scale = transform.scale;
                *transform = place;
            }
            Err(_) => cx.add(self.object, place),
        }
        if self.parent.is_some() { self.world_transform(cx) } else { place }
    }

    fn transform_through(self, cx: &Context, parents: impl Iterator<Item = Object>) -> Transform {
        parents.fold(local_transform(cx, self.object), |inner, parent| compose(&local_transform(cx, parent), &inner))
    }
}

/// Applies the transform `outer` to `inner`. Shear is discarded, because a shape cannot be sheared.
pub fn compose(outer: &Transform, inner: &Transform) -> Transform {
    let stretch = if outer.scale == Vec3::splat(outer.scale.x) {
        outer.scale
    } else {
        Vec3::AXES.map(|axis| (inner.rotation * axis).powf(2.0).dot(outer.scale)).into()
    };
    Transform {
        position: outer.position + outer.rotation * (outer.scale * inner.position),
        rotation: outer.rotation * inner.rotation,
        scale: stretch * inner.scale,
    }
}

fn local_transform(cx: &Context, object: Object) -> Transform {
    cx.get::<Transform>(object).map_or(Transform::IDENTITY, |transform| *transform)
}
